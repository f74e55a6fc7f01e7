/* endpoint.h - the wrapping endpoint. Functions that take one need its domain's lock. */
#ifndef DOUBLES_WRAP_ENDPOINT_H
#define DOUBLES_WRAP_ENDPOINT_H

#include "domain.h"
#include "queue.h"

enum {
    ENDPOINT_RETIRED_LIMIT = 16
};

struct endpoint {
    struct object object; /* It has no base during the last of its closing. */
    struct domain *domain;
    uint64_t serial; /* From 1, and never reused within the domain. */
    struct queue *transmit_queue;
    struct queue *receive_queue;
    struct fid_av *base_addresses;
    uint64_t transmit_flags; /* For calls that take none. */
    uint64_t receive_flags;
    size_t inject_size;
    size_t transmit_size;             /* How many transmits the base promises to queue. */
    struct operation_list operations; /* Oldest first. */
    /* The latest multi-receives to end. A base may report one's release ahead of a slow message
     * that it holds, whose context must then still be known. */
    struct operation *retired[ENDPOINT_RETIRED_LIMIT];
    size_t retired_count;
    void *state;
};

int endpoint_open(struct fid_domain *fid, struct fi_info *info, struct fid_ep **result,
                  void *context);

/* The oldest operation with the application's context that is pending or holds a claim, or NULL. */
struct operation *endpoint_find(const struct endpoint *endpoint, const void *context);

ssize_t endpoint_forward_cancel(struct endpoint *endpoint, void *context);

#endif
