#include "fabdiag/model/atomic_value.h"

#include <float.h>
#include <math.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "a narrow element is the start of a wide one");

__extension__ typedef unsigned __int128 wide_bits;

enum {
    /* x86 keeps 80 bits, and leaves the rest of the element as it finds it. */
    LONG_DOUBLE_BYTES = LDBL_MANT_DIG == 64 ? 10 : sizeof(long double),
};

/* With no parts, an integer. With no exponent bits, the machine's long double. */
static const struct format {
    bool is_signed;
    int parts;
    int exponent_bits;
} formats[ATOMIC_TYPE_COUNT] = {
    [ATOMIC_INT8] = {.is_signed = true},
    [ATOMIC_INT16] = {.is_signed = true},
    [ATOMIC_INT32] = {.is_signed = true},
    [ATOMIC_INT64] = {.is_signed = true},
    [ATOMIC_INT128] = {.is_signed = true},
    [ATOMIC_FLOAT] = {true, 1, 8},
    [ATOMIC_DOUBLE] = {true, 1, 11},
    [ATOMIC_LONG_DOUBLE] = {true, 1, 0},
    [ATOMIC_FLOAT_COMPLEX] = {true, 2, 8},
    [ATOMIC_DOUBLE_COMPLEX] = {true, 2, 11},
    [ATOMIC_LONG_DOUBLE_COMPLEX] = {true, 2, 0},
    [ATOMIC_FLOAT16] = {true, 1, 5},
    [ATOMIC_BFLOAT16] = {true, 1, 8},
    [ATOMIC_FLOAT8_E4M3] = {true, 1, 4},
    [ATOMIC_FLOAT8_E5M2] = {true, 1, 5},
};

struct floating {
    long double real;
    long double imaginary;
};

size_t atomic_type_alignment(enum atomic_type type)
{
    return atomic_type_size(type) / (formats[type].parts == 2 ? 2 : 1);
}

struct atomic_value atomic_value_load(enum atomic_type type, const void *memory)
{
    struct atomic_value value = {{0}};
    size_t part = atomic_type_alignment(type);
    bool is_padded = formats[type].parts && !formats[type].exponent_bits;
    for (size_t at = 0; at < atomic_type_size(type); at += part)
        memcpy(value.bytes + at, (const char *)memory + at, is_padded ? LONG_DOUBLE_BYTES : part);
    return value;
}

/* Extends the sign of a signed type. */
static wide_bits read_integer(enum atomic_type type, const struct atomic_value *value)
{
    size_t size = atomic_type_size(type);
    wide_bits bits = formats[type].is_signed && value->bytes[size - 1] >> 7 ? ~(wide_bits)0 : 0;
    memcpy(&bits, value->bytes, size);
    return bits;
}

/* NaN stands for all that has the lowest or highest exponent, zeros aside. */
static long double read_part(enum atomic_type type, const uint8_t *bytes)
{
    int exponent_bits = formats[type].exponent_bits;
    long double number = 0;
    if (!exponent_bits) {
        memcpy(&number, bytes, LONG_DOUBLE_BYTES);
        return number;
    }
    uint64_t bits = 0;
    memcpy(&bits, bytes, atomic_type_alignment(type));
    int fraction_bits = 8 * (int)atomic_type_alignment(type) - 1 - exponent_bits;
    int highest = (1 << exponent_bits) - 1;
    int exponent = (int)(bits >> fraction_bits) & highest;
    uint64_t one = UINT64_C(1) << fraction_bits;
    if (exponent == highest || (!exponent && bits % one))
        return NAN;
    number = exponent ? ldexpl(one + bits % one, exponent - highest / 2 - fraction_bits) : 0;
    return bits >> (fraction_bits + exponent_bits) ? -number : number;
}

static bool is_ordinary(long double number)
{
    return isnormal(number) || (number == 0 && !signbit(number));
}

/* False unless the part holds the number exactly. */
static bool write_part(enum atomic_type type, long double number, uint8_t *bytes)
{
    int exponent_bits = formats[type].exponent_bits;
    if (!is_ordinary(number))
        return false;
    if (!exponent_bits) {
        memcpy(bytes, &number, LONG_DOUBLE_BYTES);
        return true;
    }
    int fraction_bits = 8 * (int)atomic_type_alignment(type) - 1 - exponent_bits;
    int exponent = 0;
    uint64_t one = UINT64_C(1) << fraction_bits;
    uint64_t fraction = (uint64_t)ldexpl(frexpl(fabsl(number), &exponent), fraction_bits + 1) % one;
    uint64_t biased = (uint64_t)(exponent + (1 << (exponent_bits - 1)) - 2);
    uint64_t bits = ((uint64_t)(number < 0) << exponent_bits | biased) << fraction_bits | fraction;
    memcpy(bytes, number == 0 ? &(uint64_t){0} : &bits, atomic_type_alignment(type));
    return read_part(type, bytes) == number;
}

