/* thread_status.h - what /proc shows of a process's threads. Reading it disturbs nothing. */
#ifndef FABDIAG_UNWIND_THREAD_STATUS_H
#define FABDIAG_UNWIND_THREAD_STATUS_H

#include "fabdiag/util/memory.h"
#include "system_calls.h"

struct thread_ids {
    ARRAY(pid_t) all;
};

struct thread_status {
    char state;     /* the letter that ps shows; 'X' if it has gone */
    int64_t sleeps; /* how often it has gone to sleep */
    bool is_still;  /* it is not running, and the rest is known */
    struct system_call call;
    uint64_t sp;
    uint64_t pc;
};

/* Of read, write, sendfile and their like, once they have returned. send and recv do not count. */
struct thread_transfers {
    int64_t calls;
    int64_t bytes;
    int64_t user_ticks; /* its CPU time outside the kernel */
};

struct thread_transfers thread_status_transfers(pid_t process, pid_t thread);
struct thread_ids thread_status_list(pid_t process);
struct thread_status thread_status_read(pid_t process, pid_t thread);

#endif
