/* times.h - a thread's time, divided between waiting and work.
 *
 * The thread marks the end of each stretch, which costs one look at the processor's counter. Only
 * when some 100 us have passed does it read its clocks, and all that time goes to the stretch that
 * has just ended. So long stretches are exact, and short ones are sampled by their length. */
#ifndef FABDIAG_WATCH_PRELOAD_TIMES_H
#define FABDIAG_WATCH_PRELOAD_TIMES_H

#include "process.h"

#include <time.h>

enum {
    /* A tick is a nanosecond or a good part of one. */
    TICKS_TO_SETTLE = 1 << 18,
    TICKS_BETWEEN_POLLS = 1 << 15, /* in a loop that does nothing else */
    BRIEF_BYTES = 4096,
};

enum stretch {
    STRETCH_WORK,
    STRETCH_WAIT,
    STRETCH_AFTER_POLL, /* computing is work, but sleeping is a way to wait */
};

static inline uint64_t times_ticks(void)
{
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
#endif
}

void times_settle(struct thread *thread, enum stretch stretch) __attribute__((cold));
/* Counts afresh from now, as when MPI has started up. */
void times_start(struct thread *thread);

static inline void times_mark(struct thread *thread, enum stretch stretch)
{
    struct stopwatch *stopwatch = &thread->stopwatch;
    uint64_t now = times_ticks();
    if (stretch == STRETCH_AFTER_POLL && now - stopwatch->marked_ticks < TICKS_BETWEEN_POLLS)
        stretch = STRETCH_WAIT;
    stopwatch->marked_ticks = now;
    if (now - stopwatch->settled_ticks > TICKS_TO_SETTLE)
        times_settle(thread, stretch);
}

/* libfabric's calls count only where the program has no MPI whose calls do. One that moves little
 * is not marked, so that nothing comes between a small message and the answer to it. */

static inline bool times_go_by_fabric(const struct thread *thread)
{
    return thread && atomic_load_explicit(&thread->watched->mpi_visibility, memory_order_relaxed) !=
                         MPI_CALLS_SEEN;
}

/* Accepts NULL, and returns it. */
static inline struct thread *times_enter_fabric(struct thread *thread)
{
    if (times_go_by_fabric(thread))
        times_mark(thread, thread->stopwatch.has_found_nothing ? STRETCH_AFTER_POLL : STRETCH_WORK);
    return thread;
}

static inline void times_leave_fabric(struct thread *thread, bool has_found_nothing, bool is_brief)
{
    thread->stopwatch.has_found_nothing = has_found_nothing;
    if (!is_brief && times_go_by_fabric(thread))
        times_mark(thread, STRETCH_WAIT);
}

#endif
