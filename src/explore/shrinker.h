/* shrinker.h - reduces a plan to the least that fails in the same way. */
#ifndef FABDIAG_EXPLORE_SHRINKER_H
#define FABDIAG_EXPLORE_SHRINKER_H

#include "fabdiag/results/result.h"
#include "runner.h"
#include "script.h"

struct failing_plan {
    uint64_t number; /* of the plan that was drawn */
    struct plan plan;
    struct script script;
    struct phrase symptom;
    struct result result; /* its latest with that symptom; its JSON is owned */
};

struct shrinker {
    struct runner *runner;
    const struct limits *limits;
    const struct triggers *avoided;
    int64_t deadline_ns;   /* for script_text */
    int64_t time_limit_ns; /* for one plan */
    size_t width;          /* how many cases are worth running at once */
};

/* Runs it so many times, and counts those with its symptom. A deadline of 0 is the full length. */
unsigned rerun_failing(struct failing_plan *failing, struct runner *runner, unsigned times,
                       int64_t deadline_ns);

/* `share` is the part of its runs in which it fails. False if the time has run out, or the runner
 * has stopped. */
bool shrinker_shrink(const struct shrinker *shrinker, struct failing_plan *failing, double share);

#endif
