/* fork_server.h - the agent's side of one fork server (see protocol/fork_server.h): starting it,
 * talking to it without blocking, and ending it. */
#ifndef FABDIAG_SUPERVISE_FORK_SERVER_H
#define FABDIAG_SUPERVISE_FORK_SERVER_H

#include "fabdiag/params/job_options.h"
#include "fabdiag/protocol/fork_server.h"
#include "fabdiag/supervise/output.h"
#include "fabdiag/util/list.h"

struct queued_packet {
    struct fork_server_packet packet;
    bool has_descriptors;
    int descriptors[CHILD_DESCRIPTOR_COUNT];
};

struct fork_server {
    struct list_link link;
    const struct job_options *options;
    json_t *environment; /* what it has on top of the agent's */
    pid_t id;
    int socket;
    bool ready;
    struct output log;
    ARRAY(struct queued_packet) queue;
    int64_t started_ns;
    json_t *inventory; /* NULL until it has loaded libfabric */
    bool has_failed;
    bool has_timed_out; /* while it loaded libfabric */
    struct error failure;
    size_t users;
};

/* Always returns one; if it could not start, has_failed is set. */
struct fork_server *fork_server_start(const struct job_options *options, json_t *environment);
/* Waits until it has killed its children and gone. */
void fork_server_stop(struct fork_server *fork_server);

/* Takes over the descriptors, which may be NULL. */
void fork_server_request(struct fork_server *fork_server, struct fork_server_packet packet,
                         const int *descriptors);
void fork_server_watch(struct fork_server *fork_server, struct poller *poller);
/* The next packet about a child. It also notices readiness, death and a start that takes too long.
 */
bool fork_server_next(struct fork_server *fork_server, struct fork_server_packet *packet);

#endif
