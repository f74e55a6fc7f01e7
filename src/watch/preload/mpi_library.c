#include "mpi_library.h"

#include "symbols.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    MPICH_WORLD = 0x44000000
};

struct local_binding {
    struct segment callers;
    void *function;
    struct local_binding *next;
};

/* What has been bound to must stay where it is. */
static void keep_loaded(const void *address)
{
    Dl_info file;
    if (dladdr(address, &file))
        dlopen(file.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    dlerror();
}

static void *bind_anew(struct binding *binding, const char *name, const void *caller)
{
    void *global = real_dlsym()(RTLD_NEXT, name);
    void *function = symbol_for(caller, name);
    /* A caller need not name MPI among its needs, and a tail call hides it. */
    function = function ? function : symbol_anywhere(name);
    if (!function)
        return NULL;
    keep_loaded(function);
    struct local_binding *local = global ? NULL : malloc(sizeof *local);
    binding->global = global;
    if (local) {
        *local = (struct local_binding){segment_of(caller), function, binding->locals};
        while (!atomic_compare_exchange_weak(&binding->locals, &local->next, local))
            continue;
    }
    return function; // NOLINT(clang-analyzer-unix.Malloc): the list keeps it
}

void *binding_find(struct binding *binding, const char *name, const void *caller)
{
    for (const struct local_binding *local = binding->locals; local; local = local->next)
        if ((uintptr_t)caller - local->callers.start < local->callers.size)
            return local->function;
    int cause = errno;
    void *function = bind_anew(binding, name, caller);
    errno = cause;
    return function;
}

struct type_measure type_measure_for(const void *function)
{
    Dl_info file;
    int cause = errno;
    struct type_measure measure = {segment_of(function), NULL};
    if (dladdr(function, &file))
        measure.function =
            (__typeof__(measure.function))symbol_in(file.dli_fname, "PMPI_Type_size");
    errno = cause;
    return measure;
}

static enum tag_layout layout_of(const char *library)
{
    /* Since 5.0 the part that opens the fabric may be OPAL, which lies below MPI. */
    if (symbol_in(library, "opal_init_util") || symbol_in(library, "ompi_mpi_comm_world"))
        return TAGS_OPEN_MPI;
    void *mpich = symbol_in(library, "MPIR_Dup_fn");
    return !mpich ? TAGS_RAW : file_has_text(mpich, "I_MPI_FABRICS") ? TAGS_INTEL_MPI : TAGS_MPICH;
}

void mpi_note_calls(struct watch_page *watched, const void *function)
{
    Dl_info file;
    watched->mpi_visibility = MPI_CALLS_SEEN;
    /* The standard's own ABI has other constants. */
    if (!dladdr(function, &file) || strstr(file.dli_fname, "libmpi_abi"))
        return;
    void *world = symbol_in(file.dli_fname, "ompi_mpi_comm_world");
    /* A program that names it has its own copy, which is the one in use. */
    void *copy = real_dlsym()(RTLD_DEFAULT, "ompi_mpi_comm_world");
    dlerror();
    if (world) {
        watched->mpi_world = (uintptr_t)(copy ? copy : world);
        watched->mpi_abi = MPI_ABI_OPEN_MPI;
    } else if (symbol_in(file.dli_fname, "MPIR_Dup_fn")) {
        watched->mpi_world = MPICH_WORLD;
        watched->mpi_abi = MPI_ABI_MPICH;
    }
}

/* The layout goes by the library that calls, since a program may use MPI and libfabric side by
 * side. An MPI that is linked statically shows only in its messages. */
void mpi_note_fabric_user(struct watch_page *watched, const void *caller)
{
    Dl_info file;
    enum tag_layout layout = dladdr(caller, &file) && strstr(file.dli_fname, ".so")
                                 ? layout_of(file.dli_fname)
                                 : TAGS_RAW;
    if (layout != TAGS_RAW)
        watched->tag_layout = layout;
    if (watched->mpi_visibility == MPI_ABSENT &&
        (layout != TAGS_RAW || file_has_text(caller, "MPI_Init")))
        watched->mpi_visibility = MPI_CALLS_HIDDEN;
}
