/* poller.h - one wait for many descriptors and deadlines.
 * Each round, every part of a program says what it waits for; poller_wait sleeps, sets the flags
 * of what is ready, and forgets it all. There are no callbacks. A zeroed poller is empty. */
#ifndef FABDIAG_UTIL_POLLER_H
#define FABDIAG_UTIL_POLLER_H

#include "fabdiag/util/memory.h"

#include <poll.h>
#include <stdbool.h>
#include <stdint.h>

struct poller {
    ARRAY(struct pollfd) descriptors;
    ARRAY(bool *) flags;
    bool has_deadline;
    int64_t deadline_ns;
};

/* *ready is set, never cleared, and must stay valid until poller_wait returns. */
void poller_watch(struct poller *poller, int descriptor, short events, bool *ready);
/* By clock_now_ns; a time in the past means not to sleep. */
void poller_wake_at(struct poller *poller, int64_t time_ns);
void poller_wait(struct poller *poller);
void poller_free(struct poller *poller);

#endif
