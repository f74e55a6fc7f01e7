/* calls.h - which frames are calls into MPI or libfabric, and which are the program's. */
#ifndef FABDIAG_UNWIND_CALLS_H
#define FABDIAG_UNWIND_CALLS_H

#include "fabdiag/unwind/stack.h"

/* The name in MPI's C binding, whatever the language or profiling prefix; else "". */
struct phrase calls_mpi_name(const struct stack_frame *frame);
/* The index of the outermost frame of MPI's interface, or else of libfabric's, or else -1. */
int calls_find(const struct thread_stack *thread);
/* For a native frame, in the process's executable or else in a library. */
bool calls_is_program(const struct stack_frame *frame, bool is_in_executable);
/* Whether it is in fabdiag-watch.so. */
bool calls_is_watcher(const struct stack_frame *frame);

#endif
