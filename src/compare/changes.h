/* changes.h - the differences between two results of one case. */
#ifndef FABDIAG_COMPARE_CHANGES_H
#define FABDIAG_COMPARE_CHANGES_H

#include "fabdiag/compare/compare.h"

struct comparison {
    struct compare_request request;
    json_t *changes;
    double old_least_noise;
    double new_least_noise;
    int64_t cases_compared; /* that either run has not skipped */
    int64_t speeds_compared;
    int64_t speeds_without_noise;
};

/* Appends a change and returns it, borrowed. `result` names its case, and may be NULL. */
json_t *changes_add(struct comparison *self, const char *kind, const json_t *result,
                    bool is_regression, const char *old, const char *new);

/* `old` may be NULL. */
bool changes_is_regression(const json_t *old, const json_t *new, bool old_is_baseline);
void changes_of_case(struct comparison *self, const json_t *old, const json_t *new);
/* For two maps from names to texts. */
void changes_of_settings(struct comparison *self, const json_t *result, json_t *old, json_t *new);

/* speeds.c */

/* A few rounds can agree by chance, so each speed is taken to be as noisy as a run's noisier ones.
 */
double speeds_least_noise(const json_t *results);
/* For the measures of one step. */
void speeds_compare(struct comparison *self, const json_t *result, const char *id,
                    const json_t *old, const json_t *new);

#endif
