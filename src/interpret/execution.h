/* execution.h - a case run with the fibers that drive it, from its start until its processes have
 * gone. */
#ifndef FABDIAG_INTERPRET_EXECUTION_H
#define FABDIAG_INTERPRET_EXECUTION_H

#include "manual_control.h"

struct execution {
    struct case_run *run; /* NULL in a zeroed one */
    struct branch *main;
    struct manual_control manual;
};

/* Takes over the run. With `is_control`, it only tries the links: see course_run_control. */
struct execution execution_start(struct case_run *run, bool is_control);
/* False once it has its finding, and nothing of it runs. */
bool execution_advance(struct execution *execution);
void execution_clear(struct execution *execution);

#endif
