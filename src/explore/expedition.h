/* expedition.h - the state of an `explore` run. explore.c conducts it, search.c draws and runs the
 * scenarios, leads.c looks into their failures, and findings.c writes what has been found. */
#ifndef FABDIAG_EXPLORE_EXPEDITION_H
#define FABDIAG_EXPLORE_EXPEDITION_H

#include "generator.h"
#include "shrinker.h"

enum lead_kind {
    LEAD_FINDING,
    LEAD_UNSUPPORTED, /* a skip */
    LEAD_SLOW,        /* it missed only the short deadline */
};

/* A symptom that has been looked into. */
struct lead {
    enum lead_kind kind;
    struct phrase symptom;
    struct triggers triggers; /* the first is that of the shrunk plan */
    uint64_t seen;
    json_t *entry; /* for the report */
};

struct tally {
    uint64_t drawn;
    uint64_t passed_over;
    uint64_t passed;
    uint64_t failed;
    uint64_t skipped;
    uint64_t late_once; /* of the failed: they missed a short deadline, and never again */
};

struct expedition {
    const struct explore_request *request;
    struct lab lab;
    struct limits limits;
    struct triggers known;
    json_t *known_ids;
    struct shrinker shrinker;
    ARRAY(struct lead) leads;
    json_t *fruitless; /* by symptom, the inquests that brought no steady new finding */
    struct tally tally;
    int64_t search_ns;
    int64_t shrink_ns;
    bool is_exhausted; /* every plan would run into something that has been found */
};

static inline const json_t *expedition_provider(const struct expedition *self)
{
    return json_array_get(self->request->run.providers, 0);
}

/* search.c */
void search_run(struct expedition *self);

/* leads.c */
void leads_follow(struct expedition *self, struct suspect *suspect);
/* Whether a plan with these traits would most likely be a waste of time. */
bool leads_rule_out(const struct expedition *self, uint64_t traits);

/* findings.c */

struct evidence {
    size_t drawn_steps;
    unsigned runs;
    unsigned failures;
    bool is_least;     /* shrinking has come to its end */
    bool is_confirmed; /* at full length */
};

/* Writes the scenario, and returns its entry for the report. */
json_t *findings_write(struct expedition *self, const struct suspect *suspect,
                       struct evidence evidence);
/* `stopped` may be NULL. */
json_t *findings_report(const struct expedition *self, const char *stopped);

#endif
