/* atomic_value.h - the arithmetic of fi_atomic(3), on one element. */
#ifndef FABDIAG_MODEL_ATOMIC_VALUE_H
#define FABDIAG_MODEL_ATOMIC_VALUE_H

#include "fabdiag/protocol/atomic.h"
#include "fabdiag/util/quantity.h"
#include "fabdiag/util/text.h"

/* False unless the type holds the number exactly. A complex type gets it as its real part.
 * The upper half of uint128 comes and goes as negative numbers, since quantities are signed. */
bool atomic_value_from_number(enum atomic_type type, struct quantity number,
                              struct atomic_value *value);
/* Of a complex value, the real part. */
struct quantity atomic_value_to_number(enum atomic_type type, const struct atomic_value *value);
struct atomic_value atomic_value_load(enum atomic_type type, const void *memory);
struct phrase atomic_value_text(enum atomic_type type, const struct atomic_value *value);
/* What an element's address must be a multiple of. */
size_t atomic_type_alignment(enum atomic_type type);

/* Changes the target as the operation does. False where sound providers may differ: for an operator
 * that means nothing for the type, and for floating point that is rounded, subnormal, not finite or
 * a negative zero. */
bool atomic_apply(const struct atomic_arguments *atomic, struct atomic_value *target);
/* Whether the order of the two can make no difference to the target. */
bool atomics_commute(const struct atomic_arguments *one, const struct atomic_arguments *other);

#endif
