/* placement.h - which tasks host the processes of a case.
 * A case runs on as many disjoint groups as it takes to cover every task. A task hosts several
 * processes of a group where there are too few tasks. */
#ifndef FABDIAG_RUN_PLACEMENT_H
#define FABDIAG_RUN_PLACEMENT_H

#include "fabdiag/scenario/setup.h"

struct placement_request {
    char *const *hosts; /* by task */
    uint32_t task_count;
    uint32_t slots_per_task; /* for a local start with -n; 0 for what the scenario needs */
    uint32_t ranks;          /* or RANKS_ALL */
    uint32_t ranks_per_process;
    bool within_node;
    const json_t *avoided_hosts; /* some but not all of them, or NULL */
};

/* An array of groups. Each has "ranks", and "tasks" with the task of each of its processes. */
json_t *placement_make(const struct placement_request *request);

#endif
