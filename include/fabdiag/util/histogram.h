/* histogram.h - percentiles of many times, in constant space and to within 1%. */
#ifndef FABDIAG_UTIL_HISTOGRAM_H
#define FABDIAG_UTIL_HISTOGRAM_H

#include <stdint.h>

enum {
    HISTOGRAM_FINE_BITS = 6,
    HISTOGRAM_BUCKETS = 64 << HISTOGRAM_FINE_BITS,
};

/* A zeroed histogram is empty. */
struct histogram {
    uint64_t count;
    uint64_t sum;
    uint64_t lowest;
    uint64_t highest;
    uint64_t buckets[HISTOGRAM_BUCKETS];
};

/* Each doubling has 1 << fine_bits buckets, and values below twice that have one each. */
static inline uint64_t histogram_bucket(uint64_t value, int fine_bits)
{
    int shift = 63 - __builtin_clzll(value | UINT64_C(1) << fine_bits) - fine_bits;
    return ((uint64_t)shift << fine_bits) + (value >> shift);
}

uint64_t histogram_bucket_middle(int bucket, int fine_bits);

void histogram_add(struct histogram *histogram, uint64_t value);
/* `fraction` is from 0 to 1. */
double histogram_percentile(const struct histogram *histogram, double fraction);

#endif
