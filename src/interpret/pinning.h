/* pinning.h - ranks that measure: a CPU for each, and a mark on the result if they were short of
 * one. */
#ifndef FABDIAG_INTERPRET_PINNING_H
#define FABDIAG_INTERPRET_PINNING_H

#include "branch.h"

/* At the end of set-up: gives each process of a local case that measures a CPU of its own. */
bool pinning_apply(struct branch *branch);
/* Between the CPUs of two ranks; 0 unless they have been pinned to different ones. */
double pinning_crossing_ns(const struct case_run *run, int one_rank, int other_rank);
/* Marks the case if these results of traffic show that its ranks were short of CPUs. */
void pinning_note_wait(struct case_run *run, const json_t *results);

#endif
