/* calls.h - which frames of a stack are calls into MPI or libfabric. */
#ifndef FABDIAG_UNWIND_CALLS_H
#define FABDIAG_UNWIND_CALLS_H

#include "fabdiag/unwind/stack.h"

/* The name in MPI's C binding, whatever the language or profiling prefix; else "". */
struct phrase calls_mpi_name(const struct stack_frame *frame);
/* The index of the outermost frame of MPI's interface, or else of libfabric's, or else -1. */
int calls_find(const struct thread_stack *thread);

#endif
