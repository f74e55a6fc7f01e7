/* links.h - measuring the pairs of a job's nodes, and finding the bad node or link. */
#ifndef FABDIAG_LINKS_LINKS_H
#define FABDIAG_LINKS_LINKS_H

#include "fabdiag/results/links.h"
#include "fabdiag/run/run.h"

struct links_request {
    struct run_request run; /* with one provider, and neither a selection nor known defects */
    const struct params *params;
    const json_t *nics; /* the domains to test; empty for all but the loopback */
    uint32_t peers;     /* for each node; 0 chooses by the size of the job */
    struct link_limits limits;
};

/* Sets `*report`, which the caller frees, just before the last EVENT_LINKS, whose data is its JSON.
 * If the run cannot start, it sets nothing. */
enum run_end links_run(struct job *job, const struct links_request *request, struct event_sink sink,
                       struct links_report **report, struct error *error);

#endif
