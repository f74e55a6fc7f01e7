/* process.h - the watched process: its page, and each thread's part of it.
 * This library lives in other people's programs. Whatever fails here, the program goes on. */
#ifndef FABDIAG_WATCH_PRELOAD_PROCESS_H
#define FABDIAG_WATCH_PRELOAD_PROCESS_H

#include "fabdiag/protocol/watch_page.h"

struct thread {
    struct watch_page *watched;
    struct page_thread *recorder; /* NULL until the thread's first call */
    struct watched_attempt *attempt;
    int part;       /* of the page, or NONE if it had no more */
    bool is_inside; /* a call, so any further one is the provider's own */
};

extern _Thread_local struct thread this_thread __attribute__((tls_model("initial-exec")));

/* Makes the page and hands it to the agent, once. NULL if the process is not being watched. */
struct watch_page *process_page(void);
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
