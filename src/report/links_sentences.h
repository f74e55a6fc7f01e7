/* links_sentences.h - what the terminal and the HTML page both say of a `links` report. */
#ifndef FABDIAG_REPORT_LINKS_SENTENCES_H
#define FABDIAG_REPORT_LINKS_SENTENCES_H

#include "fabdiag/report/links.h"
#include "fabdiag/util/text.h"

struct phrase links_heading(const struct links_report *report);
/* Both are arrays of text, which the caller owns. */
json_t *links_remarks(const struct links_report *report);
json_t *links_conclusions(const struct links_report *report);

#endif
