/* symbols.h - finding the functions that this library stands in for. */
#ifndef FABDIAG_WATCH_PRELOAD_SYMBOLS_H
#define FABDIAG_WATCH_PRELOAD_SYMBOLS_H

#include <link.h>
#include <stdbool.h>

#define EXPORTED __attribute__((visibility("default")))

/* Standing in for dlsym takes a call that leaves no frame, since RTLD_NEXT goes by its caller.
 * These machines can do that, and the Makefile has it optimised. They also pass every argument of
 * MPI's in a word of its own. */
#if defined(__x86_64__)
#define DLSYM_VERSION "GLIBC_2.2.5"
#elif defined(__aarch64__)
#define DLSYM_VERSION "GLIBC_2.17"
#endif

typedef void *symbol_finder(void *library, const char *name);
typedef void *version_finder(void *library, const char *name, const char *version);

/* The C library's own. They call nothing that a sanitizer replaces, since that looks its
 * functions up before it is ready. */
symbol_finder *real_dlsym(void);
version_finder *real_dlvsym(void);

/* In a loaded library or what it needs, even if it was opened for one module's use only. */
void *symbol_in(const char *library, const char *name);
/* What the code at `caller` would be bound to without this library, or NULL. */
void *symbol_for(const void *caller, const char *name);
/* In the first loaded library that has it. */
void *symbol_anywhere(const char *name);
bool address_is_ours(const void *address);

struct segment {
    uintptr_t start, size;
};

/* The loaded segment that holds the address; or just that byte. */
struct segment segment_of(const void *address);
/* Whether the constants of the file that holds the address have the text. */
bool file_has_text(const void *address, const char *text);

/* A place where a loaded file keeps the address of another's function. */
struct reference {
    const char *name;
    bool is_weak;
    void **slot;
    const struct dl_phdr_info *file;
};

/* Visits the references of the loaded files to names that start with MPI_ or PMPI_. */
void mpi_references_visit(void (*visit)(const struct reference *reference), bool has_threads);
void reference_set(const struct reference *reference, void *function);

#endif
