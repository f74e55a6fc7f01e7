/* search.h - the state of an `explore` run. explore.c sets it up, search.c draws and runs the
 * scenarios, candidates.c looks into their failures, and findings.c writes what has been found. */
#ifndef FABDIAG_EXPLORE_SEARCH_H
#define FABDIAG_EXPLORE_SEARCH_H

#include "generator.h"
#include "shrinker.h"

/* A symptom that has been looked into. */
struct candidate {
    struct phrase symptom;
    struct triggers triggers; /* the first is that of the shrunk plan */
    size_t entry;             /* its index in the report */
};

struct search {
    const struct explore_request *request;
    struct explore_report *report;
    struct runner runner;
    struct limits limits;
    unsigned focus; /* that of the request, less what the provider lacks */
    struct triggers known;
    struct shrinker shrinker;
    ARRAY(struct candidate) candidates;
    json_t *unproductive; /* by symptom, how often shrinking brought no steady new finding */
};

/* search.c */
void search_run(struct search *self);

/* candidates.c */
void candidates_examine(struct search *self, struct failing_plan *failing);
/* Whether a plan with these traits would most likely be a waste of time. */
bool candidates_rule_out(const struct search *self, struct traits traits);

/* findings.c */

/* Writes the scenario, and completes the entry. */
void findings_write(struct search *self, const struct failing_plan *failing,
                    struct explore_entry *entry);

#endif
