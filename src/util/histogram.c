#include "fabdiag/util/histogram.h"

#include "fabdiag/util/memory.h"

uint64_t histogram_bucket_middle(int bucket, int fine_bits)
{
    int shift = LARGER((bucket >> fine_bits) - 1, 0);
    return ((uint64_t)(bucket - (shift << fine_bits)) << shift) + (UINT64_C(1) << shift) / 2;
}

void histogram_add(struct histogram *histogram, uint64_t value)
{
    histogram->buckets[histogram_bucket(value, HISTOGRAM_FINE_BITS)]++;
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
        uint64_t middle = histogram_bucket_middle(bucket, HISTOGRAM_FINE_BITS);
        return (double)LARGER(histogram->lowest, SMALLER(middle, histogram->highest));
    }
    return 0;
}
