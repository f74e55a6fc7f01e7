/* expedition.h - the state of an `explore` run. explore.c sets it up, search.c draws and runs the
 * scenarios, leads.c looks into their failures, and findings.c writes what has been found. */
#ifndef FABDIAG_EXPLORE_EXPEDITION_H
#define FABDIAG_EXPLORE_EXPEDITION_H

#include "generator.h"
#include "shrinker.h"

/* A symptom that has been looked into. */
struct lead {
    struct phrase symptom;
    struct triggers triggers; /* the first is that of the shrunk plan */
    size_t entry;             /* its index in the report */
};

struct expedition {
    const struct explore_request *request;
    struct explore_report *report;
    struct lab lab;
    struct limits limits;
    unsigned focus; /* that of the request, less what the provider lacks */
    struct triggers known;
    struct shrinker shrinker;
    ARRAY(struct lead) leads;
    json_t *fruitless; /* by symptom, how often shrinking brought no steady new finding */
};

/* search.c */
void search_run(struct expedition *self);

/* leads.c */
void leads_follow(struct expedition *self, struct suspect *suspect);
/* Whether a plan with these traits would most likely be a waste of time. */
bool leads_rule_out(const struct expedition *self, struct traits traits);

/* findings.c */

/* Writes the scenario, and completes the entry. */
void findings_write(struct expedition *self, const struct suspect *suspect,
                    struct explore_entry *entry);

#endif
