/* fork_server.h - how an agent talks to a fork server: the fabdiag-worker process that has
 * initialised libfabric under one environment, and forks a fresh process for every case. They
 * exchange packets over a SOCK_SEQPACKET socket. When it closes, the fork server kills its
 * children, removes their files and exits. */
#ifndef FABDIAG_PROTOCOL_FORK_SERVER_H
#define FABDIAG_PROTOCOL_FORK_SERVER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* Asks a thread for its backtrace. */
#define BACKTRACE_SIGNAL (SIGRTMIN + 5)

/* The descriptors that come with FORK_SERVER_FORK. */
enum child_descriptor {
    CHILD_CHANNEL,
    CHILD_PAGES,
    CHILD_LOG,       /* becomes its standard output and error */
    CHILD_BACKTRACE, /* gets a line per frame, then an empty one */
    CHILD_DESCRIPTOR_COUNT,
};

enum fork_server_packet_kind {
    FORK_SERVER_FORK,      /* first rank and rank count */
    FORK_SERVER_FORK_COLD, /* the same, but the child runs the program afresh */
    FORK_SERVER_SIGNAL,    /* signal, and thread or 0 for the process group */
    FORK_SERVER_RELEASE,   /* the agent has cleaned up after this dead child */
    FORK_SERVER_READY,     /* the other way, from here on; followed by the inventory in JSON */
    FORK_SERVER_FORKED,    /* process id, or a negative errno */
    FORK_SERVER_STOPPED,
    FORK_SERVER_EXITED, /* wait status */
};

struct fork_server_packet {
    uint32_t kind;
    uint32_t child; /* a number that the agent chose */
    int32_t value;
    int32_t detail;
};

enum {
    FORK_SERVER_MAX_INVENTORY_BYTES = 192 * 1024
};

/* `descriptors` is NULL or has CHILD_DESCRIPTOR_COUNT entries; `text` may be NULL.
 * Neither blocks. fork_server_receive returns the packet's size, 0 at the end, or -1 if none waits.
 */
bool fork_server_send(int socket, struct fork_server_packet packet, const int *descriptors,
                      const char *text);
ssize_t fork_server_receive(int socket, void *packet, size_t size, int *descriptors);

#endif
