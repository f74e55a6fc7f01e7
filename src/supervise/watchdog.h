/* watchdog.h - telling from a rank's page that a call has not returned in time.
 * The worker reads no clock for this: the same call word, seen again and again, is the evidence. */
#ifndef FABDIAG_SUPERVISE_WATCHDOG_H
#define FABDIAG_SUPERVISE_WATCHDOG_H

#include "fabdiag/params/params.h"
#include "fabdiag/protocol/page.h"

#include <sys/types.h>

/* A zeroed one has seen nothing. */
struct watchdog {
    struct watched_thread {
        uint64_t call;
        int64_t cpu_ns;
        int64_t cpu_wait_ns;
        int64_t inside_ns;
    } threads[PAGE_THREADS];
};

struct stuck_call {
    const char *call;
    pid_t thread;
    int64_t limit_ns;
};

/* Call it every so often, with the time since the last call, or 0 while time stands still. */
bool watchdog_check(struct watchdog *watchdog, const struct page *page, pid_t process,
                    int64_t interval_ns, int64_t limit_ns, const struct params *params,
                    struct stuck_call *stuck);

#endif
