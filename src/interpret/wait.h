/* wait.h - waiting for operations, and judging how they ended. */
#ifndef FABDIAG_INTERPRET_WAIT_H
#define FABDIAG_INTERPRET_WAIT_H

#include "branch.h"

struct watchlist {
    ARRAY(struct batch *) batches;
    /* Without one, any end will do; with one, the first end that it forbids stops the wait. */
    const struct expectation *expectation;
    bool counts_messages;
    uint64_t messages;
};

/* Returns when all have ended, or the time is up and the ranks have confirmed that they have not.
 * Neither is a failure. */
bool wait_for_end(struct branch *branch, const struct watchlist *list, int64_t patience_ns);
/* The first batch that is still awaited, or NULL. */
const struct batch *wait_first_unsettled(const struct watchlist *list);
/* Holds every operation to the list's expectation; none need complete after that. */
bool wait_judge_statuses(struct case_run *run, const struct watchlist *list,
                         const struct position *position);
/* Waits and judges, where all must end with success. */
bool wait_for_success(struct branch *branch, struct watchlist *list, int64_t patience_ns);
/* After the last step: whatever nobody has waited for. */
bool wait_for_the_rest(struct branch *branch);

#endif
