/* triage.h - the stages of a triage, and the conclusion from them; see fabdiag-triage(1). */
#ifndef FABDIAG_RESULTS_TRIAGE_H
#define FABDIAG_RESULTS_TRIAGE_H

#include "fabdiag/results/checks.h"
#include "fabdiag/results/links.h"

/* NULL for a stage that has not run. */
struct triage {
    struct doctor_report *doctor;
    struct links_report *links;
    json_t *smoke;         /* see results_decode */
    const char *stopped;   /* why a stage could not run or finish; or NULL */
    const char *lost_host; /* or NULL */
};

enum triage_verdict {
    TRIAGE_SETTING,
    TRIAGE_NODES,
    TRIAGE_FABRIC,
    TRIAGE_PROVIDER,
    TRIAGE_UNFINISHED,
    TRIAGE_HEALTHY,
};

struct conclusion {
    enum triage_verdict verdict;
    char *text;
    char *advice;
    struct suspect_list suspects;
    json_t *excluded; /* the hosts */
    char *exclude;    /* the same, as Slurm writes them */
};

json_t *triage_encode(const struct triage *triage, const struct conclusion *conclusion);
void conclusion_clear(struct conclusion *conclusion);

#endif
