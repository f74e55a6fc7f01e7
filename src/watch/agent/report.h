/* report.h - the JSON on both sides of the analysis: the agents' states in, the report out. */
#ifndef FABDIAG_WATCH_AGENT_REPORT_H
#define FABDIAG_WATCH_AGENT_REPORT_H

#include "fabdiag/util/json.h"
#include "fabdiag/watch/analysis/stall.h"

struct watch_report {
    json_t *document; /* see fabdiag-watch(1); the caller owns it */
    bool has_findings;
    bool is_complete;        /* every task could be seen */
    bool may_be_progressing; /* in a way that cannot be seen */
    bool has_lost_node;      /* and all that cannot be seen is on such nodes */
    bool is_cut_off;         /* it is the hub's own node that is lost */
};

struct watch_report watch_report_make(const json_t *table, uint32_t task_count,
                                      struct stall_terms terms);

#endif
