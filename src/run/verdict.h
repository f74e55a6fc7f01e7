/* verdict.h - from the outcomes of a case's groups to its one entry in the results. */
#ifndef FABDIAG_RUN_VERDICT_H
#define FABDIAG_RUN_VERDICT_H

#include "dispatch.h"

struct verdict_request {
    const struct job *job;
    const struct run_request *run;
    const char *version; /* libfabric's */
    const struct selected_case *selected;
    const json_t *provider;
    const struct dispatch *dispatch; /* with no groups if it never started */
    const json_t *environment;
    const char *disturbance; /* done by hand before it started, or NULL */
    const char *skip_reason; /* unless "", anything but a failure is a skip */
    const json_t *defines;   /* as they may be shown */
};

json_t *verdict_make(const struct verdict_request *request);

/* Marks the groups of a case that a known defect lists, whose failures then get a control. */
void verdict_mark_listed(const struct known_list *known, const json_t *provider,
                         const char *version, const struct selected_case *selected, json_t *groups);

/* The first outcome that says the run cannot go on, VERDICT_INVALID or VERDICT_FATAL; or NULL. */
const json_t *verdict_find_obstacle(const struct dispatch *dispatch);

/* Counts a result under the known defect that it hit or was expected to. `defects` is an array. */
void verdict_tally_defect(const struct known_list *known, const json_t *json, json_t *defects);

#endif
