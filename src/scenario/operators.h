/* operators.h - the binary operators of expressions. */
#ifndef FABDIAG_SCENARIO_OPERATORS_H
#define FABDIAG_SCENARIO_OPERATORS_H

#include "fabdiag/scenario/expression.h"

enum operator_kind {
    OPERATOR_OR,
    OPERATOR_AND,
    OPERATOR_EQUAL,
    OPERATOR_UNEQUAL,
    OPERATOR_AT_MOST,
    OPERATOR_AT_LEAST,
    OPERATOR_LESS,
    OPERATOR_GREATER,
    OPERATOR_MIN,
    OPERATOR_MAX,
    OPERATOR_ADD,
    OPERATOR_SUBTRACT,
    OPERATOR_MULTIPLY,
    OPERATOR_DIVIDE,
    OPERATOR_REMAINDER,
    OPERATOR_BIT_OR,
    OPERATOR_BIT_AND,
    OPERATOR_SHIFT_LEFT,
    OPERATOR_SHIFT_RIGHT,
};

/* Leaves the result in *left. */
bool operator_apply(enum operator_kind kind, struct value *left, const struct value *right,
                    struct error *error);

/* Whether the left value alone settles an `and` or an `or`. */
bool operator_is_settled(enum operator_kind kind, const struct value *left);

#endif
