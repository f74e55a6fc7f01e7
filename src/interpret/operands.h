/* operands.h - what a step's fields mean at this point of the case. */
#ifndef FABDIAG_INTERPRET_OPERANDS_H
#define FABDIAG_INTERPRET_OPERANDS_H

#include "branch.h"
#include "fabdiag/model/memory.h"

struct scope operand_scope(struct branch *branch);
/* The step's `within`, or the default; scaled. */
int64_t operand_patience_ns(const struct branch *branch, const struct action *action);

static inline struct attempt operand_attempt(const struct action *action)
{
    return (struct attempt){step_specs[action->step->kind].name, &action->step->position};
}

/* These refuse the scenario where they fail. */

/* The step must be legal in the rank's present state. */
bool operand_check_state(struct branch *branch, const struct action *action, int rank);
/* Of one id in `for`. */
struct batch *operand_batch(struct branch *branch, const struct action *action, size_t index);
/* With the part that `at` and `size` name. */
struct buffer *operand_buffer(struct case_run *run, const struct action *action,
                              struct memory_range *range);
struct region *operand_region(struct case_run *run, const struct action *action);

#endif
