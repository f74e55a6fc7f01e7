/* links.h - what `links` has measured and concluded; fabdiag-links(1) describes its JSON. */
#ifndef FABDIAG_RESULTS_LINKS_H
#define FABDIAG_RESULTS_LINKS_H

#include "fabdiag/results/results.h"
#include "fabdiag/results/suspects.h"

struct link_reading {
    enum link_fault fault; /* never FAULT_SLOW, which only the norms can tell */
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

static inline double slower_rate(const struct link_reading *reading)
{
    return SMALLER(reading->bytes_per_s[0], reading->bytes_per_s[1]);
}

struct link_pair {
    uint32_t ends[2];
    struct link_reading first;
    struct link_reading retest; /* the last */
    enum standing standing;
    enum link_fault fault; /* unless it is good or cleared */
};

/* Each is 0 if the other pairs are the measure. */
struct link_limits {
    double least_bytes_per_s;
    double most_latency_us;
};

struct link_norms {
    double median_bytes_per_s;
    double median_latency_us;
    struct link_limits limits; /* 0 where there is nothing to go by */
};

/* One NIC of every node, and what is known of the pairs on it. */
struct rail {
    const char *name;
    const json_t *ends;   /* the names of all nodes, whether on this rail or not */
    const char **domains; /* by end; NULL for one that has no such NIC */
    ARRAY(struct link_pair) pairs;
    uint32_t rounds;
    bool is_sampled;
    struct link_norms norms;
};

struct rail_list {
    ARRAY(struct rail) all;
};

/* A counter that has risen during the run. */
struct nic_error {
    const char *host, *nic, *counter;
    int64_t rise;
};

struct links_report {
    struct results run; /* as it started */
    json_t *hosts;      /* the ends of the pairs */
    bool is_one_node;   /* so the ends are its processes */
    struct rail_list rails;
    struct suspect_list suspects;
    json_t *excluded; /* the fewest hosts, or nearly, without which no suspect is left */
    char *exclude;    /* the same, as Slurm writes them */
    ARRAY(struct nic_error) nic_errors;
    char *stopped; /* why it was cut short, or NULL */
    double seconds;
    json_t *sources; /* a list that keeps the JSON that the rest borrows from */
    json_t *json;    /* all of it, encoded */
};

struct pair_counts {
    size_t all, unmeasured, cleared, unconfirmed;
};

struct pair_counts links_count_pairs(const struct links_report *report);
/* The first, or NULL. */
const struct link_pair *links_find_unmeasured(const struct links_report *report);
/* Whether there are pairs, and every one has been measured. */
bool links_has_measured_all(const struct links_report *report);

/* Its standing or its fault, as one word. */
const char *link_pair_status(const struct link_pair *pair);
/* A new list of its two hosts. */
json_t *link_pair_hosts(const json_t *hosts, const struct link_pair *pair);

void rails_free(struct rail_list *rails);
/* Accepts NULL. */
void links_report_free(struct links_report *report);

#endif
