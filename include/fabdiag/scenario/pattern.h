/* pattern.h - who streams to whom in a `pattern` step. */
#ifndef FABDIAG_SCENARIO_PATTERN_H
#define FABDIAG_SCENARIO_PATTERN_H

#include "fabdiag/scenario/steps.h"

struct route {
    int from;
    int to;
};

struct route_list {
    ARRAY(struct route) all;
};

/* Adds to the list, which the caller frees. */
void pattern_routes(const struct action *action, uint32_t ranks, struct route_list *list);

#endif
