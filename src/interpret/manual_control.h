/* manual_control.h - what a person at a viewer does to a case: holding it, stepping through it, and
 * faults. */
#ifndef FABDIAG_INTERPRET_MANUAL_CONTROL_H
#define FABDIAG_INTERPRET_MANUAL_CONTROL_H

#include "branch.h"
#include "fabdiag/protocol/intervention.h"

/* A zeroed one has done nothing. */
struct manual_control {
    ARRAY(struct intervention) faults; /* still to be imposed or undone */
    struct branch *branch;             /* which does that */
};

void manual_take(struct manual_control *manual, struct case_run *run,
                 struct intervention intervention);
void manual_advance(struct manual_control *manual, struct case_run *run);
/* The case must have its finding. */
void manual_clear(struct manual_control *manual);

/* Whether the case may be slow because of the person, so that its timeout does not run. */
bool manual_delays_case(const struct case_run *run);

/* Before each step. */
bool manual_await_turn(struct branch *branch, int line);
/* Waits while the rank is in one of these states by hand, since the scenario could not foresee it.
 */
bool manual_await_rank(struct branch *branch, int rank, unsigned states);

#endif