static struct floating read_floating(enum atomic_type type, const struct atomic_value *value)
{
    return (struct floating){
        read_part(type, value->bytes),
        formats[type].parts == 2 ? read_part(type, value->bytes + atomic_type_alignment(type)) : 0};
}

static bool write_floating(enum atomic_type type, struct floating number,
                           struct atomic_value *value)
{
    return write_part(type, number.real, value->bytes) &&
           (formats[type].parts == 1 ||
            write_part(type, number.imaginary, value->bytes + atomic_type_alignment(type)));
}

bool atomic_value_from_number(enum atomic_type type, struct quantity number,
                              struct atomic_value *value)
{
    *value = (struct atomic_value){{0}};
    bool is_whole = number.kind == QUANTITY_INTEGER;
    if (formats[type].parts)
        return write_floating(
            type, (struct floating){is_whole ? (long double)number.integer : number.real, 0},
            value);
    memcpy(value->bytes, &number.integer, atomic_type_size(type));
    return is_whole && (number.integer >= 0 || formats[type].is_signed || type == ATOMIC_UINT128) &&
           read_integer(type, value) == (wide_bits)number.integer;
}

struct quantity atomic_value_to_number(enum atomic_type type, const struct atomic_value *value)
{
    if (formats[type].parts)
        return (struct quantity){QUANTITY_REAL, .real = (double)read_part(type, value->bytes)};
    return (struct quantity){QUANTITY_INTEGER, .integer = (wide_integer)read_integer(type, value)};
}

struct phrase atomic_value_text(enum atomic_type type, const struct atomic_value *value)
{
    if (formats[type].parts) {
        struct floating number = read_floating(type, value);
        if (isfinite(number.real) && isfinite(number.imaginary))
            return phrase(number.imaginary != 0 ? "%.20Lg%+.20Lgi" : "%.20Lg", number.real,
                          number.imaginary);
    } else {
        wide_bits bits = read_integer(type, value);
        if (formats[type].is_signed && bits == (wide_bits)(int64_t)bits)
            return phrase("%lld", (long long)bits);
        if (bits == (uint64_t)bits)
            return phrase("%llu", (unsigned long long)bits);
    }
    struct phrase text = {"0x"};
    for (size_t i = atomic_type_size(type); i-- > 0;)
        text_append(text.text, sizeof text.text, "%02x", value->bytes[i]);
    return text;
}

/* What the operators that select or test need to know, alike for every type. */
struct relations {
    int operand_to_target; /* negative, 0 or positive */
    int compare_to_target;
    bool operand_is_true;
    bool target_is_true;
};

enum effect {
    KEEPS_TARGET,
    TAKES_OPERAND,
    BECOMES_FALSE,
    BECOMES_TRUE,
    COMPUTES,
};

static enum effect effect_of(enum atomic_op op, struct relations is)
{
    switch (op) {
    case ATOMIC_READ:
        return KEEPS_TARGET;
    case ATOMIC_WRITE:
        return TAKES_OPERAND;
    case ATOMIC_MIN:
        return is.operand_to_target < 0 ? TAKES_OPERAND : KEEPS_TARGET;
    case ATOMIC_MAX:
        return is.operand_to_target > 0 ? TAKES_OPERAND : KEEPS_TARGET;
    case ATOMIC_CSWAP:
        return is.compare_to_target == 0 ? TAKES_OPERAND : KEEPS_TARGET;
    case ATOMIC_CSWAP_NE:
        return is.compare_to_target != 0 ? TAKES_OPERAND : KEEPS_TARGET;
    case ATOMIC_CSWAP_LE:
        return is.compare_to_target <= 0 ? TAKES_OPERAND : KEEPS_TARGET;
    case ATOMIC_CSWAP_LT:
        return is.compare_to_target < 0 ? TAKES_OPERAND : KEEPS_TARGET;
    case ATOMIC_CSWAP_GE:
        return is.compare_to_target >= 0 ? TAKES_OPERAND : KEEPS_TARGET;
    case ATOMIC_CSWAP_GT:
        return is.compare_to_target > 0 ? TAKES_OPERAND : KEEPS_TARGET;
    case ATOMIC_LOR:
        return is.target_is_true || is.operand_is_true ? BECOMES_TRUE : BECOMES_FALSE;
    case ATOMIC_LAND:
        return is.target_is_true && is.operand_is_true ? BECOMES_TRUE : BECOMES_FALSE;
    case ATOMIC_LXOR:
        return is.target_is_true != is.operand_is_true ? BECOMES_TRUE : BECOMES_FALSE;
    case ATOMIC_SUM:
    case ATOMIC_DIFF:
    case ATOMIC_PROD:
    case ATOMIC_BOR:
    case ATOMIC_BAND:
    case ATOMIC_BXOR:
    case ATOMIC_MSWAP:
        break;
    }
    return COMPUTES;
}

