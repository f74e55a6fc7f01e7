/* repetition.h - one result for a case that has run several times. */
#ifndef FABDIAG_RUN_REPETITION_H
#define FABDIAG_RUN_REPETITION_H

#include "fabdiag/results/result.h"

/* Whether another round could tell anything after one with this result. */
bool repetition_is_worth_another(const struct result *result, bool fails_fast);

/* From the results of its rounds, of which there is at least one. The caller owns it. */
json_t *repetition_merge(const json_t *rounds);

#endif
