/* local_sample.h - what an agent sees of its own workers, as a sample. */
#ifndef FABDIAG_SUPERVISE_LOCAL_SAMPLE_H
#define FABDIAG_SUPERVISE_LOCAL_SAMPLE_H

#include "worker_handle.h"

/* A zeroed one has seen nothing. */
struct local_sample {
    int64_t taken_ns;
    struct traffic_totals retired; /* since then, by processes that have gone */
    /* The ranks of the last case as they ended, which stand in while there are no others. */
    json_t *last_ranks;
    uint32_t last_case;
    json_t *nics; /* by domain: the last reading, and when it was made */
};

json_t *local_sample_take(struct local_sample *local_sample, const struct params *params,
                          const struct list *workers);
/* For a worker handle that is about to be freed. */
void local_sample_retire(struct local_sample *local_sample, const struct params *params,
                         struct worker_handle *worker);
void local_sample_clear(struct local_sample *local_sample);

#endif
