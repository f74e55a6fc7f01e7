/* links.h - measuring the pairs of a job's nodes, and finding the bad node or link. */
#ifndef FABDIAG_LINKS_LINKS_H
#define FABDIAG_LINKS_LINKS_H

#include "fabdiag/run/run.h"

#define LINKS_FORMAT "fabdiag-links/1"

/* Each is 0 if the other pairs are the measure. */
struct link_limits {
    double least_bytes_per_s;
    double most_latency_us;
};

struct links_request {
    struct run_request run; /* with one provider, and neither a selection nor known defects */
    const struct params *params;
    const json_t *nics; /* the domains to test; empty for all but the loopback */
    uint32_t peers;     /* for each node; 0 chooses by the size of the job */
    struct link_limits limits;
};

/* The report (see fabdiag-links(1)) is the last EVENT_LINKS, and the only one with a "format". */
enum run_end links_run(struct job *job, const struct links_request *request, struct event_sink sink,
                       struct error *error);

#endif
