/* mpi_library.h - which MPI a program has, and where that has its functions. */
#ifndef FABDIAG_WATCH_PRELOAD_MPI_LIBRARY_H
#define FABDIAG_WATCH_PRELOAD_MPI_LIBRARY_H

#include "process.h"

struct local_binding;

/* Where one of our functions leads. Modules that were opened for their own use may each have
 * another MPI, such as a solver's serial stand-in beside the real one. */
struct binding {
    void *_Atomic global;
    struct local_binding *_Atomic locals;
};

/* NULL if no MPI has the function. */
void *binding_find(struct binding *binding, const char *name, const void *caller);

/* For the MPI that has `function`. */
struct type_measure type_measure_for(const void *function) __attribute__((cold));

/* `function` is the real one that the program is about to call. */
void mpi_note_calls(struct watch_page *watched, const void *function);
/* For the code at `caller`, which has opened a fabric. */
void mpi_note_fabric_user(struct watch_page *watched, const void *caller);

#endif
