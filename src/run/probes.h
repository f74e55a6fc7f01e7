/* probes.h - facts about a provider that only its behaviour shows.
 * Each is found by a small scenario in processes of its own, so that finding it disturbs no case,
 * and is remembered for every case with the same provider, placement and environment. */
#ifndef FABDIAG_RUN_PROBES_H
#define FABDIAG_RUN_PROBES_H

#include "dispatch.h"

enum probe_kind {
    PROBE_THRESHOLD, /* the smallest send that waits for its receive */
    PROBE_CACHE,     /* whether registering the same memory again is a hit */
    PROBE_GPU,       /* whether there is one, which spares each case a start for nothing */
    PROBE_KIND_COUNT,
};

struct probes;

struct probe_result {
    json_t *value;      /* borrowed; NULL if there is none, or it could not be found */
    const char *reason; /* why not */
};

struct probes *probes_create(struct job *job);
void probes_free(struct probes *probes);

/* Starts the probe if it is new; false until it has ended. `order` needs no point. */
bool probes_ask(struct probes *probes, enum probe_kind kind, struct dispatch_order order,
                bool within_node, struct probe_result *result);
/* Of the probes that have answered since the last call, one whose ranks could not even be set up;
 * or NULL. */
const struct dispatch *probes_take_failure(struct probes *probes);
/* False if the frame is not a probe's. */
bool probes_take_outcome(struct probes *probes, const struct frame *frame);

#endif
