/* atomic_order.h - whether some order of the atomics on one element explains what they fetched.
 *
 * An order is legal if each atomic comes after those that had surely been applied when it was
 * posted. A look at the memory counts as one more read. Finding such an order is a search, which is
 * quick for the usual races, and gives up rather than guess. */
#ifndef FABDIAG_MODEL_ATOMIC_ORDER_H
#define FABDIAG_MODEL_ATOMIC_ORDER_H

#include "fabdiag/model/atomic_value.h"

#define MAY_NEVER_APPLY UINT64_MAX

struct atomic_event {
    const struct atomic_arguments *atomic;
    bool has_fetched;
    struct atomic_value fetched;
    uint64_t posted_at;  /* any clock will do */
    uint64_t applied_by; /* later than that, or MAY_NEVER_APPLY */
    const void *owner;
};

enum order_verdict {
    ORDER_FOUND,
    ORDER_FOUND_IN_PART, /* it passes through a value that atomic_apply cannot predict */
    ORDER_IMPOSSIBLE,
    ORDER_NOT_SEARCHED, /* to its end, for lack of budget */
};

struct order_result {
    enum order_verdict verdict;
    /* If impossible: where the longest legal start of an order gets stuck. */
    const struct atomic_event *stuck_at; /* it has fetched */
    struct atomic_value held;
    size_t applied;
};

/* `initial` is NULL if it is not known. The events are reordered. The search takes what it uses
 * from *budget, at about a unit for each event if it meets no dead end. */
struct order_result atomic_order_find(const struct atomic_value *initial,
                                      struct atomic_event *events, size_t count, int64_t *budget);

#endif
