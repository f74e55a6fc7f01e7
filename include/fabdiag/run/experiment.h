/* experiment.h - built-in scenarios that are run for what they show, outside any run. */
#ifndef FABDIAG_RUN_EXPERIMENT_H
#define FABDIAG_RUN_EXPERIMENT_H

#include "fabdiag/run/job.h"

/* It only opens an endpoint, which is enough to read a domain's values. */
#define EXPERIMENT_OPENING "ranks: 1\nsteps: [sample: {rank: 0, id: opened}]"

struct experiment {
    const char *source;
    uint32_t ranks;
    const char *provider; /* its full name */
    const char *domain;   /* or NULL */
    uint32_t task;        /* which hosts every rank */
    json_t *outcome; /* as a case's result has it, but with the verdict "fatal" if no worker could
                        start */
};

/* After job_nodes: runs them all at once. The caller releases the outcomes, of which there are none
 * if the job has ended. */
bool job_experiment(struct job *job, struct experiment *experiments, size_t count,
                    struct error *error);

#endif
