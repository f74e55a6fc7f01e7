/* pairing.h - which provider of one run stands for which of another. */
#ifndef FABDIAG_COMPARE_PAIRING_H
#define FABDIAG_COMPARE_PAIRING_H

#include "fabdiag/util/json.h"

/* An object with an entry for each provider's full name, which has the name that was "requested"
 * and its "cases" by id. The caller owns it. */
json_t *pairing_index(const json_t *results);

/* From the new providers' full names to the old ones'. Of the two indexes it needs only
 * "requested". The caller owns it. */
json_t *pairing_make(json_t *old, json_t *new);

#endif
