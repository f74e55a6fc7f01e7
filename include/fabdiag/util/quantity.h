/* quantity.h - numbers, sizes and times as people write them: 4096, 0x1000, 1_000, 4 KiB, 20ms. */
#ifndef FABDIAG_UTIL_QUANTITY_H
#define FABDIAG_UTIL_QUANTITY_H

#include "fabdiag/util/error.h"

#include <stdint.h>

/* Holds every unsigned 64-bit tag as well as negative differences. */
__extension__ typedef __int128 wide_integer;

enum quantity_kind {
    QUANTITY_INTEGER,
    QUANTITY_REAL,
    QUANTITY_TIME,
};

struct quantity {
    enum quantity_kind kind;
    wide_integer integer; /* nanoseconds, for a time */
    double real;
};

/* Reads one unsigned quantity and moves *cursor past it. */
bool quantity_scan(const char **cursor, struct quantity *quantity, struct error *error);

/* The whole text must be one quantity. */
bool quantity_parse(const char *text, struct quantity *quantity, struct error *error);

static inline double quantity_as_real(const struct quantity *quantity)
{
    return quantity->kind == QUANTITY_REAL ? quantity->real : (double)quantity->integer;
}

/* A rate as data sheets have it, so with decimal prefixes: 2.5GB/s, 100Gbit/s, 800MiB/s. */
bool quantity_parse_rate(const char *text, double *bytes_per_s, struct error *error);

/* yes, no, true, false, on, off, 1 and 0, in any letter case. */
bool quantity_parse_flag(const char *text, bool *flag);

#endif
