/* case_clock.h - the time in which a case could run.
 *
 * It stands nearly still while the case's most starved process waits for a CPU. It stands wholly
 * still while a person holds the case, except that a step which has been let through runs until
 * some branch arrives at its next. So no deadline passes because of a step that is held back. */
#ifndef FABDIAG_INTERPRET_CASE_CLOCK_H
#define FABDIAG_INTERPRET_CASE_CLOCK_H

#include "fabdiag/util/clock.h"
#include "fabdiag/util/memory.h"
#include <stdbool.h>

struct case_clock {
    int64_t now_ns;
    int64_t last_real_ns;
    int64_t wake_ns;    /* real time at which to advance, frames or not */
    int64_t stopped_ns; /* for how long it has been held in all */
    int64_t timeout_ns;
    bool is_timeout_fixed;       /* by the scenario */
    ARRAY(int64_t) cpu_debts_ns; /* by process: waits for a CPU, not yet taken off the clock */

    bool is_held;
    bool is_stepping;
    uint64_t arrivals; /* of branches at their next step, which pass in that order */
    uint64_t passes;
};

/* With `spares_timeout`, the case may be slow because of a person, so its timeout moves along. */
void case_clock_advance(struct case_clock *clock, int64_t real_ns, bool spares_timeout);
void case_clock_add_debt(struct case_clock *clock, uint32_t process, int64_t waited_ns);
/* It allows for waits for a CPU that it has not absorbed yet. */
bool case_clock_has_passed(const struct case_clock *clock, int64_t deadline_ns);
/* Time that the scenario asks for does not count against the default timeout. */
void case_clock_allow(struct case_clock *clock, int64_t time_ns);

static inline bool case_clock_is_stopped(const struct case_clock *clock)
{
    return clock->is_held && (!clock->is_stepping || clock->passes < clock->arrivals);
}

/* Real time, less that for which the case has been held. */
static inline int64_t case_clock_running_ns(const struct case_clock *clock)
{
    return clock_now_ns() - clock->stopped_ns;
}

#endif
