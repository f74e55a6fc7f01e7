/* exercise.h - the scenario that a pair runs, and what its result says of the link. */
#ifndef FABDIAG_LINKS_EXERCISE_H
#define FABDIAG_LINKS_EXERCISE_H

#include "rail.h"

/* Has one scenario with one case, for two ranks. */
struct scenario_file *exercise_create(const struct params *params);
/* From a case's result, or from one of its groups. Releases what the reading had. */
void exercise_read(const json_t *result, struct reading *reading);

#endif
