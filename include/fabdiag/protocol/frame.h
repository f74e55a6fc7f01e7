/* frame.h - the messages between agents, and between an agent and its workers.
 * Every end runs the same build on the same kind of machine, so structs travel as they are. */
#ifndef FABDIAG_PROTOCOL_FRAME_H
#define FABDIAG_PROTOCOL_FRAME_H

#include "fabdiag/util/json.h"
#include "fabdiag/util/memory.h"
#include "fabdiag/util/poller.h"
#include "fabdiag/version.h"

#include <stdint.h>

enum {
    FRAME_MAX_BYTES = 16 * 1024 * 1024
};

/* The version and a digest of the protocol's sources, so that a stale program is refused. The
 * Makefile writes its definition. */
extern const char BUILD_IDENTITY[];

#define TO_ALL_TASKS UINT32_MAX
/* Probes are numbered like cases, which count from 0 and never get this far. */
#define FIRST_PROBE_NUMBER (UINT32_C(1) << 31)

enum frame_type {
    /* The first on any connection: JSON, with the token. */
    FRAME_JOIN,
    /* From the coordinator to a viewer, and back; the second goes on to every task. Both JSON. */
    FRAME_EVENT,
    FRAME_INTERVENTION,
    /* Between neighbours in the control tree: a sign of life. */
    FRAME_BEAT,
    /* To a task's parent: JSON, the answer to FRAME_POLL. */
    FRAME_SAMPLE,
    /* To the coordinator, all JSON. */
    FRAME_HELLO,   /* a task has joined: its host */
    FRAME_OUTCOME, /* how a case ended in one group */
    FRAME_ALARM,   /* a task is lost or was told to end */
    FRAME_NOTE,    /* something that viewers should know */
    FRAME_REPLY,   /* to FRAME_INQUIRY */
    /* From the coordinator. */
    FRAME_POLL,    /* JSON: take a sample */
    FRAME_ORDER,   /* JSON: lead this case for one group */
    FRAME_INQUIRY, /* int32_t: enum inquiry */
    FRAME_STOP,
    /* From a leader to the agent that hosts a process. */
    FRAME_SPAWN,   /* JSON: its environment and deadlines */
    FRAME_SIGNAL,  /* int32_t */
    FRAME_DISMISS, /* end it, and answer with FRAME_GONE */
    FRAME_COMMAND, /* struct command, passed on to the worker */
    /* From a leader to the task that stands by to mend a link. */
    FRAME_CUT, /* JSON: its hosts and its state */
    /* From that agent to the leader. */
    FRAME_STATUS,    /* struct process_status */
    FRAME_FAULT,     /* JSON: it has crashed, hung or failed to start */
    FRAME_SIGNALLED, /* the signal has had its effect */
    FRAME_GONE,      /* JSON: its last state */
    /* From a worker, passed on to the leader. */
    FRAME_ANSWER,     /* struct answer, then JSON, runs or bytes */
    FRAME_COMPLETION, /* struct completion, then runs, or what an atomic has fetched */
    FRAME_NOTICE,     /* struct notice */
    FRAME_TYPE_COUNT,
};

/* Whom a frame is for, and what it is about. */
struct frame_address {
    uint32_t to_task;
    uint32_t from_task;
    uint32_t case_number;
    uint32_t group;
    uint32_t process; /* numbered in the order that the leader started them */
};

struct frame_header {
    uint32_t size; /* of the body */
    uint32_t type;
    struct frame_address address;
};

struct frame {
    struct frame_header header;
    const char *body; /* borrowed, and not aligned */
};

/* Copies the start of the body into a struct; false if the body is too short. */
bool frame_read(const struct frame *frame, void *destination, size_t size);
/* The body from `offset` on as a JSON object that the caller owns, or NULL. */
json_t *frame_json(const struct frame *frame, size_t offset);

/* Frames waiting in order. A zeroed queue is empty. */
struct frame_queue {
    ARRAY(char) bytes;
    size_t start;
};

void frame_queue_push(struct frame_queue *queue, const struct frame *frame);
/* The frame lasts until the queue is next added to. False if no whole frame is there. */
bool frame_queue_pop(struct frame_queue *queue, struct frame *frame);
size_t frame_queue_size(const struct frame_queue *queue);
void frame_queue_free(struct frame_queue *queue);

/* Frames over a stream socket, without ever blocking. */
struct channel {
    int descriptor;
    bool ready;
    bool broken; /* closed by the peer, or it sent something that is no frame */
    uint32_t largest_body;
    struct frame_queue input;
    struct frame_queue output;
};

/* Takes over the descriptor. */
struct channel *channel_open(int descriptor);
void channel_close(struct channel *channel); /* accepts NULL */
/* These queue a frame; channel_flush sends what the socket will take. The first takes over `value`.
 */
void channel_send_json(struct channel *channel, enum frame_type type, json_t *value);
void channel_send(struct channel *channel, const struct frame *frame);
void channel_flush(struct channel *channel);
/* Flushes, then has the poller wait for whatever the channel needs. */
void channel_watch(struct channel *channel, struct poller *poller);
/* Reads the socket if `ready` is set. The frame lasts until the next call. */
bool channel_receive(struct channel *channel, struct frame *frame);

#endif
