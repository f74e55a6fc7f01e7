/* operation.h - one data transfer, in the same form whichever call posted it.
 *
 * The base gets the operation as its context, and the application gets its own context back. An
 * operation lives while a call or a hook is using it, the base has it, or it is deferred, and no
 * longer than its endpoint. All but operation_post need the domain's lock. */
#ifndef DOUBLES_WRAP_OPERATION_H
#define DOUBLES_WRAP_OPERATION_H

#include "object.h"

#include <rdma/fi_atomic.h>
#include <stdbool.h>
#include <sys/queue.h>

enum {
    OPERATION_IOV_LIMIT = 16
};

struct domain;
struct endpoint;
struct operation;

enum atomic_array {
    ATOMIC_OPERANDS,
    ATOMIC_COMPARES,
    ATOMIC_RESULTS,
    ATOMIC_ARRAY_COUNT
};

/* An atomic's `iov` has the pieces of its arrays, in the order above. A read has only results. */
struct atomic_call {
    enum fi_datatype type;
    enum fi_op op;
    size_t element_size; /* 0 unless the call is an atomic. */
    size_t piece_counts[ATOMIC_ARRAY_COUNT];
};

struct call {
    /* FI_SEND, FI_RECV, FI_READ or FI_WRITE. An atomic is a read if it fetches, or else a write. */
    uint64_t direction;
    struct atomic_call atomic;
    bool tagged;
    bool injected;      /* By a call that has no context and no completion. */
    bool default_flags; /* The call takes no flags, so the endpoint's apply. */
    uint64_t flags;
    /* The application's own arrays, which it may reuse once the call has returned. An atomic's
     * are copies, which last only for the call. */
    const struct iovec *iov;
    void **descriptors;
    size_t iov_count;
    fi_addr_t peer;
    uint64_t tag;
    uint64_t ignore;
    uint64_t data;
    uint64_t remote_address;
    uint64_t key;
    void *context;
};

/* Returns false to be tried again later. */
typedef bool operation_action(struct operation *operation);

struct operation {
    struct fi_context2 base_context; /* First, for a base that demands it. */
    struct endpoint *endpoint;
    struct call call;
    /* The memory that the base is given. */
    struct iovec iov[OPERATION_IOV_LIMIT];
    void *descriptors[OPERATION_IOV_LIMIT];
    size_t iov_count;

    bool pending; /* The base owes its last completion. */
    bool claimed; /* A peek whose message waits for FI_CLAIM, which continues this operation. */
    bool muted;   /* The base's completions are dropped. */
    size_t holds;
    TAILQ_ENTRY(operation) link;

    operation_action *deferred_action;
    int64_t due_us;
    TAILQ_ENTRY(operation) deferred_link;

    /* For the hooks. */
    uint64_t note;
    void *scratch; /* Freed with the operation. */
};

TAILQ_HEAD(operation_list, operation);

/* Where every posting call ends up. It takes the lock and runs the post hook. */
ssize_t operation_post(struct fid_ep *fid, const struct call *call);

/* Posts the operation, as it now stands, to the base. */
ssize_t operation_forward(struct operation *operation);

/* The part of operation_forward that makes the call, for an atomic. */
ssize_t operation_forward_atomic(struct fid_ep *base, struct operation *operation);

/* Takes an entry from the base and runs the complete hook. */
void operation_complete(struct operation *operation, struct fi_cq_err_entry *entry);

/* Queues the entry for the application, under the operation's context. */
void operation_report(struct operation *operation, struct fi_cq_err_entry *entry);

/* The queue that the operation completes on. */
struct queue *operation_queue(const struct operation *operation);

size_t operation_length(const struct operation *operation);

/* Has the action run by a read of any of the domain's queues, once the delay has passed and
 * all earlier actions have run. */
void operation_defer(struct operation *operation, int64_t delay_us, operation_action *action);

/* Runs the actions that are due by that time. Returns whether none remains. */
bool operation_run_deferred(struct domain *domain, int64_t now_us);

/* Whatever still holds it. */
void operation_free(struct operation *operation);

#endif
