/* statements.h - sentences about single ranks. Equal ones are folded into one finding. */
#ifndef FABDIAG_WATCH_ANALYSIS_STATEMENTS_H
#define FABDIAG_WATCH_ANALYSIS_STATEMENTS_H

#include "fabdiag/watch/analysis/findings.h"
#include "matching.h"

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
};

struct statements {
    ARRAY(struct statement) all;
};

static inline void statements_add(struct statements *statements, struct statement statement)
{
    ARRAY_PUSH(statements->all, statement);
}

/* The findings are in the order of their first statements. */
struct watch_findings statements_fold(const struct statements *statements);

/* cycles.c */

/* Whom a rank waits for with that operation, or NULL. */
typedef const struct watched_rank *wait_finder(const struct pending_operation *operation);

void statements_add_cycles(struct statements *statements, const struct watched_job *job,
                           wait_finder *awaited_by);

#endif
