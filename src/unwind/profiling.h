/* profiling.h - a snapshot of a running thread from the kernel's profiler. A timer's interrupt
 * takes it, so the thread is not stopped and no system call is disturbed. */
#ifndef FABDIAG_UNWIND_PROFILING_H
#define FABDIAG_UNWIND_PROFILING_H

#include "snapshot.h"

enum profiling_result {
    PROFILING_TAKEN,
    PROFILING_MISSED, /* it has gone to sleep, stays in the kernel, or gets no CPU */
    PROFILING_REFUSED,
};

enum profiling_result profiling_take_snapshot(struct snapshot *snapshot);

#endif
