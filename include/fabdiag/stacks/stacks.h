/* stacks.h - the merged stacks of a job that is already running, from one task on each node. */
#ifndef FABDIAG_STACKS_STACKS_H
#define FABDIAG_STACKS_STACKS_H

#include "fabdiag/params/job_options.h"
#include "fabdiag/util/json.h"

struct stacks_request {
    const struct job_options *options;
    const char *target; /* a name or a process id */
    const char *launch; /* where several run that program, or NULL */
    /* Task 0 alone calls it, before anything is read, so that an error is told once. */
    bool (*check)(void *context, struct error *error);
    /* Also on task 0, before the tasks leave, since a launcher may have to kill one that is stuck.
     */
    void (*report)(void *context, const json_t *document); /* see fabdiag-stacks(1) */
    void *context;
};

enum stacks_ending {
    STACKS_SERVED, /* this is not task 0, which has the outcome */
    STACKS_READ,
    STACKS_INCOMPLETE, /* some rank shows no stack, or some node has not answered */
    STACKS_BAD_REQUEST,
    STACKS_BROKEN,
};

struct stacks_outcome {
    enum stacks_ending ending;
    int signal_number;  /* that has interrupted it, or 0 */
    struct error error; /* of the last two endings */
};

/* Every task calls it. */
void stacks_run(const struct stacks_request *request, struct stacks_outcome *outcome);
bool stacks_target_is_id(const char *target);

#endif
