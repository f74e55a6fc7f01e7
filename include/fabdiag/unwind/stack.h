/* stack.h - what the threads of one process are doing, and where in the source. It does no I/O. */
#ifndef FABDIAG_UNWIND_STACK_H
#define FABDIAG_UNWIND_STACK_H

#include "fabdiag/util/json.h"
#include "fabdiag/util/memory.h"
#include "fabdiag/util/text.h"

/* Texts are owned, and "" where they are not known. */
struct stack_frame {
    char *function;
    char *file;
    int line;        /* or 0 */
    char *module;    /* the file name of the program or library; "" for a Python function */
    bool is_program; /* the user's own code, and not MPI's, the system's or an interpreter's */
};

enum thread_activity {
    THREAD_UNKNOWN,   /* it runs, but its stack cannot be read */
    THREAD_COMPUTING, /* it runs, mostly outside MPI and libfabric */
    THREAD_POLLING,   /* it runs, mostly in their calls or in those like sched_yield */
    THREAD_SLEEPING,  /* in one system call, or on a page fault */
    THREAD_STOPPED,   /* by a signal or a debugger */
    THREAD_CRASHED,
};

extern const char *const thread_activity_names[]; /* ends with NULL */

struct thread_stack {
    enum thread_activity activity;
    char *system_call; /* that it sleeps in, or "" */
    char *system_file; /* which that call works on, or "" */
    /* Innermost first. Of a thread that runs, only those that all samples have in common. */
    ARRAY(struct stack_frame) frames;
};

/* A zeroed one is empty. */
struct process_stacks {
    /* The first speaks for the process: one that is in MPI, or else the main thread. */
    ARRAY(struct thread_stack) threads;
    char *problem; /* why there are no frames, and what to do about it; or NULL */
};

/* A thread's stack in brief, for a sentence. Texts are "" where they are not known. */
struct stack_place {
    enum thread_activity activity;
    char call[64];      /* the outermost MPI function, as "MPI_Barrier", or else libfabric's */
    char function[160]; /* the program's innermost function outside that call */
    char source[160];   /* its place, as "solver.c:88" */
    char system_call[32];
    char system_file[160];
};

struct stack_place stack_place_of(const struct thread_stack *thread);
/* "waits in MPI_Barrier, at solver.c:88", "sleeps in openat on /tmp/fifo, at io.c:7" */
struct phrase stack_place_phrase(const struct stack_place *place, bool is_plural);
/* "at solver.c:88", or without a line "in solve", or "" */
struct phrase stack_place_source(const struct stack_place *place);

/* The caller owns what these return. Reading accepts NULL, and anything malformed. */
json_t *thread_stack_to_json(const struct thread_stack *thread);
struct thread_stack thread_stack_from_json(const json_t *object);
json_t *process_stacks_to_json(const struct process_stacks *stacks);
struct process_stacks process_stacks_from_json(const json_t *object);
/* The place of the first thread, from the result of process_stacks_to_json. Zeroed for NULL. */
struct stack_place stack_place_from_json(const json_t *stacks);

/* Equal for threads that are at the same place of the program. The caller frees it. */
char *thread_stack_key(const struct thread_stack *thread);
/* Keeps the outer frames that both have. In the innermost of those, the lower line stands for both.
 */
void thread_stack_keep_common(struct thread_stack *thread, const struct thread_stack *other);

void thread_stack_drop_inner(struct thread_stack *thread, size_t count);

struct thread_stack thread_stack_copy(const struct thread_stack *thread);
struct stack_frame stack_frame_copy(const struct stack_frame *frame);
void stack_frame_free(struct stack_frame *frame);
void thread_stack_free(struct thread_stack *thread);
void process_stacks_free(struct process_stacks *stacks);

#endif
