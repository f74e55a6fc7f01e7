/* speed.h - the one figure by which the measures of a step are compared and drawn. */
#ifndef FABDIAG_RESULTS_SPEED_H
#define FABDIAG_RESULTS_SPEED_H

#include "fabdiag/results/result.h"
#include "fabdiag/util/text.h"

enum speed_kind {
    SPEED_NONE,
    SPEED_LATENCY, /* the median, in microseconds */
    SPEED_BANDWIDTH,
    SPEED_MESSAGE_RATE,
};

struct speed {
    enum speed_kind kind;
    double value;
    double cost; /* grows as it gets slower; 0 if there is none */
};

/* A stream that recovers has none, since its time is that of its outages. */
struct speed speed_of(const struct measures *measures);
/* "5.1 us", "1.25 GB/s" */
struct phrase speed_text(enum speed_kind kind, double value);

#endif
