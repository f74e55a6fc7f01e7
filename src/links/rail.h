/* rail.h - one NIC of every node, and what is known of the pairs on it.
 * Each rail is judged by itself, since a node's NICs need not be alike. */
#ifndef FABDIAG_LINKS_RAIL_H
#define FABDIAG_LINKS_RAIL_H

#include "fabdiag/links/links.h"

/* From the least grave to the gravest. */
enum fault {
    FAULT_UNMEASURED,
    FAULT_NONE,
    FAULT_SLOW,
    FAULT_FAILING, /* in any other way */
    FAULT_UNREACHABLE,
    FAULT_CORRUPT,
    FAULT_COUNT,
};

struct reading {
    enum fault fault; /* never FAULT_SLOW, which only the norms can tell */
    double latency_us;
    double bytes_per_s[2]; /* from each end */
    json_t *message;       /* or NULL */
    bool was_starved;      /* its ranks spent much of its slower direction waiting for a CPU */
};

enum standing {
    STANDING_GOOD,
    STANDING_DOUBTED, /* an outlier, but nothing has confirmed it */
    STANDING_CLEARED, /* one that did well alone */
    STANDING_BAD,
};

static inline double slower_rate(const struct reading *reading)
{
    return SMALLER(reading->bytes_per_s[0], reading->bytes_per_s[1]);
}

struct pair {
    uint32_t ends[2];
    struct reading first;
    struct reading retest; /* the last */
    enum standing standing;
    enum fault fault; /* unless it is good or cleared */
};

struct norms {
    double median_bytes_per_s;
    double median_latency_us;
    struct link_limits limits; /* 0 where there is nothing to go by */
};

struct rail {
    const char *name;
    const json_t *ends;   /* the names of all nodes, whether on this rail or not */
    const char **domains; /* by end; NULL for one that has no such NIC */
    ARRAY(struct pair) pairs;
    uint32_t rounds;
    bool is_sampled;
    struct norms norms;
};

struct rail_list {
    ARRAY(struct rail) all;
};

/* rails.c */

/* `offers` has for each end its domains, as in a profile, from which the rails borrow. */
void rails_lay(struct rail_list *rails, const json_t *ends, const json_t *offers,
               const json_t *wanted);
void rails_free(struct rail_list *rails);

/* schedule.c */

/* How many rounds of disjoint pairs make all pairs of so many members. */
uint32_t schedule_length(uint32_t members);
/* Whom a member meets in a round; itself, if it sits that one out. */
uint32_t schedule_partner(uint32_t members, uint32_t round, uint32_t member);

/* norms.c */

/* Sets the norms, and marks the outliers as doubted. */
void rail_find_outliers(struct rail *rail, struct link_limits given);
enum fault norms_judge(const struct norms *norms, const struct reading *reading);
/* Whether its bandwidth is outside the population altogether. */
bool norms_is_far(const struct norms *norms, const struct reading *reading);
/* Whether, in a measure in which it is beyond the limit, it is also clearly worse than the other.
 */
bool norms_is_slow_beside(const struct norms *norms, const struct reading *reading,
                          const struct reading *other);
/* Sorts the values; 0 if there are none. */
double median_of(double *values, size_t count);

/* retest.c */

struct tester {
    /* Measures the pair with nothing else running. False if the run has been stopped. */
    bool (*measure)(void *context, const struct rail *rail, const struct pair *pair,
                    struct reading *reading);
    void *context;
    int64_t most_pairs;
    bool has_given_limits;
};

/* Settles the doubted pairs, as far as it may. */
void rail_retest(struct rail *rail, struct tester tester);

/* blame.c */

/* Adds to the report's "suspects". */
void rail_blame(const struct rail *rail, json_t *suspects);
bool rail_has_good_pair(const struct rail *rail);
/* The fewest hosts, or nearly, without which no suspect is left. */
json_t *suspects_cover(const json_t *suspects, const json_t *ends);

/* description.c */

extern const char *const fault_names[FAULT_COUNT];

json_t *pair_describe(const struct rail *rail, const struct pair *pair);
json_t *rail_describe(const struct rail *rail);

#endif
