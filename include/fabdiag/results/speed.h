/* speed.h - the one figure by which the measures of a step are compared and drawn. */
#ifndef FABDIAG_RESULTS_SPEED_H
#define FABDIAG_RESULTS_SPEED_H

#include "fabdiag/util/json.h"
#include "fabdiag/util/text.h"

struct speed {
    const char *key; /* "p50_us", "bytes_per_s" or "messages_per_s"; NULL if the step has none */
    double value;
    double cost; /* grows as it gets slower; 0 if there is none */
};

/* A stream that recovers has none, since its time is that of its outages. */
struct speed speed_of(const json_t *measures);
/* "5.1 us", "1.25 GB/s" */
struct phrase speed_text(const char *key, double value);

#endif
