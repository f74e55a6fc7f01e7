/* stacks.h - merged stacks, for people. */
#ifndef FABDIAG_REPORT_STACKS_H
#define FABDIAG_REPORT_STACKS_H

#include "fabdiag/report/report.h"

/* The report of `stacks`. Unless `shows_all`, it leaves out libraries' own threads. */
void stacks_print_text(FILE *stream, const json_t *report, bool shows_all);
/* The first few of any report's "groups", in brief. */
void stacks_print_groups(FILE *stream, const json_t *report);

#endif
