/* explanation.h - a case's result as labelled lines for people, alike in the report and the view.
 */
#ifndef FABDIAG_RESULTS_EXPLANATION_H
#define FABDIAG_RESULTS_EXPLANATION_H

#include "fabdiag/results/result.h"
#include "fabdiag/util/text.h"

struct explanation_sink {
    /* A line that continues a list has the label "". No text is empty. */
    void (*take)(void *context, const char *label, const char *text);
    void *context;
    size_t most_frames; /* of a backtrace */
};

void explain_failure(const struct result *result, struct explanation_sink sink);
/* A step's measures: "p50 5.1 us, p99 9 us"; "" if none is of a kind that people would read. */
struct phrase explain_measures(const json_t *json);
/* "disturbed by hand: held, rank 1 killed", or "". */
struct phrase explain_disturbance(const struct result *result);

#endif
