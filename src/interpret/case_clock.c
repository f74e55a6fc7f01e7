#include "case_clock.h"

/* Longer gaps mean that the agent itself was stopped or starved. */
#define LONGEST_TICK_NS (200 * MILLISECOND)

static int64_t largest_debt(const struct case_clock *clock)
{
    int64_t largest = 0;
    ARRAY_EACH(debt, clock->cpu_debts_ns)
        largest = LARGER(largest, *debt);
    return largest;
}

void case_clock_add_debt(struct case_clock *clock, uint32_t process, int64_t waited_ns)
{
    clock->cpu_debts_ns.count = LARGER(clock->cpu_debts_ns.count, (size_t)process + 1);
    ARRAY_RESERVE(clock->cpu_debts_ns, clock->cpu_debts_ns.count);
    clock->cpu_debts_ns.items[process] += waited_ns;
}

void case_clock_advance(struct case_clock *clock, int64_t real_ns, bool spares_timeout)
{
    int64_t interval = SMALLER(real_ns - clock->last_real_ns, LONGEST_TICK_NS);
    int64_t repaid = SMALLER(largest_debt(clock), interval - interval / LEAST_SHARE_OF_TIME);
    ARRAY_EACH(debt, clock->cpu_debts_ns)
        *debt = LARGER(*debt - repaid, 0);
    int64_t counted = case_clock_is_stopped(clock) ? 0 : interval - repaid;
    clock->stopped_ns += case_clock_is_stopped(clock) ? real_ns - clock->last_real_ns : 0;
    clock->timeout_ns += spares_timeout ? counted : 0;
    clock->now_ns += counted;
    clock->last_real_ns = real_ns;
}

bool case_clock_has_passed(const struct case_clock *clock, int64_t deadline_ns)
{
    int64_t overdue = clock->now_ns - deadline_ns;
    return overdue >= 0 && !case_clock_is_stopped(clock) &&
           overdue >= largest_debt(clock) / LEAST_SHARE_OF_TIME;
}

void case_clock_allow(struct case_clock *clock, int64_t time_ns)
{
    if (!clock->is_timeout_fixed && clock->timeout_ns < INT64_MAX / 4)
        clock->timeout_ns += SMALLER(time_ns, INT64_MAX / 4);
}
