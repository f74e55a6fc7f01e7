/* atomic.h - the operators and datatypes of fi_atomic(3).
 * The numbers are libfabric's, repeated here because older headers lack the later ones. */
#ifndef FABDIAG_PROTOCOL_ATOMIC_H
#define FABDIAG_PROTOCOL_ATOMIC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum atomic_op {
    ATOMIC_MIN,
    ATOMIC_MAX,
    ATOMIC_SUM,
    ATOMIC_PROD,
    ATOMIC_LOR,
    ATOMIC_LAND,
    ATOMIC_BOR,
    ATOMIC_BAND,
    ATOMIC_LXOR,
    ATOMIC_BXOR,
    ATOMIC_READ,
    ATOMIC_WRITE,
    ATOMIC_CSWAP,
    ATOMIC_CSWAP_NE,
    ATOMIC_CSWAP_LE,
    ATOMIC_CSWAP_LT,
    ATOMIC_CSWAP_GE,
    ATOMIC_CSWAP_GT,
    ATOMIC_MSWAP,
    ATOMIC_DIFF,
};

enum atomic_type {
    ATOMIC_INT8,
    ATOMIC_UINT8,
    ATOMIC_INT16,
    ATOMIC_UINT16,
    ATOMIC_INT32,
    ATOMIC_UINT32,
    ATOMIC_INT64,
    ATOMIC_UINT64,
    ATOMIC_FLOAT,
    ATOMIC_DOUBLE,
    ATOMIC_FLOAT_COMPLEX,
    ATOMIC_DOUBLE_COMPLEX,
    ATOMIC_LONG_DOUBLE,
    ATOMIC_LONG_DOUBLE_COMPLEX,
    ATOMIC_INT128,
    ATOMIC_UINT128,
    ATOMIC_FLOAT16,
    ATOMIC_BFLOAT16,
    ATOMIC_FLOAT8_E4M3,
    ATOMIC_FLOAT8_E5M2,
};

enum {
    ATOMIC_OP_COUNT = ATOMIC_DIFF + 1,
    ATOMIC_TYPE_COUNT = ATOMIC_FLOAT8_E5M2 + 1,
    MAX_ATOMIC_ELEMENTS = 4096,
};

/* As scenarios spell them: by the enum, then NULL. */
extern const char *const atomic_op_names[];
extern const char *const atomic_type_names[];

/* One element as it lies in memory. Padding, and what follows the element, is zero. */
struct atomic_value {
    uint8_t bytes[2 * sizeof(long double)];
};

/* Every element of an array gets the same operands. */
struct atomic_arguments {
    enum atomic_op op;
    enum atomic_type type;
    struct atomic_value operand;
    struct atomic_value compare;
};

static inline bool atomic_op_compares(enum atomic_op op)
{
    return op >= ATOMIC_CSWAP && op <= ATOMIC_MSWAP;
}

size_t atomic_type_size(enum atomic_type type);

#endif
