/* watch.h - the report of `watch`, for people. */
#ifndef FABDIAG_REPORT_WATCH_H
#define FABDIAG_REPORT_WATCH_H

#include "fabdiag/report/report.h"

/* It prints nothing for a program that has used libfabric and ended in peace. */
report_form watch_print_text;
/* Each rank's times and sizes, as a table. */
void watch_print_performance(FILE *stream, const json_t *report);

#endif
