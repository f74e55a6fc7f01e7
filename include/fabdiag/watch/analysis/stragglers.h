/* stragglers.h - the ranks that keep the others waiting, because they work much longer. */
#ifndef FABDIAG_WATCH_ANALYSIS_STRAGGLERS_H
#define FABDIAG_WATCH_ANALYSIS_STRAGGLERS_H

#include "fabdiag/results/performance.h"

struct straggler {
    int rank;
    struct phrase message;
};

struct stragglers {
    ARRAY(struct straggler) all; /* the worst first; the caller frees them */
};

/* It reorders the ranks. */
struct stragglers stragglers_find(struct performances *ranks);

#endif
