/* reports.h - what comes from a case's processes and their agents. */
#ifndef FABDIAG_INTERPRET_REPORTS_H
#define FABDIAG_INTERPRET_REPORTS_H

#include "case_run.h"

void case_reports_take(struct case_run *run, const struct frame *frame);

#endif
