/* backoff.h - spinning while work is likely, and sleeping ever longer while it is not, so that
 * many ranks can share few CPUs. It sleeps rather than yields: a yield hands a whole time slice to
 * any busy neighbour. */
#ifndef FABDIAG_WORKER_BACKOFF_H
#define FABDIAG_WORKER_BACKOFF_H

#include "fabdiag/util/clock.h"

#include <stdbool.h>

#define BRIEF_SPIN_NS (30 * MICROSECOND)
#define TRAFFIC_SPIN_NS (300 * MICROSECOND)

/* A zeroed backoff has just been busy. */
struct backoff {
    int64_t idle_since_ns;
};

/* How long to sleep before the next pass, which may be 0. */
static inline int64_t backoff_next(struct backoff *backoff, bool was_busy, int64_t spin_ns,
                                   int64_t longest_ns)
{
    if (was_busy) {
        backoff->idle_since_ns = 0;
        return 0;
    }
    int64_t now = clock_now_ns();
    if (!backoff->idle_since_ns)
        backoff->idle_since_ns = now;
    int64_t idle = now - backoff->idle_since_ns;
    if (idle < spin_ns)
        return 0;
    return idle / 8 < longest_ns ? idle / 8 : longest_ns;
}

#endif
