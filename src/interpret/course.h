/* course.h - a case from beginning to end: set-up, the steps, what is always checked after them,
 * closing. */
#ifndef FABDIAG_INTERPRET_COURSE_H
#define FABDIAG_INTERPRET_COURSE_H

#include "branch.h"

void course_run(struct branch *branch);
/* Set-up, and then a large message each way between the ranks that talk. */
void course_run_control(struct branch *branch);

#endif
