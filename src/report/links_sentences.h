/* links_sentences.h - what the terminal and the HTML page both say of a `links` report. */
#ifndef FABDIAG_REPORT_LINKS_SENTENCES_H
#define FABDIAG_REPORT_LINKS_SENTENCES_H

#include "fabdiag/report/links.h"
#include "fabdiag/util/text.h"

struct phrase links_heading(const json_t *report);
/* Both are arrays of text, which the caller owns. */
json_t *links_remarks(const json_t *report);
json_t *links_conclusions(const json_t *report);

#endif
