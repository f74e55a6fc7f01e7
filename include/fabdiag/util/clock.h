/* clock.h - monotonic time in nanoseconds. */
#ifndef FABDIAG_UTIL_CLOCK_H
#define FABDIAG_UTIL_CLOCK_H

#include <stdint.h>
#include <time.h>

#define MICROSECOND INT64_C(1000)
#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)

static inline int64_t clock_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

/* A negative span becomes zero. */
static inline struct timespec clock_timespec(int64_t span_ns)
{
    if (span_ns < 0)
        span_ns = 0;
    return (struct timespec){.tv_sec = span_ns / SECOND, .tv_nsec = span_ns % SECOND};
}

static inline void clock_sleep(int64_t span_ns)
{
    struct timespec span = clock_timespec(span_ns);
    nanosleep(&span, NULL);
}

/* However starved a thread is, this share of the time counts, so that a call that spins on
 * sched_yield among busy neighbours still gets its verdict. */
#define LEAST_SHARE_OF_TIME 10

#endif
