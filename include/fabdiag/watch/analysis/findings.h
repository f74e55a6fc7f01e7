/* findings.h - sentences about ranks. Ranks of which the same is said are folded into one. */
#ifndef FABDIAG_WATCH_ANALYSIS_FINDINGS_H
#define FABDIAG_WATCH_ANALYSIS_FINDINGS_H

#include "fabdiag/watch/analysis/parties.h"

/* In a sentence, these stand for its peers, and for the endings of verbs. */
#define PEER "\x01"
#define VERB_S "\x02" /* "s" for one rank */
#define HAS "\x03"
#define IS "\x04"
#define IT "\x05"

struct remark {
    const char *kind;
    const struct party *subject;
    const struct party *peer; /* or NULL */
    struct phrase predicate;
    const char
        *age_words; /* with "%s" for the age, which for several ranks is the least; or NULL */
    int64_t age_ms;
};

struct findings {
    ARRAY(struct remark) remarks;
};

static inline void findings_add(struct findings *findings, struct remark remark)
{
    ARRAY_PUSH(findings->remarks, remark);
}

/* An array, in the order of the remarks. It empties `findings`. */
json_t *findings_fold(struct findings *findings);

/* One that is about no rank. `tasks` has the host of each, by its number. */
json_t *finding_on_programs(const char *kind, json_t *tasks, const char *predicate);

/* cycles.c */

/* Whom a rank waits for with that operation, or NULL. */
typedef const struct party *wait_finder(const struct claim *claim);

void findings_add_cycles(struct findings *findings, const struct parties *parties,
                         wait_finder *awaited_by);

#endif
