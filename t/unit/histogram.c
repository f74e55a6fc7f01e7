/* Percentiles in constant space. */
#include "tap.h"

#include "fabdiag/util/histogram.h"

#include <math.h>

static bool is_near(double got, double expected)
{
    return fabs(got - expected) <= expected / 100;
}

int main(void)
{
    struct histogram histogram = {0};
    tap_ok(histogram_percentile(&histogram, 0.5) == 0, "an empty one gives 0");

    for (uint64_t value = 100; value >= 1; value--)
        histogram_add(&histogram, value);
    tap_number(histogram.count, 100, "count");
    tap_number(histogram.sum, 5050, "sum");
    tap_number(histogram.lowest, 1, "lowest");
    tap_number(histogram.highest, 100, "highest");
    tap_ok(histogram_percentile(&histogram, 0) == 1 && histogram_percentile(&histogram, 1) == 100,
           "the ends are the extremes");
    tap_ok(histogram_percentile(&histogram, 0.5) == 50, "small values are exact");

    histogram_add(&histogram, 1000000000);
    tap_ok(histogram_percentile(&histogram, 0.99) == 100, "one outlier does not move p99");

    uint64_t misses = 0;
    for (uint64_t value = 1; value < UINT64_MAX / 2; value += value / 7 + 1) {
        histogram = (struct histogram){0};
        histogram_add(&histogram, 0);
        histogram_add(&histogram, value);
        histogram_add(&histogram, UINT64_MAX);
        misses += !is_near(histogram_percentile(&histogram, 0.5), (double)value);
    }
    tap_number(misses, 0, "the median is within 1% at every magnitude");
    return tap_done();
}
