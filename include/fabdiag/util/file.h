/* file.h - whole files, and where the running program is. */
#ifndef FABDIAG_UTIL_FILE_H
#define FABDIAG_UTIL_FILE_H

#include "fabdiag/util/error.h"

#include <stddef.h>
#include <stdio.h>
#include <sys/types.h>

struct bytes {
    char *data; /* followed by a NUL that size does not count */
    size_t size;
};

/* Reads up to limit + 1 bytes, so that the caller can tell an oversized file. The caller frees
 * contents->data. Pipes work too. */
bool file_read(const char *path, size_t limit, struct bytes *contents, struct error *error);

/* Tells in advance whether file_replace could write there, and changes nothing. */
bool file_check_writable(const char *path, struct error *error);

/* The file ends up with all of the text or stays as it was, and keeps its mode. Devices and pipes
 * are written to. */
bool file_replace(const char *path, const char *text, struct error *error);
/* The same, but it stays open for more. NULL after a failure. */
FILE *file_begin(const char *path, const char *text, struct error *error);

/* Whether two paths lead to one place, whether or not a file is there yet. NULL leads nowhere. */
bool file_is_same(const char *one, const char *other);
/* Whether they are names of one regular file that exists. */
bool file_is_same_regular(const char *one, const char *other);
bool file_is_directory(const char *path);
/* Makes it, and any missing above it. False leaves the cause in errno. */
bool file_make_folder(const char *path, mode_t mode);

/* The real path of something named relative to this program's folder, or NULL if it does not
 * exist. The caller frees it. */
char *file_beside_program(const char *relative_path);
/* The same for another of fabdiag's programs, in a build folder or installed. */
char *file_of_own_program(const char *name);

/* The real path of something shipped with fabdiag, such as "scenarios", or NULL if it is missing.
 * The caller frees it. */
char *file_shipped(const char *name);

#endif
