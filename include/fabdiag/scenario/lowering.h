/* lowering.h - from a step that posts to its command, for the interpreter and the C export alike.
 */
#ifndef FABDIAG_SCENARIO_LOWERING_H
#define FABDIAG_SCENARIO_LOWERING_H

#include "fabdiag/scenario/steps.h"

enum operation_kind lower_operation_kind(const struct action *action);
/* All that the step itself says. What it names (a buffer, a region, a peek to claim) and what the
 * model chooses (numbers and payloads) are left to the caller. */
struct post_command lower_post(const struct action *action, uint64_t tag_mask);

#endif
