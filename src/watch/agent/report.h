/* report.h - the JSON on both sides of the analysis: the agents' states in, the report out. */
#ifndef FABDIAG_WATCH_AGENT_REPORT_H
#define FABDIAG_WATCH_AGENT_REPORT_H

#include "fabdiag/util/json.h"
#include "fabdiag/watch/analysis/stall.h"

struct watch_report {
    json_t *document; /* see fabdiag-watch(1); the caller owns it */
    bool has_findings;
    bool is_complete; /* every task could be seen */
};

struct watch_report watch_report_make(const json_t *table, uint32_t task_count,
                                      struct stall_terms terms);

#endif
