/* sampling.h - reading the stacks of running processes, without blocking the caller.
 * A child process does it, since a program's files may be large, damaged or on a dead server. */
#ifndef FABDIAG_UNWIND_SAMPLING_H
#define FABDIAG_UNWIND_SAMPLING_H

#include "fabdiag/unwind/stack.h"
#include "fabdiag/util/poller.h"

#include <sys/types.h>

struct sampling_target {
    pid_t process;
    pid_t crashed_thread; /* or 0. Only that one is then read; it waits in a signal's handler. */
};

struct sampling;

/* Either all targets have crashed, or none has. */
struct sampling *sampling_start(const struct sampling_target *targets, size_t count,
                                int64_t limit_ns);
void sampling_watch(struct sampling *sampling, struct poller *poller);
/* Takes what the child has sent. Once this is true, every target has its result. */
bool sampling_is_done(struct sampling *sampling);
/* As process_stacks_to_json gives it, and borrowed. A process that has gone has no threads and no
 * problem. NULL for one that is no target. */
json_t *sampling_result(const struct sampling *sampling, pid_t process);
void sampling_free(struct sampling *sampling); /* accepts NULL */

#endif
