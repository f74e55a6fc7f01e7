/* changes.h - the differences between two results of one case. */
#ifndef FABDIAG_COMPARE_CHANGES_H
#define FABDIAG_COMPARE_CHANGES_H

#include "fabdiag/compare/compare.h"
#include "fabdiag/results/change.h"
#include "fabdiag/results/results.h"

enum judgement {
    JUDGED_NO_WORSE,
    JUDGED_WORSE,
    NOT_JUDGED, /* it may be worse, and the results cannot tell */
};

struct comparison {
    struct compare_request request; /* with each triage replaced by its smoke set, or NULL */
    json_t *changes;
    double old_least_noise;
    double new_least_noise;
    int64_t cases_compared; /* that both runs have, and the new one has not skipped */
    int64_t speeds_compared;
    int64_t speeds_without_noise;
};

/* Appends a change and returns it, borrowed. `result` names its case, and may be NULL. */
json_t *changes_add(struct comparison *self, enum change_kind kind, const json_t *result,
                    enum judgement judgement, const char *old, const char *new);

/* `old` is result_decode(NULL) if that run lacks the case. */
enum judgement changes_judge(const struct compare_request *request, const struct result *old,
                             const struct result *new);
void changes_of_missing_case(struct comparison *self, struct result old);
void changes_of_case(struct comparison *self, struct result old, struct result new);
/* For two maps from names to texts. */
void changes_of_settings(struct comparison *self, const json_t *result, json_t *old, json_t *new);

/* triages.c */

/* `old` may be the results of a plain run. */
void triages_compare(struct comparison *self, const json_t *old, const json_t *new);

/* speeds.c */

/* A few rounds can agree by chance, so each speed is taken to be as noisy as a run's noisier ones.
 */
double speeds_least_noise(const json_t *results);
/* For the measures of one step. */
void speeds_compare(struct comparison *self, const struct result *result, const char *id,
                    const struct measures *old, const struct measures *new);

#endif
