/* The ways in. All else in libfabric is reached through the tables of the objects that it returns,
 * so fi_fabric is the one function to stand in for, whether it is linked or looked up. */
#include "crash.h"
#include "mpi_library.h"
#include "objects.h"
#include "symbols.h"

#include <dlfcn.h>
#include <string.h>

typedef int fabric_opener(struct fi_fabric_attr *attributes, struct fid_fabric **fabric,
                          void *context);

static void *find_real(const char *name)
{
    void *next = real_dlsym()(RTLD_NEXT, name);
    return next ? next : symbol_in("libfabric.so.1", name);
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
        thread->watched->libfabric = version ? version() : FI_VERSION(1, 0);
        mpi_note_fabric_user(thread->watched, __builtin_return_address(0));
        fabric_follow(*fabric);
        if (!thread->mpi_frame)
            crash_catch_signals(thread->watched);
    }
    return (int)thread_leave(thread, result);
}

#ifdef DLSYM_VERSION
static bool asks_library_for_opener(const void *library, const char *name)
{
    return library != RTLD_NEXT && library != RTLD_DEFAULT && strcmp(name, "fi_fabric") == 0;
}

/* An older version of it takes other structs, and is left alone. */
__attribute__((noinline)) static void *in_place_of_opener(void *found)
{
    return found && found == find_real("fi_fabric") ? (void *)fi_fabric : found;
}

static bool is_mpi_name(const char *name)
{
    name += *name == 'P';
    return name[0] == 'M' && name[1] == 'P' && name[2] == 'I' && name[3] == '_';
}

/* Whether only this library has it, so that the program would take itself for one with MPI. */
__attribute__((noinline)) static bool is_only_ours(void *library, const char *name,
                                                   const void *caller)
{
    /* It is next for whatever comes before it. */
    return (library == RTLD_NEXT || address_is_ours(real_dlsym()(library, name))) &&
           !symbol_for(caller, name);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
EXPORTED void *dlsym(void *library, const char *name)
{
    if (asks_library_for_opener(library, name))
        return in_place_of_opener(real_dlsym()(library, name));
    /* Looking past this library fails, and leaves the right message for dlerror. */
    if (is_mpi_name(name) && is_only_ours(library, name, __builtin_return_address(0))) {
        void *volatile none = real_dlsym()(RTLD_NEXT, name);
        return none;
    }
    return real_dlsym()(library, name);
}

/* Intel MPI's way. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
EXPORTED void *dlvsym(void *library, const char *name, const char *version)
{
    if (asks_library_for_opener(library, name))
        return in_place_of_opener(real_dlvsym()(library, name, version));
    return real_dlvsym()(library, name, version);
}
#endif
