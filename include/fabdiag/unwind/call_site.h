/* call_site.h - the source lines of calls that have returned, from the files alone. */
#ifndef FABDIAG_UNWIND_CALL_SITE_H
#define FABDIAG_UNWIND_CALL_SITE_H

#include "fabdiag/unwind/stack.h"

#include <sys/types.h>

struct mapped_file {
    uint64_t start;
    uint64_t end;
    char *path;
};

/* A process's program and libraries, which outlast it. A zeroed one is empty. */
struct mapped_files {
    ARRAY(struct mapped_file) all;
};

struct mapped_files mapped_files_read(pid_t process);
const struct mapped_file *mapped_files_find(const struct mapped_files *files, uint64_t address);
void mapped_files_free(struct mapped_files *files);

struct call_site {
    const char *path;
    uint64_t offset;  /* of the return address, from the start of the file's mapping */
    char source[160]; /* as "solver.c:88"; "" unless it is the program's own code, with lines */
};

/* Fills in those that a child process has found within the time. */
void call_sites_name(struct call_site *sites, size_t count, int64_t limit_ns);

#endif
