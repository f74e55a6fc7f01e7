/* nursery.h - the agent's side of one nursery (see protocol/nursery.h): starting it, talking to it
 * without blocking, and ending it. */
#ifndef FABDIAG_JOB_NURSERY_H
#define FABDIAG_JOB_NURSERY_H

#include "fabdiag/job/job.h"
#include "fabdiag/protocol/nursery.h"
#include "fabdiag/util/list.h"
#include "output.h"

struct queued_packet {
    struct nursery_packet packet;
    bool has_descriptors;
    int descriptors[CHILD_DESCRIPTOR_COUNT];
};

struct nursery {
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
    struct error failure;
    size_t users;
};

/* Always returns one; if it could not start, has_failed is set. */
struct nursery *nursery_start(const struct job_options *options, json_t *environment);
/* Waits until it has killed its children and gone. */
void nursery_stop(struct nursery *nursery);

/* Takes over the descriptors, which may be NULL. */
void nursery_request(struct nursery *nursery, struct nursery_packet packet, const int *descriptors);
void nursery_watch(struct nursery *nursery, struct poller *poller);
/* The next packet about a child. It also notices readiness, death and a start that takes too long.
 */
bool nursery_next(struct nursery *nursery, struct nursery_packet *packet);

/* "was killed by SIGSEGV" or "exited with code 1" */
struct phrase exit_status_text(int status);

#endif
