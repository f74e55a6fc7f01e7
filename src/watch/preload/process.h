/* process.h - the watched process: its page, and each thread's part of it.
 * This library lives in other people's programs. Whatever fails here, the program goes on. */
#ifndef FABDIAG_WATCH_PRELOAD_PROCESS_H
#define FABDIAG_WATCH_PRELOAD_PROCESS_H

#include "fabdiag/protocol/watch_page.h"
#include "symbols.h"

/* See times.h. */
struct stopwatch {
    uint64_t marked_ticks;
    uint64_t settled_ticks;
    int64_t cpu_ns;
    int64_t queued_ns;
    int64_t off_cpu_ns; /* since `queued_ns` was read */
    int64_t off_cpu_at_work_ns;
    int64_t unassigned_ns;  /* of polls, until an operation ends and shows whom they were for */
    int32_t last_peer;      /* of the latest operation to end, plus one */
    bool has_found_nothing; /* in its last call to libfabric */
};

enum {
    KNOWN_REQUESTS = 64
};

/* An MPI request that has begun and not ended. */
struct known_request {
    int handle;
    int32_t rank_key; /* whom it is with, plus one; or 0 */
};

/* PMPI_Type_size, of the MPI whose functions lie in that segment; or NULL. */
struct type_measure {
    struct segment library;
    int (*function)(uintptr_t type, int *size);
};

struct thread {
    struct watch_page *watched;
    struct page_thread *recorder; /* NULL until the thread's first call */
    struct watched_thread *own;
    int part;              /* of the page, or NONE if it had no more */
    bool is_inside;        /* a call, so any further one is the provider's own */
    const void *mpi_frame; /* of the outermost MPI call in progress, or NULL */
    struct stopwatch stopwatch;
    bool is_in_mpi_send; /* which counts the size of its message itself */
    struct type_measure type_measure;
    int32_t request_key; /* of the request that the MPI call waits for */
    struct known_request requests[KNOWN_REQUESTS];
};

extern _Thread_local struct thread this_thread __attribute__((tls_model("initial-exec")));

/* Makes the page and hands it to the agent, once. NULL if the process is not being watched. */
struct watch_page *process_page(void);
/* NULL until then. In a forked child it is private. */
struct watch_page *process_page_so_far(void);
bool thread_take_part(struct thread *thread);

/* NULL if the call is not to be recorded. Otherwise thread_leave must follow. */
static inline struct thread *thread_enter(enum call call)
{
    struct thread *thread = &this_thread;
    if (thread->is_inside || (!thread->recorder && !thread_take_part(thread)))
        return NULL;
    thread->is_inside = true;
    page_set_call(thread->recorder, call);
    return thread;
}

/* Accepts NULL. */
static inline ssize_t thread_leave(struct thread *thread, ssize_t result)
{
    if (thread) {
        page_set_call(thread->recorder, CALL_NONE);
        thread->is_inside = false;
    }
    return result;
}

#endif
