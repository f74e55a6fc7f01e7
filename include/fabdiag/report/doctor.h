/* doctor.h - the reports of `doctor` and `triage` as text. */
#ifndef FABDIAG_REPORT_DOCTOR_H
#define FABDIAG_REPORT_DOCTOR_H

#include "fabdiag/results/triage.h"

#include <stdio.h>

/* With `only_trouble`, what is ok or skipped is left out. */
void doctor_print_text(FILE *stream, const struct doctor_report *report, bool only_trouble);

/* One stage of a triage each, in a few lines. */
void triage_print_links(FILE *stream, const struct links_report *links);
void triage_print_smoke(FILE *stream, const json_t *results);
void triage_print_conclusion(FILE *stream, const struct conclusion *conclusion);

#endif
