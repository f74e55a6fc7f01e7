/* links.h - the forms of a `links` report, each made from its JSON. */
#ifndef FABDIAG_REPORT_LINKS_H
#define FABDIAG_REPORT_LINKS_H

#include "fabdiag/util/error.h"
#include "fabdiag/util/json.h"

#include <stdio.h>

typedef void links_form(FILE *stream, const json_t *report);

links_form links_print_text, links_print_csv, links_print_html;

/* Atomically, or with "-" to standard output. */
bool links_write(links_form *form, const json_t *report, const char *path, struct error *error);
/* Whether any pair has been measured. */
bool links_has_readings(const json_t *report);

#endif
