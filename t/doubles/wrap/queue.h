/* queue.h - the wrapping completion queue. Entries are pulled from the base as the application
 * asks for them, pass through the hooks, and wait here to be read. A success is kept as an error
 * entry whose err is 0. queue_push and queue_drain need the domain's lock. */
#ifndef DOUBLES_WRAP_QUEUE_H
#define DOUBLES_WRAP_QUEUE_H

#include "object.h"

#include <sys/queue.h>

struct queue {
    struct object object;
    struct domain *domain;
    size_t entry_size; /* In the application's format. */
    STAILQ_HEAD(, queued_entry) entries;
    size_t length;
    size_t sleepers; /* Threads in fi_cq_sread that have found it empty. */
};

int queue_open(struct fid_domain *fid, struct fi_cq_attr *attributes, struct fid_cq **result,
               void *context);

void queue_push(struct queue *queue, const struct fi_cq_err_entry *entry);

/* Pulls all that the base has. Accepts NULL. */
void queue_drain(struct queue *queue);

extern const struct fi_ops_cq queue_functions;

#endif
