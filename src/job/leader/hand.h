/* hand.h - what a person at a viewer does to a trial: holding it, stepping through it, and faults.
 * While a trial is held its clock stands still, except that a step which has been let through runs
 * until some strand arrives at its next. So no deadline passes because of a step that is held back.
 */
#ifndef FABDIAG_JOB_LEADER_HAND_H
#define FABDIAG_JOB_LEADER_HAND_H

#include "fabdiag/protocol/intervention.h"
#include "fabdiag/util/memory.h"

struct strand;
struct trial;

/* A zeroed one has done nothing. */
struct hand {
    bool is_held;
    bool has_killed;
    bool is_stepping;
    uint64_t arrivals; /* of strands at their next step, which pass in that order */
    uint64_t passes;
    int64_t stopped_ns; /* for how long the clock has stood still in all */
    ARRAY(struct intervention) errands;
    struct strand *strand; /* which runs them */
    json_t *marks;         /* what has been done, for the results */
};

void hand_take(struct trial *trial, struct intervention intervention);
/* Goes on with the errands. */
void hand_advance(struct trial *trial);
/* The trial must have its verdict. */
void hand_clear(struct hand *hand);

bool hand_stops_clock(const struct trial *trial);
/* Whether the case may be slow because of the person, so that its timeout does not run. */
bool hand_delays_case(const struct trial *trial);

/* Before each step. */
bool hand_await_turn(struct strand *strand, int line);
/* Waits while the rank is in one of these states by hand, since the scenario could not foresee it.
 */
bool hand_await_rank(struct strand *strand, int rank, unsigned states);

#endif
