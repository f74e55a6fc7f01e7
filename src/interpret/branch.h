/* branch.h - one line of steps in a case, and how it talks to ranks and waits.
 * A case has one, and each branch of a `parallel` another. */
#ifndef FABDIAG_INTERPRET_BRANCH_H
#define FABDIAG_INTERPRET_BRANCH_H

#include "requests.h"

struct branch {
    struct list_link link;
    struct case_run *run;
    struct fiber *fiber;
    void (*function)(struct branch *branch);
    void *argument;
    const struct loop_variable *loops;
    const struct position *position;
    bool keeps_step;    /* with another branch, which may time its steps by the case's clock */
    bool may_pipeline;  /* inside a repeat or a parallel */
    bool has_acted;     /* it has run a step that is no repeat or parallel */
    int64_t jitter_ns;  /* for its next command */
    size_t outstanding; /* commands sent with branch_tell and not answered yet */
    int outstanding_rank;
    /* For the live view. */
    int line;        /* of the step that it is in, or 0 */
    int next_line;   /* of the step before which it is held, or 0 */
    int64_t ends_ns; /* by run_running_ns: the latest end of a step that takes a set time */
};

struct branch *branch_create(struct case_run *run, void (*function)(struct branch *branch),
                             void *argument);
bool branch_resume(struct branch *branch); /* false once it has ended */
void branch_free(struct branch *branch);

/* Waits for any news, or a tick. */
bool branch_yield(struct branch *branch);
/* The same, but wakes by that time on the case's clock. */
bool branch_yield_until(struct branch *branch, int64_t deadline_ns);
bool branch_sleep(struct branch *branch, int64_t time_ns);

/* Sends a command whose answer only has to be a success; branch_settle waits for all of them. */
void branch_tell(struct branch *branch, int rank, struct command command);
bool branch_settle(struct branch *branch);
/* Both together. */
bool branch_order(struct branch *branch, int rank, struct command command);

/* Sends a command whose answer the caller judges, except that "unsupported" skips the case. */
void branch_request(struct branch *branch, int rank, struct command command, struct reply *reply);
bool branch_await(struct branch *branch, const struct reply *reply);
bool branch_ask(struct branch *branch, int rank, struct command command, struct reply *reply);

/* Has every running rank drive progress and answer. After this, what is still pending is the
 * provider's doing: a rank that is stuck in a call gets the watchdog's verdict instead. */
bool branch_synchronise(struct branch *branch);

#endif
