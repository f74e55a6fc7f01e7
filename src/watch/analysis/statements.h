/* statements.h - sentences about single ranks. Equal ones are folded into one finding. */
#ifndef FABDIAG_WATCH_ANALYSIS_STATEMENTS_H
#define FABDIAG_WATCH_ANALYSIS_STATEMENTS_H

#include "calls.h"
#include "fabdiag/watch/analysis/findings.h"

/* In a sentence, these stand for its peers, and for the endings of verbs. */
#define PEER "\x01"
#define VERB_S "\x02" /* "s" for one rank */
#define HAS "\x03"
#define IS "\x04"
#define IT "\x05"

struct statement {
    enum watch_finding_kind kind;
    const struct watched_rank *subject;
    const struct watched_rank *peer; /* or NULL */
    struct phrase predicate;
    const char *age_words;                /* with "%s" for the age; or NULL */
    int64_t age_ms;                       /* of several ranks, the least is shown */
    const struct unseen_program *program; /* in place of the subject */
    bool is_doing; /* the predicate is rank_doing's, which has the program's own text */
};

struct statements {
    ARRAY(struct statement) all;
};

static inline void statements_add(struct statements *statements, struct statement statement)
{
    ARRAY_PUSH(statements->all, statement);
}

/* Adds the findings in the order of their first statements. */
void statements_fold(const struct statements *statements, struct watch_findings *findings);

/* cycles.c */

/* Among the blocked ranks. */
void statements_add_cycles(struct statements *statements, const struct watched_job *job);

/* visibility.c */

extern const char settings_for_libfabric[];

/* Of all that cannot be seen, and how it could be. Returns whether that may hide progress. */
bool statements_add_blind_spots(struct statements *statements, const struct watched_job *job);

struct lost_nodes {
    bool has_any; /* and every rank that cannot be seen is on one */
    bool is_cut_off;
};

/* Of ranks whose agents do not answer. `lone_host` is that of struct stall_terms. Only in a stall
 * has their silence lasted long enough to tell of their nodes. */
struct lost_nodes statements_add_silence(struct statements *statements,
                                         const struct watched_job *job, const char *lone_host,
                                         bool is_stall);

#endif
