/* script.h - a plan with its expectations, and its text in the scenario language. */
#ifndef FABDIAG_EXPLORE_SCRIPT_H
#define FABDIAG_EXPLORE_SCRIPT_H

#include "plan.h"

/* The value of `expect` is a set of these. */
enum outcome {
    OUTCOME_OK = 1 << 0,
    OUTCOME_TRUNCATED = 1 << 1,
    OUTCOME_CANCELLED = 1 << 2,
    OUTCOME_NO_MESSAGE = 1 << 3,
    OUTCOME_ERROR = 1 << 4,
    OUTCOME_WITHDRAWN = 1 << 5,
    OUTCOME_PENDING = 1 << 6,
};

enum {
    /* A step brings at most one more line, and the end at most one for each step and rank. */
    MOST_LINES = 3 * MOST_PLAN_STEPS + 2 * MOST_PLAN_RANKS
};

struct script {
    uint32_t ranks;
    struct traits traits;
    size_t count;
    /* The lines after these only do what the end of any case does. They are there to give that a
     * short deadline. */
    size_t needed;
    struct plan_step lines[MOST_LINES];
};

/* The scenario, which the caller frees. With a `deadline_ns`, that stands in for each default
 * deadline. */
char *script_text(const struct script *script, int64_t deadline_ns);
/* How many steps it has without that. */
size_t script_length(const struct script *script);

#endif
