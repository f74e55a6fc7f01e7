/* summary.h - one stack and activity from several samples of a thread. */
#ifndef FABDIAG_UNWIND_SUMMARY_H
#define FABDIAG_UNWIND_SUMMARY_H

#include "fabdiag/unwind/stack.h"

struct thread_sample {
    struct thread_stack stack; /* one that runs is THREAD_COMPUTING */
    bool has_woken;            /* since the sample before */
    bool is_in_polling_call;   /* such as sched_yield */
};

/* There must be at least one sample. The caller owns the result. */
struct thread_stack summary_make(const struct thread_sample *samples, size_t count);
/* For a thread that waits in fabdiag-watch.so's handler of a fatal signal: drops those frames. */
void summary_mark_crash(struct thread_stack *thread);
/* Drops the frames of fabdiag-watch.so, but for an MPI call that no other frame shows. */
void summary_hide_watcher(struct thread_stack *thread);
/* Of several threads, the one with the highest speaks for the process. */
int summary_priority(const struct thread_stack *thread, bool is_main);

#endif
