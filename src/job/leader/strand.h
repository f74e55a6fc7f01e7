/* strand.h - one line of steps in a trial, and how it talks to ranks and waits.
 * A trial has one, and each branch of a `parallel` another. */
#ifndef FABDIAG_JOB_LEADER_STRAND_H
#define FABDIAG_JOB_LEADER_STRAND_H

#include "trial.h"

struct strand {
    struct list_link link;
    struct trial *trial;
    struct fiber *fiber;
    void (*function)(struct strand *strand);
    const void *argument;
    const struct loop_variable *loops;
    const struct position *position;
    bool keeps_step;    /* with another branch, which may time its steps by the trial's clock */
    bool may_pipeline;  /* inside a repeat or a parallel */
    bool has_acted;     /* it has run a step other than those two */
    int64_t jitter_ns;  /* for its next command */
    size_t outstanding; /* commands sent with strand_tell and not answered yet */
    int outstanding_rank;
    /* For the live view. */
    int line;        /* of the step that it is in, or 0 */
    int next_line;   /* of the step before which it is held, or 0 */
    int64_t ends_ns; /* by trial_running_ns: the latest end of a step that takes a set time */
};

struct strand *strand_create(struct trial *trial, void (*function)(struct strand *strand),
                             const void *argument);
bool strand_resume(struct strand *strand); /* false once it has ended */
void strand_free(struct strand *strand);

/* Waits for any news, or a tick. */
bool strand_yield(struct strand *strand);
/* The same, but wakes by that time on the trial's clock. */
bool strand_yield_until(struct strand *strand, int64_t deadline_ns);
bool strand_sleep(struct strand *strand, int64_t time_ns);

/* What came back for a command. It must stay in place until it has arrived or the trial is over. */
struct reply {
    bool has_arrived;
    bool is_lost; /* the rank was killed first */
    struct answer answer;
    json_t *results;           /* the caller's to release */
    struct contents *contents; /* set by the caller, for an answer that has runs */
};

/* Sends a command whose answer only has to be a success; strand_settle waits for all of them. */
void strand_tell(struct strand *strand, int rank, struct command command);
bool strand_settle(struct strand *strand);
/* Both together. */
bool strand_order(struct strand *strand, int rank, struct command command);

/* Sends a command whose answer the caller judges, except that "unsupported" skips the case. */
void strand_request(struct strand *strand, int rank, struct command command, struct reply *reply);
bool strand_await(struct strand *strand, const struct reply *reply);
bool strand_ask(struct strand *strand, int rank, struct command command, struct reply *reply);

/* Has every running rank drive progress and answer. After this, what is still pending is the
 * provider's doing: a rank that is stuck in a call gets the watchdog's verdict instead. */
bool strand_synchronise(struct strand *strand);

/* Sends a command for no strand. `handler` gets the answer, or with NULL it must be a success.
 * If the rank is killed first, the handler gets NULLs. `context` is released with free. */
typedef void answer_handler(struct trial *trial, const struct answer *answer,
                            const struct contents *contents, void *context);
void requests_send(struct trial *trial, int rank, struct command command, answer_handler *handler,
                   void *context);
/* False for an answer that nobody asked for. */
bool requests_take_answer(struct trial *trial, struct answer *answer, const struct frame *frame);
/* Nobody will look at that reply any more. */
void requests_disown(struct trial *trial, int rank, const struct reply *reply);
/* For a rank that will never answer. */
void requests_drop(struct trial *trial, uint32_t rank);

#endif
