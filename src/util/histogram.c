#include "fabdiag/util/histogram.h"

#include "fabdiag/util/memory.h"

enum {
    FINE = 1 << HISTOGRAM_FINE_BITS
};

/* Each doubling has FINE buckets; values below 2 * FINE have one each. */
void histogram_add(struct histogram *histogram, uint64_t value)
{
    int shift = 63 - __builtin_clzll(value | FINE) - HISTOGRAM_FINE_BITS;
    histogram->buckets[(uint64_t)shift * FINE + (value >> shift)]++;
    histogram->lowest = histogram->count++ ? SMALLER(histogram->lowest, value) : value;
    histogram->highest = LARGER(histogram->highest, value);
    histogram->sum += value;
}

double histogram_percentile(const struct histogram *histogram, double fraction)
{
    uint64_t seen = 0;
    for (int bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++) {
        seen += histogram->buckets[bucket];
        if (!seen || (double)seen < fraction * (double)histogram->count)
            continue;
        int shift = LARGER(bucket / FINE - 1, 0);
        uint64_t middle = ((uint64_t)(bucket - shift * FINE) << shift) + (UINT64_C(1) << shift) / 2;
        return (double)LARGER(histogram->lowest, SMALLER(middle, histogram->highest));
    }
    return 0;
}
