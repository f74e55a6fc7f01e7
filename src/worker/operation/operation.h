/* operation.h - one libfabric operation: its context, posting it, and reading how it ended.
 * Scenario steps (posting.h) and traffic loops (lane.h) both stand on this. */
#ifndef FABDIAG_WORKER_OPERATION_OPERATION_H
#define FABDIAG_WORKER_OPERATION_OPERATION_H

#include "../memory/registration.h"
#include "fabdiag/model/calls.h"

#include <rdma/fi_rma.h>

enum operation_state {
    OPERATION_IDLE,
    OPERATION_POSTED,
    OPERATION_ENDED,
};

/* What to post. */
struct transfer {
    struct call_form form;
    int32_t peer;
    int32_t counterpart; /* the peer, or where that is ANY_PEER the one that is expected */
    uint32_t line;
    uint64_t tag;
    uint64_t ignore;
    uint64_t data;
    size_t size;
    size_t piece_count;
    struct iovec *pieces; /* these two stay valid until the operation ends, for FI_ASYNC_IOV */
    void **descriptors;
    struct fi_rma_iov remote;
    struct atomic_vectors *atomic; /* NULL unless it is one */
};

struct operation {
    struct list_link link;
    struct fi_context2 context; /* the provider's, whether or not it demands one */
    _Atomic int state;
    struct transfer transfer;
    struct outcome outcome; /* of traffic, once ended */
    bool was_refused;
    bool is_acknowledgement;        /* of a stream */
    bool is_leftover;               /* of traffic that has ended, so its cancelling is no error */
    struct page_operation *listing; /* or NULL */
    int64_t timed_from_ns;          /* 0 unless its latency is being measured */
    struct posting *posting;        /* NULL for traffic */
    struct prefix *prefix;
    struct iovec only_piece;
    void *only_descriptor;
};

struct operation *operation_take(struct rank *rank);
/* Only for one that libfabric has let go of. */
void operation_return(struct rank *rank, struct operation *operation);
/* NULL unless the pointer is the context of one of this rank's operations. */
struct operation *operation_from_context(struct rank *rank, const void *context);

size_t operation_pool_bytes(const struct rank *rank);

struct phrase operation_describe(const struct operation *operation);
void operation_record(struct page_thread *recorder, const struct operation *operation,
                      enum page_event_kind kind, int status);

/* Shows it in the page as outstanding, until it is counted as ended or abandoned. */
void operation_list(struct page_thread *recorder, struct operation *operation);
/* Counts an operation as pending from now on, accepted or not. */
void operation_count_start(struct page_thread *recorder, const struct operation *operation);
void operation_count_end(struct page_thread *recorder, struct operation *operation, int status);
void operation_count_abandoned(struct page_thread *recorder, struct operation *operation);

/* Returns 0, -FI_EAGAIN or the call's error. After 0 the state is OPERATION_POSTED, or
 * OPERATION_ENDED for an inject, which has no completion to wait for. */
ssize_t operation_post(struct rank *rank, struct page_thread *recorder,
                       struct operation *operation);
ssize_t operation_cancel(struct rank *rank, struct page_thread *recorder,
                         struct operation *operation);

/* The bytes in front of every message that the provider demands, mostly none. */
static inline size_t prefix_size(const struct rank *rank)
{
    const struct fi_info *info = rank->domain->info;
    return info->mode & FI_MSG_PREFIX ? info->ep_attr->msg_prefix_size : 0;
}

/* Makes `prefixed` the operation's transfer with room for the prefix in front. */
int prefix_attach(struct rank *rank, struct page_thread *recorder, struct operation *operation,
                  struct transfer *prefixed);
void prefix_release(struct operation *operation);

#endif
