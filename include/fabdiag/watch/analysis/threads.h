/* threads.h - which of a rank's threads speaks for it. */
#ifndef FABDIAG_WATCH_ANALYSIS_THREADS_H
#define FABDIAG_WATCH_ANALYSIS_THREADS_H

#include "fabdiag/watch/analysis/job.h"

/* Sets `place` and `threads`, once the rank has its MPI call. */
void rank_take_stacks(struct watched_rank *rank, const struct process_stacks *stacks);
/* Whether one of the program's threads computes while the first is in MPI or libfabric. */
bool stacks_show_work_beside_call(const struct process_stacks *stacks);
/* Lets a main thread that sleeps outside MPI speak for its rank, if other ranks' are in MPI. Where
 * none is, the program leaves MPI to other threads, and the sleep is no sign of anything. */
void job_prefer_main_threads(struct watched_job *job);

#endif
