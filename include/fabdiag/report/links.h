/* links.h - the forms of a `links` report, each made from its JSON. */
#ifndef FABDIAG_REPORT_LINKS_H
#define FABDIAG_REPORT_LINKS_H

#include "fabdiag/report/report.h"

report_form links_print_text, links_print_csv, links_print_html;

/* Whether there are pairs, and every one has been measured. */
bool links_has_measured_all(const json_t *report);

#endif
