/* inquest.h - from the states of all ranks to the report of who waits for whom. */
#ifndef FABDIAG_WATCH_ANALYSIS_INQUEST_H
#define FABDIAG_WATCH_ANALYSIS_INQUEST_H

#include "fabdiag/util/json.h"

struct inquest_terms {
    const char *reason; /* "stall", "crash", "signal" or "end" */
    int64_t stalled_ns;
    int64_t stall_ns; /* that the user has asked for */
    uint32_t task_count;
};

/* See fabdiag-watch(1). A stall in which nobody waits has no findings. */
json_t *inquest_hold(const json_t *roster, struct inquest_terms terms);

#endif
