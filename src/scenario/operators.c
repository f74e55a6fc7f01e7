#include "operators.h"

#include "fabdiag/util/text.h"

#include <inttypes.h>
#include <math.h>
#include <strings.h>

struct value value_integer(wide_integer integer)
{
    return (struct value){.kind = VALUE_QUANTITY, .quantity.integer = integer};
}

struct value value_unknown(const char *variable)
{
    struct value value = {.kind = VALUE_UNKNOWN};
    TEXT_SET(value.word, variable);
    return value;
}

struct phrase value_text(const struct value *value)
{
    const struct quantity *quantity = &value->quantity;
    if (value->kind != VALUE_QUANTITY)
        return phrase("%s", value->kind == VALUE_WORD ? value->word : "unknown");
    if (quantity->kind == QUANTITY_REAL)
        return phrase("%g", quantity->real);
    if (quantity->kind == QUANTITY_TIME)
        return text_duration((int64_t)quantity->integer);
    return quantity->integer < 0 ? phrase("%" PRId64, (int64_t)quantity->integer)
                                 : phrase("%" PRIu64, (uint64_t)quantity->integer);
}

bool operator_is_settled(enum operator_kind kind, const struct value *left)
{
    return kind <= OPERATOR_AND && left->kind == VALUE_QUANTITY &&
           (quantity_as_real(&left->quantity) != 0) == (kind == OPERATOR_OR);
}

static int order_of(const struct quantity *a, const struct quantity *b)
{
    if (a->kind != QUANTITY_REAL && b->kind != QUANTITY_REAL)
        return (a->integer > b->integer) - (a->integer < b->integer);
    return (quantity_as_real(a) > quantity_as_real(b)) -
           (quantity_as_real(a) < quantity_as_real(b));
}

static void compare(enum operator_kind kind, struct value *left, const struct value *right)
{
    int order = order_of(&left->quantity, &right->quantity);
    const bool truths[] = {
        [OPERATOR_EQUAL] = order == 0,   [OPERATOR_UNEQUAL] = order != 0,
        [OPERATOR_AT_MOST] = order <= 0, [OPERATOR_AT_LEAST] = order >= 0,
        [OPERATOR_LESS] = (order < 0),   [OPERATOR_GREATER] = (order > 0),
    };
    if (kind < OPERATOR_MIN)
        *left = value_integer(truths[kind]);
    else if ((order > 0) == (kind == OPERATOR_MIN))
        *left = *right;
}

/* False if it overflows even a wide integer. */
static bool calculate_integer(enum operator_kind kind, wide_integer *a, wide_integer b)
{
    if (kind == OPERATOR_SHIFT_LEFT || kind == OPERATOR_SHIFT_RIGHT) {
        if (b < 0 || b > 64)
            return false;
        b = (wide_integer)1 << b;
    }
    switch (kind) {
    case OPERATOR_ADD:
        *a += b;
        return true;
    case OPERATOR_SUBTRACT:
        *a -= b;
        return true;
    case OPERATOR_REMAINDER:
        *a %= b;
        return true;
    case OPERATOR_BIT_OR:
        *a |= b;
        return true;
    case OPERATOR_BIT_AND:
        *a &= b;
        return true;
    case OPERATOR_DIVIDE:
    case OPERATOR_SHIFT_RIGHT:
        *a /= b;
        return true;
    default:
        if (fabs((double)*a * (double)b) > 1e30)
            return false;
        *a *= b;
        return true;
    }
}

static double calculate_real(enum operator_kind kind, double a, double b)
{
    switch (kind) {
    case OPERATOR_ADD:
        return a + b;
    case OPERATOR_SUBTRACT:
        return a - b;
    case OPERATOR_MULTIPLY:
        return a * b;
    default:
        return a / b;
    }
}

static bool calculate(enum operator_kind kind, struct quantity *a, const struct quantity *b,
                      bool gives_time, struct error *error)
{
    if ((kind == OPERATOR_DIVIDE || kind == OPERATOR_REMAINDER) && quantity_as_real(b) == 0)
        return error_set(error, "division by zero");
    bool fits = true;
    if (a->kind != QUANTITY_REAL && b->kind != QUANTITY_REAL) {
        fits = calculate_integer(kind, &a->integer, b->integer);
        a->kind = QUANTITY_INTEGER;
    } else if (kind > OPERATOR_DIVIDE) {
        return error_set(error, "%%, &, | and shifts need whole numbers");
    } else {
        double real = calculate_real(kind, quantity_as_real(a), quantity_as_real(b));
        fits = fabs(real) < 1e20;
        *a = (struct quantity){QUANTITY_REAL, gives_time && fits ? (wide_integer)real : 0, real};
    }
    if (gives_time)
        a->kind = QUANTITY_TIME;
    /* One past the top is let through, for the sake of (1 << 64) - 1. */
    wide_integer highest = gives_time ? INT64_MAX : (wide_integer)UINT64_MAX + 1;
    return (fits && a->integer >= INT64_MIN && a->integer <= highest) ||
           error_set(error, "the result does not fit in 64 bits");
}

static bool apply_to_quantities(enum operator_kind kind, struct value *left,
                                const struct value *right, struct error *error)
{
    bool left_is_time = left->quantity.kind == QUANTITY_TIME;
    bool right_is_time = right->quantity.kind == QUANTITY_TIME;
    bool scales = (kind == OPERATOR_MULTIPLY && left_is_time != right_is_time) ||
                  (kind == OPERATOR_DIVIDE && left_is_time && !right_is_time);
    if ((left_is_time != right_is_time && !scales) ||
        (left_is_time && right_is_time && kind == OPERATOR_MULTIPLY))
        return error_set(error,
                         "cannot combine %s with %s; results such as p50_us are plain numbers",
                         value_text(left).text, value_text(right).text);
    if (kind > OPERATOR_MAX)
        return calculate(kind, &left->quantity, &right->quantity,
                         scales || (left_is_time && kind != OPERATOR_DIVIDE), error);
    compare(kind, left, right);
    return true;
}

bool operator_apply(enum operator_kind kind, struct value *left, const struct value *right,
                    struct error *error)
{
    bool tests_equality = kind == OPERATOR_EQUAL || kind == OPERATOR_UNEQUAL;
    bool has_word = left->kind == VALUE_WORD || right->kind == VALUE_WORD;
    if (has_word && !tests_equality)
        return error_set(error, "'%s' is not a number (a variable starts with '$')",
                         left->kind == VALUE_WORD ? left->word : right->word);
    if (operator_is_settled(kind, left) || operator_is_settled(kind, right))
        *left = value_integer(kind == OPERATOR_OR);
    else if (left->kind == VALUE_UNKNOWN || right->kind == VALUE_UNKNOWN)
        *left = left->kind == VALUE_UNKNOWN ? *left : *right;
    else if (kind <= OPERATOR_AND)
        *left = value_integer(kind == OPERATOR_AND);
    else if (has_word)
        *left = value_integer((left->kind == right->kind && !strcasecmp(left->word, right->word)) ==
                              (kind == OPERATOR_EQUAL));
    else
        return apply_to_quantities(kind, left, right, error);
    return true;
}
