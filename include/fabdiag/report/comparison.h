/* comparison.h - the forms of a comparison of two runs, each made from its JSON. */
#ifndef FABDIAG_REPORT_COMPARISON_H
#define FABDIAG_REPORT_COMPARISON_H

#include "fabdiag/report/report.h"

/* The first lists only so many changes of each harmless kind. */
report_form comparison_print_brief, comparison_print_text, comparison_print_markdown;

/* Only the regressions and the answer, with each line after `prefix`. */
void comparison_print_regressions(FILE *stream, const json_t *comparison, const char *prefix);

#endif
