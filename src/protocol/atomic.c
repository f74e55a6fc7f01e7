#include "fabdiag/protocol/atomic.h"

#include <rdma/fi_domain.h>

_Static_assert((int)ATOMIC_MSWAP == FI_MSWAP &&
                   (int)ATOMIC_LONG_DOUBLE_COMPLEX == FI_LONG_DOUBLE_COMPLEX,
               "the numbers are libfabric's");

const char *const atomic_op_names[ATOMIC_OP_COUNT + 1] = {
    "min",      "max",      "sum",      "prod",     "lor",   "land",  "bor",
    "band",     "lxor",     "bxor",     "read",     "write", "cswap", "cswap_ne",
    "cswap_le", "cswap_lt", "cswap_ge", "cswap_gt", "mswap", "diff"};

// clang-format off
const char *const atomic_type_names[ATOMIC_TYPE_COUNT + 1] = {
    "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "float", "double",
    "float_complex", "double_complex", "long_double", "long_double_complex", "int128", "uint128",
    "float16", "bfloat16", "float8_e4m3", "float8_e5m2"};
// clang-format on

size_t atomic_type_size(enum atomic_type type)
{
    switch (type) {
    case ATOMIC_INT8:
    case ATOMIC_UINT8:
    case ATOMIC_FLOAT8_E4M3:
    case ATOMIC_FLOAT8_E5M2:
        return 1;
    case ATOMIC_INT16:
    case ATOMIC_UINT16:
    case ATOMIC_FLOAT16:
    case ATOMIC_BFLOAT16:
        return 2;
    case ATOMIC_INT32:
    case ATOMIC_UINT32:
    case ATOMIC_FLOAT:
        return 4;
    case ATOMIC_INT64:
    case ATOMIC_UINT64:
    case ATOMIC_DOUBLE:
    case ATOMIC_FLOAT_COMPLEX:
        return 8;
    case ATOMIC_INT128:
    case ATOMIC_UINT128:
    case ATOMIC_DOUBLE_COMPLEX:
        return 16;
    case ATOMIC_LONG_DOUBLE:
        return sizeof(long double);
    case ATOMIC_LONG_DOUBLE_COMPLEX:
        return 2 * sizeof(long double);
    }
    return 0;
}
