/* redaction.h - taking secrets out of results. */
#ifndef FABDIAG_RESULTS_REDACTION_H
#define FABDIAG_RESULTS_REDACTION_H

#include "fabdiag/util/json.h"

/* Of one case: the secret variables that its scenario sets, also where its logs quote them. */
void redact_case(json_t *result);
/* Of stored results, which an earlier release wrote with their secrets. Accepts any JSON. */
void redact_results(json_t *results);

#endif
