/* explore.h - the report of `fabdiag explore`, for people. */
#ifndef FABDIAG_REPORT_EXPLORE_H
#define FABDIAG_REPORT_EXPLORE_H

#include "fabdiag/results/explore.h"

#include <stdio.h>

void explore_print_text(FILE *stream, const struct explore_report *report);

#endif
