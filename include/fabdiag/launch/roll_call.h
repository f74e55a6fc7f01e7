/* roll_call.h - waiting for every task to arrive, and naming those that do not.
 * A fence cannot tell whom it waits for, and before it ends the tasks cannot reach each other. So
 * when it takes long, those who wait leave a file in the folder of the run files, which is usually
 * shared, and the lowest of them speaks for all. */
#ifndef FABDIAG_LAUNCH_ROLL_CALL_H
#define FABDIAG_LAUNCH_ROLL_CALL_H

#include "fabdiag/launch/bootstrap.h"
#include "fabdiag/params/job_options.h"

struct launcher_errand {
    struct bootstrap *bootstrap;
    const struct job_options *options;
    int signals; /* the descriptor of those that end the wait */
    /* Under Hydra and Slurm's PMIx a fence returns at once, and it is a get that waits for its
     * key's owner. All wait for task 0's, so only after a fence does a roll call tell who is
     * missing. */
    bool fences;
    uint32_t owner;
    struct phrase key; /* to get after that, or "" */
};

/* In all but the task that speaks, a failure to meet leaves the error empty. */
bool roll_call_run(struct launcher_errand errand, char value[BOOTSTRAP_VALUE_BYTES],
                   struct error *error);
/* How long a job may take to start before that is worth a word, and before it has failed. */
int64_t roll_call_patience_ns(const struct bootstrap *bootstrap, const struct params *params);
int64_t roll_call_limit_ns(const struct bootstrap *bootstrap, const struct params *params);

/* "task 3 on n4, task 7" */
struct absentees {
    struct phrase text;
    size_t count;
};

void absentees_add(struct absentees *list, const struct bootstrap *bootstrap, uint32_t task);

#endif
