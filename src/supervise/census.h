/* census.h - what an agent sees of its own workers, as a sample. */
#ifndef FABDIAG_SUPERVISE_CENSUS_H
#define FABDIAG_SUPERVISE_CENSUS_H

#include "worker_handle.h"

/* A zeroed one has seen nothing. */
struct census {
    int64_t taken_ns;
    struct traffic_totals retired; /* since then, by processes that have gone */
    /* The ranks of the last case as they ended, which stand in while there are no others. */
    json_t *farewell;
    uint32_t farewell_case;
    json_t *nics; /* by domain: the last reading, and when it was made */
};

json_t *census_take(struct census *census, const struct params *params, const struct list *workers);
/* For a worker handle that is about to be freed. */
void census_retire(struct census *census, const struct params *params,
                   struct worker_handle *worker);
void census_clear(struct census *census);

#endif