/* False for COMPUTES. */
static bool carry_out(const struct atomic_arguments *atomic, enum effect effect,
                      struct atomic_value *target)
{
    if (effect == TAKES_OPERAND)
        *target = atomic->operand;
    if (effect == BECOMES_FALSE || effect == BECOMES_TRUE)
        atomic_value_from_number(atomic->type, (struct quantity){.integer = effect == BECOMES_TRUE},
                                 target);
    return effect != COMPUTES;
}

static int compare_integers(enum atomic_type type, wide_bits a, wide_bits b)
{
    wide_bits sign = (wide_bits)formats[type].is_signed << 127;
    return ((a ^ sign) > (b ^ sign)) - ((a ^ sign) < (b ^ sign));
}

static void apply_to_integer(const struct atomic_arguments *atomic, struct atomic_value *target)
{
    enum atomic_op op = atomic->op;
    wide_bits old = read_integer(atomic->type, target);
    wide_bits operand = read_integer(atomic->type, &atomic->operand);
    wide_bits compare = read_integer(atomic->type, &atomic->compare);
    struct relations relations = {compare_integers(atomic->type, operand, old),
                                  compare_integers(atomic->type, compare, old), operand != 0,
                                  old != 0};
    if (carry_out(atomic, effect_of(op, relations), target))
        return;
    const wide_bits results[ATOMIC_OP_COUNT] = {
        [ATOMIC_SUM] = old + operand,
        [ATOMIC_DIFF] = old - operand,
        [ATOMIC_PROD] = old * operand,
        [ATOMIC_BOR] = old | operand,
        [ATOMIC_BAND] = old & operand,
        [ATOMIC_BXOR] = old ^ operand,
        [ATOMIC_MSWAP] = (operand & compare) | (old & ~compare),
    };
    memcpy(target->bytes, &results[op], atomic_type_size(atomic->type));
}

/* Complex numbers have no order, so for them only 0 means anything. */
static int compare_floating(struct floating a, struct floating b)
{
    return a.imaginary != b.imaginary ? 1 : (a.real > b.real) - (a.real < b.real);
}

static bool apply_to_floating(const struct atomic_arguments *atomic, struct atomic_value *target)
{
    enum atomic_op op = atomic->op;
    const struct floating zero = {0, 0};
    struct floating old = read_floating(atomic->type, target);
    struct floating operand = read_floating(atomic->type, &atomic->operand);
    struct relations relations = {
        compare_floating(operand, old),
        compare_floating(read_floating(atomic->type, &atomic->compare), old),
        compare_floating(operand, zero) != 0, compare_floating(old, zero) != 0};
    bool needs_order = op <= ATOMIC_MAX || (op >= ATOMIC_CSWAP_LE && op <= ATOMIC_CSWAP_GT);
    bool is_defined = is_ordinary(old.real) && is_ordinary(old.imaginary) &&
                      !(needs_order && formats[atomic->type].parts == 2);
    if (!is_defined && op != ATOMIC_READ && op != ATOMIC_WRITE)
        return false;
    if (carry_out(atomic, effect_of(op, relations), target))
        return true;
    struct floating product = {old.real * operand.real - old.imaginary * operand.imaginary,
                               old.imaginary * operand.real + old.real * operand.imaginary};
    if (op == ATOMIC_PROD)
        return fmal(old.real, operand.real, -product.real) == 0 &&
               write_floating(atomic->type, product, target);
    long double addend = op == ATOMIC_DIFF ? -operand.real : operand.real;
    struct floating sum = {old.real + addend, old.imaginary};
    bool is_exact = sum.real - old.real == addend && sum.real - addend == old.real;
    return (op == ATOMIC_SUM || op == ATOMIC_DIFF) && is_exact &&
           write_floating(atomic->type, sum, target);
}

bool atomic_apply(const struct atomic_arguments *atomic, struct atomic_value *target)
{
    if (formats[atomic->type].parts)
        return apply_to_floating(atomic, target);
    apply_to_integer(atomic, target);
    return true;
}

bool atomics_commute(const struct atomic_arguments *one, const struct atomic_arguments *other)
{
    bool selects = one->op == ATOMIC_WRITE || atomic_op_compares(one->op);
    return one->op == other->op && !selects && !formats[one->type].parts;
}
