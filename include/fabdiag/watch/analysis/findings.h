/* findings.h - what the analysis of a watched job returns. fabdiag-watch(1) explains each kind. */
#ifndef FABDIAG_WATCH_ANALYSIS_FINDINGS_H
#define FABDIAG_WATCH_ANALYSIS_FINDINGS_H

#include "fabdiag/util/memory.h"

#include <stdbool.h>

// clang-format off
#define WATCH_FINDING_KINDS(KIND) \
    KIND(FINDING_WAITING, "waiting") KIND(FINDING_UNMATCHED, "unmatched") \
    KIND(FINDING_MISMATCH, "mismatch") \
    KIND(FINDING_CYCLE, "cycle") KIND(FINDING_FABRIC, "fabric") KIND(FINDING_QUIET, "quiet") \
    KIND(FINDING_STUCK, "stuck") KIND(FINDING_DIED, "died") KIND(FINDING_STOPPED, "stopped") \
    KIND(FINDING_ENDED, "ended") KIND(FINDING_LOST, "lost") KIND(FINDING_UNKNOWN, "unknown")
#define WATCH_FINDING_AS_ENUMERATOR(kind, name) kind,

enum watch_finding_kind { WATCH_FINDING_KINDS(WATCH_FINDING_AS_ENUMERATOR) };
// clang-format on

struct number_set {
    ARRAY(int) all; /* ascending */
};

struct watch_finding {
    enum watch_finding_kind kind;
    struct number_set subjects; /* the ranks that it is about */
    struct number_set ranks;    /* those and their peers */
    struct number_set tasks;    /* in place of both, for programs that were never seen */
    char *message;
};

struct watch_findings {
    ARRAY(struct watch_finding) all;
    /* One sentence, whose subjects are the suspects. Its message is NULL if nothing is wrong. */
    struct watch_finding summary;
    bool may_be_progressing; /* in a way that cannot be seen */
    bool has_lost_node;      /* and every rank that cannot be seen is on such a node */
    bool is_cut_off;         /* the lost node is the one that reports */
};

void watch_finding_free(struct watch_finding *finding);
void watch_findings_free(struct watch_findings *findings);

#endif
