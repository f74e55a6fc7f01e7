/* compare.h - what has changed between two documents of results, and whether any of it is worse. */
#ifndef FABDIAG_COMPARE_COMPARE_H
#define FABDIAG_COMPARE_COMPARE_H

#include "fabdiag/util/json.h"

/* What the new run has left out on purpose. */
struct omissions {
    bool of_cases;
    bool of_providers;
};

struct compare_request {
    const json_t *old; /* a run's results or a triage's report, like the next */
    const json_t *new;
    const char *old_name;
    const char *new_name;
    double tolerance;     /* the slowdown, as a fraction, that is allowed on top of the noise */
    bool old_is_baseline; /* so a failure that it has not seen is worse */
    struct omissions omissions;
};

/* The report; see fabdiag-compare(1). */
json_t *compare_results(struct compare_request whole);

struct baseline;

/* Takes over the results. `name` must outlive it. */
struct baseline *baseline_create(json_t *results, const char *name, struct omissions omissions);
void baseline_free(struct baseline *baseline); /* accepts NULL */
/* Adds to a result its verdict in the "baseline", and whether it is "excused".
 * `providers` are the run's, each with "provider" and "requested". */
void baseline_mark(struct baseline *baseline, const json_t *providers, json_t *result);
json_t *baseline_compare(const struct baseline *baseline, const json_t *results, double tolerance);

#endif
