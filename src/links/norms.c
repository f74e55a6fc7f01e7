/* What is normal on a rail. In a small job one bad node spoils half the pairs or more, so the
 * population is taken to be those that are within a factor of the best quarter. */
#include "rail.h"

#include <math.h>

#define POPULATION_FACTOR 4.0
/* Five standard deviations, as the median absolute deviation estimates them. */
#define DEVIATIONS (5 * 1.48)
/* However alike the pairs are, less than this is not worth excluding a node for. A link that has
 * lost half its lanes is beyond it; one that crosses a switch or two more is not. */
#define LEAST_BANDWIDTH_FACTOR 1.4
#define LEAST_LATENCY_FACTOR 3.0

enum {
    FEWEST_PAIRS = 3
};

static int ascending(const void *left, const void *right)
{
    return COMPARE(*(const double *)left, *(const double *)right);
}

double median_of(double *values, size_t count)
{
    if (!count)
        return 0;
    qsort(values, count, sizeof *values, ascending);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

struct norm {
    double median;
    double limit;
};

/* Of costs, which are worse the higher they are. Spoils the array. */
static struct norm find_norm(double *costs, size_t count, double least_factor)
{
    if (median_of(costs, count) <= 0)
        return (struct norm){0};
    size_t members = count;
    while (costs[members - 1] > POPULATION_FACTOR * costs[(count - 1) / 4])
        members--;
    double median = median_of(costs, members);
    for (size_t i = 0; i < members; i++)
        costs[i] = fabs(costs[i] - median);
    double factor = 1 + DEVIATIONS * median_of(costs, members) / median;
    return (struct norm){median, median * SMALLER(LARGER(factor, least_factor), POPULATION_FACTOR)};
}

static struct link_norms measure_norms(const struct rail *rail)
{
    double *latencies = allocate(rail->pairs.count, sizeof *latencies);
    double *byte_times = allocate(2 * rail->pairs.count, sizeof *byte_times);
    size_t count = 0;
    ARRAY_EACH(pair, rail->pairs) {
        if (pair->first.fault != FAULT_NONE)
            continue;
        byte_times[2 * count] = 1 / pair->first.bytes_per_s[0];
        byte_times[2 * count + 1] = 1 / pair->first.bytes_per_s[1];
        latencies[count++] = pair->first.latency_us;
    }
    struct norm latency = find_norm(latencies, count, LEAST_LATENCY_FACTOR);
    struct norm byte_time = find_norm(byte_times, 2 * count, LEAST_BANDWIDTH_FACTOR);
    struct link_norms norms = {count ? 1 / byte_time.median : 0,
                               .median_latency_us = latency.median};
    if (count >= FEWEST_PAIRS)
        norms.limits = (struct link_limits){1 / byte_time.limit, latency.limit};
    free(latencies);
    free(byte_times);
    return norms;
}

enum link_fault norms_judge(const struct link_norms *norms, const struct link_reading *reading)
{
    struct link_limits limits = norms->limits;
    bool is_slow = slower_rate(reading) < limits.least_bytes_per_s ||
                   (limits.most_latency_us > 0 && reading->latency_us > limits.most_latency_us);
    return reading->fault == FAULT_NONE && is_slow ? FAULT_SLOW : reading->fault;
}

bool norms_is_far(const struct link_norms *norms, const struct link_reading *reading)
{
    return slower_rate(reading) * POPULATION_FACTOR < norms->median_bytes_per_s;
}

bool norms_is_slow_beside(const struct link_norms *norms, const struct link_reading *reading,
                          const struct link_reading *other)
{
    return (slower_rate(reading) < norms->limits.least_bytes_per_s &&
            slower_rate(reading) * LEAST_BANDWIDTH_FACTOR < slower_rate(other)) ||
           (reading->latency_us > norms->limits.most_latency_us &&
            reading->latency_us > other->latency_us * LEAST_LATENCY_FACTOR);
}

void rail_find_outliers(struct rail *rail, struct link_limits given)
{
    rail->norms = measure_norms(rail);
    if (given.least_bytes_per_s > 0)
        rail->norms.limits.least_bytes_per_s = given.least_bytes_per_s;
    if (given.most_latency_us > 0)
        rail->norms.limits.most_latency_us = given.most_latency_us;
    ARRAY_EACH(pair, rail->pairs) {
        pair->fault = norms_judge(&rail->norms, &pair->first);
        /* Congestion can explain anything but wrong bytes. */
        pair->standing = pair->fault == FAULT_CORRUPT ? STANDING_BAD
                         : pair->fault > FAULT_NONE   ? STANDING_DOUBTED
                                                      : STANDING_GOOD;
    }
}
