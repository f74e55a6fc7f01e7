/* startup_wait.h - waiting for every task to arrive, and naming those that do not.
 * A fence cannot tell whom it waits for, and before it ends the tasks cannot reach each other. So
 * when it takes long, each waiting task leaves a marker file in the folder of the run files, which
 * is usually shared, and the lowest of them reports which are missing. */
#ifndef FABDIAG_LAUNCH_STARTUP_WAIT_H
#define FABDIAG_LAUNCH_STARTUP_WAIT_H

#include "fabdiag/launch/bootstrap.h"
#include "fabdiag/params/job_options.h"

struct launcher_request {
    struct bootstrap *bootstrap;
    const struct job_options *options;
    int signals; /* the descriptor of those that end the wait */
    /* Under Hydra and Slurm's PMIx a fence returns at once, and it is a get that waits for its
     * key's owner. All wait for task 0's, so the markers show who is missing only after a fence. */
    bool fences;
    uint32_t owner;
    struct phrase key; /* to get after that, or "" */
};

/* On failure, only the task that reports gets an error; in the others it is empty. */
bool startup_wait_run(struct launcher_request request, char value[BOOTSTRAP_VALUE_BYTES],
                      struct error *error);
/* How long a job may take to start before a warning, and before it has failed. */
int64_t startup_wait_patience_ns(const struct bootstrap *bootstrap, const struct params *params);
int64_t startup_wait_limit_ns(const struct bootstrap *bootstrap, const struct params *params);

/* "task 3 on n4, task 7" */
struct missing_tasks {
    struct phrase text;
    size_t count;
};

void missing_tasks_add(struct missing_tasks *list, const struct bootstrap *bootstrap,
                       uint32_t task);

#endif
