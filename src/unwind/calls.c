#include "calls.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define WATCHER "fabdiag-watch.so"

/* Fortran's bindings add these, and versioned symbols the last. */
static void cut_suffixes(char *name)
{
    static const char *const suffixes[] = {"_", "_", "_f08ts", "_f08", "_f"};
    name[strcspn(name, "@.")] = '\0';
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (text_ends_with(name, suffixes[i]))
            name[strlen(name) - strlen(suffixes[i])] = '\0';
}

struct phrase calls_mpi_name(const struct stack_frame *frame)
{
    const char *function = frame->function + (tolower((unsigned char)*frame->function) == 'p');
    bool is_python = !*frame->module;
    /* A program may well have an mpi_setup of its own, but MPI_ is reserved. */
    bool is_mpi = frame->is_program ? text_starts_with(function, "MPI_")
                                    : strncasecmp(function, "mpi_", 4) == 0;
    if (is_python || !is_mpi || !function[4])
        return phrase("%s", "");
    struct phrase name = phrase("MPI_%s", function + 4);
    for (char *letter = name.text + 4; *letter; letter++)
        *letter = (char)(letter == name.text + 4 ? toupper : tolower)((unsigned char)*letter);
    cut_suffixes(name.text);
    return name;
}

/* libfabric's interface is mostly inline functions, which end up in the caller's module. */
static bool is_libfabric_call(const struct stack_frame *frame)
{
    return text_starts_with(frame->function, "fi_") && !frame->is_program;
}

int calls_find(const struct thread_stack *thread)
{
    for (int i = (int)thread->frames.count - 1; i >= 0; i--)
        if (*calls_mpi_name(&thread->frames.items[i]).text)
            return i;
    for (int i = (int)thread->frames.count - 1; i >= 0; i--)
        if (is_libfabric_call(&thread->frames.items[i]))
            return i;
    return -1;
}

/* Where their debugging information is installed, these have lines as a program's libraries do. */
static bool is_runtime(const char *module)
{
    static const char *const patterns[] = {
        "ld-*",       "libc.*",      "libc-*",       "libm.*",      "libm-*",
        "libmvec*",   "libpthread*", "librt*",       "libdl*",      "libgcc*",
        "libstdc++*", "libc++*",     "libgfortran*", "libgomp*",    "libomp*",
        "libiomp*",   "lib*san.so*", "libmpi*",      "libopen-*",   "libmca_*",
        "mca_*",      "libpmi*",     "libevent*",    "libfabric*",  "lib*-fi.so",
        "libucp*",    "libucs*",     "libuct*",      "libibverbs*", "libpsm*",
        "libcxi*",    "libcuda*",    "python*",      "libpython*",  "*.cpython-*",
        WATCHER,      "[*"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (text_matches(patterns[i], module))
            return true;
    return false;
}

bool calls_is_program(const struct stack_frame *frame, bool is_in_executable)
{
    bool is_system_header = text_starts_with(frame->file, "/usr/include/") ||
                            strstr(frame->file, "/include/c++/") ||
                            strstr(frame->file, "/include/rdma/");
    return (is_in_executable || frame->line) && !is_runtime(frame->module) && !is_system_header &&
           !text_equal(frame->function, "_start");
}

bool calls_is_watcher(const struct stack_frame *frame)
{
    return text_equal(frame->module, WATCHER);
}
