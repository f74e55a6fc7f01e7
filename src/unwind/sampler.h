/* sampler.h - taking several samples of every thread of some processes. It blocks. */
#ifndef FABDIAG_UNWIND_SAMPLER_H
#define FABDIAG_UNWIND_SAMPLER_H

#include "fabdiag/unwind/sampling.h"

/* Fills in one result for each target. A process that has gone has no threads. */
void sampler_run(const struct sampling_target *targets, size_t count,
                 struct process_stacks *results);

#endif
