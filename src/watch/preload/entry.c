/* The ways in. All else in libfabric is reached through the tables of the objects that it returns,
 * so fi_fabric is the one function to stand in for, whether it is linked or looked up. */
#include "objects.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

typedef void *symbol_finder(void *library, const char *name);
typedef int fabric_opener(struct fi_fabric_attr *attributes, struct fid_fabric **fabric,
                          void *context);

/* Standing in for dlsym takes a call that leaves no frame, since RTLD_NEXT goes by its caller.
 * These machines can do that, and the Makefile has it optimised. */
#if defined(__x86_64__)
#define DLSYM_VERSION "GLIBC_2.2.5"
#elif defined(__aarch64__)
#define DLSYM_VERSION "GLIBC_2.17"
#endif

static symbol_finder *real_dlsym(void)
{
#ifdef DLSYM_VERSION
    return (symbol_finder *)dlvsym(RTLD_NEXT, "dlsym", DLSYM_VERSION);
#else
    return dlsym;
#endif
}

/* Also in a library that has been opened for one module's use only. */
static void *find_in(const char *library, const char *name)
{
    void *handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    void *found = handle ? real_dlsym()(handle, name) : NULL;
    if (handle)
        dlclose(handle);
    dlerror();
    return found;
}

static void *find_real(const char *name)
{
    void *next = real_dlsym()(RTLD_NEXT, name);
    return next ? next : find_in("libfabric.so.1", name);
}

/* By the library that calls, since a program may use MPI and libfabric side by side. */
static void note_tag_layout(struct watch_page *watched, const void *caller)
{
    Dl_info library;
    if (!dladdr(caller, &library) || !strstr(library.dli_fname, ".so"))
        return;
    if (find_in(library.dli_fname, "ompi_mpi_comm_world"))
        watched->tag_layout = TAGS_OPEN_MPI;
    else if (find_in(library.dli_fname, "MPIR_Dup_fn"))
        watched->tag_layout = TAGS_MPICH;
}

EXPORTED int fi_fabric(struct fi_fabric_attr *attr, struct fid_fabric **fabric, void *context)
{
    fabric_opener *open_fabric = (fabric_opener *)find_real("fi_fabric");
    if (!open_fabric)
        return -FI_ENOSYS;
    struct thread *thread =
        !this_thread.is_inside && process_page() ? thread_enter(CALL_fi_fabric) : NULL;
    int result = open_fabric(attr, fabric, context);
    if (thread && result == 0) {
        uint32_t (*version)(void) = (uint32_t(*)(void))find_real("fi_version");
        thread->watched->libfabric = version ? version() : 0;
        note_tag_layout(thread->watched, __builtin_return_address(0));
        fabric_follow(*fabric);
    }
    return (int)thread_leave(thread, result);
}

#ifdef DLSYM_VERSION
__attribute__((noinline)) static void *find_fabric_opener(void *library)
{
    void *found = real_dlsym()(library, "fi_fabric");
    return found && found == find_real("fi_fabric") ? (void *)fi_fabric : found;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
EXPORTED void *dlsym(void *library, const char *name)
{
    if (library != RTLD_NEXT && library != RTLD_DEFAULT && strcmp(name, "fi_fabric") == 0)
        return find_fabric_opener(library);
    return real_dlsym()(library, name);
}
#endif
