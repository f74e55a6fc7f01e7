/* stall.h - from the states of all ranks to findings of who waits for whom. */
#ifndef FABDIAG_WATCH_ANALYSIS_STALL_H
#define FABDIAG_WATCH_ANALYSIS_STALL_H

#include "fabdiag/watch/analysis/findings.h"
#include "fabdiag/watch/analysis/job.h"

enum report_reason {
    REASON_NONE,
    REASON_STALL,
    REASON_PARTIAL_STALL, /* some ranks make no progress, while others do */
    REASON_CRASH,
    REASON_SIGNAL,
    REASON_END,
};

struct stall_terms {
    enum report_reason reason;
    int64_t stalled_ns;    /* since the last progress */
    int64_t stall_ns;      /* the user's --stall */
    const char *lone_host; /* the node that reports, if it hears no other; or NULL */
};

/* Sorts the job's ranks and fills in their derived fields, so it takes a job only once. A stall in
 * which nobody waits has no findings, nor has a partial one that may end by itself. */
struct watch_findings stall_analyse(struct watched_job *job, struct stall_terms terms);

#endif
