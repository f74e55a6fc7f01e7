/* links.h - the forms of a `links` report. */
#ifndef FABDIAG_REPORT_LINKS_H
#define FABDIAG_REPORT_LINKS_H

#include "fabdiag/results/links.h"

typedef void links_form(FILE *stream, const struct links_report *report);

links_form links_print_text, links_print_csv, links_print_html;

/* The caller frees it. */
char *links_render(links_form *form, const struct links_report *report);

#endif
