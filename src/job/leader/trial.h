/* trial.h - one case in one group: its ranks, its clock and its verdict.
 *
 * The steps run in fibers (strand.h), so they read as straight code. Any function that returns
 * bool returns false once the trial has its verdict, and the fibers then unwind. */
#ifndef FABDIAG_JOB_LEADER_TRIAL_H
#define FABDIAG_JOB_LEADER_TRIAL_H

#include "../tree.h"
#include "cuts.h"
#include "fabdiag/protocol/matching.h"
#include "fabdiag/providers/providers.h"
#include "fabdiag/scenario/survey.h"
#include "fabdiag/util/clock.h"
#include "hand.h"

/* A worker process. A restart adds another. */
struct seat {
    uint32_t task;
    uint32_t first_rank;
    uint32_t rank_count;
    uint64_t steps_sent; /* commands, less those that only ask for progress */
    bool awaits_signal;
    bool is_gone;
    int64_t cpu_debt_ns; /* time that it waited for a CPU, not yet taken off the clock */
    uint64_t operations_ended;
};

/* A rank. */
struct member {
    uint32_t seat;
    unsigned states;  /* enum rank_state */
    unsigned by_hand; /* those of them that a viewer has imposed */
    struct pause_command paused;
    bool may_be_disabled; /* by an RMA error */
    struct fabric_address address;
    ARRAY(uint32_t) peers;
    struct list requests;
    struct matching matching;
    uint64_t completions_seen;
};

struct trial {
    struct list_link link;
    const struct params *params;
    struct tree *tree;
    struct frame_address address;
    json_t *order;
    struct provider provider;

    struct scenario_file *file;
    struct scenario_case point;
    struct setup setup;
    struct survey survey;

    ARRAY(struct seat) seats;
    struct member *members;
    uint32_t rank_count;
    uint32_t next_ticket;
    uint32_t next_traffic;
    uint64_t random_state;

    struct ledger *ledger;
    struct estate *estate;
    json_t *facts;     /* the built-in variables */
    json_t *results;   /* id to its step's numbers */
    json_t *measures;  /* those of them that are reported */
    json_t *observed;  /* key to the set of what happened */
    json_t *must_vary; /* keys of `observed` that prove nothing with only one outcome */

    int64_t clock_ns; /* time in which the case could run */
    int64_t last_real_ns;
    int64_t timeout_ns;
    int64_t wake_ns; /* real time at which to advance, frames or not */

    struct strand *main;
    struct list strands;
    struct hand hand;
    struct cuts cuts;
    const struct position *position; /* of the step that started last */
    const char *stage;               /* "set-up" or "closing"; NULL during the steps */
    json_t *outcome;                 /* set with the verdict */
    bool was_refused;                /* its skip is the provider's doing */
    bool is_unlucky;                 /* its skip is a matter of timing */
    bool has_begun;                  /* set-up is over */
    json_t *rank_states;
    bool is_dismissed;

    /* A dead link looks like many a defect. So after a failure that a known defect might excuse, a
     * second trial, the control, goes through set-up alone: new endpoints greet each other. */
    struct trial *control;
    bool is_control;
};

struct trial *trial_create(const struct params *params, struct tree *tree,
                           const struct frame *order);
void trial_free(struct trial *trial);
void trial_take(struct trial *trial, const struct frame *frame);
/* False once the outcome has been sent. */
bool trial_advance(struct trial *trial);

void trial_tell_seat(struct trial *trial, uint32_t seat, enum frame_type type, const void *body,
                     size_t size);

/* By the trial's clock, and allowing for waits for a CPU that it has not absorbed yet. */
bool trial_has_passed(const struct trial *trial, int64_t deadline_ns);
/* Real time, less that for which the trial has been held. */
static inline int64_t trial_running_ns(const struct trial *trial)
{
    return clock_now_ns() - trial->hand.stopped_ns;
}

/* Time that the scenario asks for does not count against the default timeout. */
void trial_allow(struct trial *trial, int64_t time_ns);

/* outcome.c: the first verdict stands. */

struct blame {
    const struct position *position; /* NULL for the step that started last */
    int rank;                        /* or NONE */
    const char *expected;            /* these two may be NULL */
    const char *got;
};

bool trial_fail(struct trial *trial, enum failure_kind kind, struct blame blame, const char *format,
                ...) PRINTF_LIKE(4);
/* The same, for a fault of the operation with that id, which may be NULL. */
bool trial_fail_operation(struct trial *trial, const char *id, enum failure_kind kind,
                          struct blame blame, const char *format, ...) PRINTF_LIKE(5);
bool trial_skip(struct trial *trial, const char *format, ...) PRINTF_LIKE(2);
/* A skip that a rank asks for; `status` is 0 unless it is the provider that has refused. */
void trial_take_unsupported(struct trial *trial, int status, const char *reason);
/* The scenario is at fault. */
bool trial_refuse(struct trial *trial, const struct position *position, const char *format, ...)
    PRINTF_LIKE(3);
bool trial_reject(struct trial *trial, const struct error *error);
void trial_pass(struct trial *trial);
void trial_take_fault(struct trial *trial, json_t *fault);
void trial_observe(struct trial *trial, const char *key, const char *what);
/* Takes over `numbers`, and does nothing without an id. */
void trial_keep_results(struct trial *trial, const char *id, json_t *numbers, bool are_measures);
/* Adds to the failure how its control has ended. */
void trial_take_control(struct trial *trial);
json_t *trial_final_outcome(struct trial *trial);
/* For the end of a message about something between these two: "; rank 1 is frozen", or nothing.
 * `peer` may be ANY_PEER. */
struct phrase trial_absence_text(const struct trial *trial, int rank, int peer);

/* question.c: turns the outcome of a scenario that only asks into its answer. */
void question_answer(struct trial *trial);

#endif
