/* pair_scenario.h - the scenario that a pair runs, and what its result says of the link. */
#ifndef FABDIAG_LINKS_PAIR_SCENARIO_H
#define FABDIAG_LINKS_PAIR_SCENARIO_H

#include "fabdiag/params/params.h"
#include "fabdiag/scenario/scenario.h"
#include "rail.h"

/* Has one scenario with one case, for two ranks. */
struct scenario_file *pair_scenario_create(const struct params *params);
/* From a case's result, or from one of its groups. Releases what the reading had. */
void pair_scenario_read(const json_t *json, struct link_reading *reading);

#endif
