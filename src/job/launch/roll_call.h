/* roll_call.h - waiting for every task to arrive, and naming those that do not.
 * A fence cannot tell whom it waits for, and before it ends the tasks cannot reach each other. So
 * when it takes long, those who wait leave a file in the folder of the run files, which is usually
 * shared, and the lowest of them speaks for all. */
#ifndef FABDIAG_JOB_LAUNCH_ROLL_CALL_H
#define FABDIAG_JOB_LAUNCH_ROLL_CALL_H

#include "bootstrap.h"
#include "fabdiag/job/job.h"

/* Fences. `signals` is the descriptor of those that end the wait. In all but the task that speaks,
 * a failure to meet leaves the error empty. */
bool roll_call_fence(struct bootstrap *bootstrap, const struct job_options *options, int signals,
                     struct error *error);

enum {
    MOST_TASKS_NAMED = 8
};

/* Adds to a list such as "task 3 on n4, task 7". `host` may be "". */
void roll_call_name_task(struct phrase *list, size_t *count, uint32_t task, const char *host);

#endif
