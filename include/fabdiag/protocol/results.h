/* results.h - questions about a document that `run` or `triage` has written. */
#ifndef FABDIAG_PROTOCOL_RESULTS_H
#define FABDIAG_PROTOCOL_RESULTS_H

#include "fabdiag/util/json.h"

bool results_are_triage(const json_t *document);
/* The document itself, or a triage's smoke set, which is NULL if it did not run. Borrowed. */
json_t *results_of_cases(const json_t *document);
/* How many of the selected cases have no result, after a signal, a lost task or --fail-fast. */
int64_t results_count_unreached(const json_t *results);

#endif
