/* finder.h - which files a command line's targets stand for. */
#ifndef FABDIAG_SCENARIO_FINDER_H
#define FABDIAG_SCENARIO_FINDER_H

#include "fabdiag/util/error.h"
#include "fabdiag/util/json.h"
#include "fabdiag/util/memory.h"

struct found_file {
    char *path;
    char *name; /* its path in the library, or else its file name, less the extension */
    bool in_library;
};

struct finder {
    char *library; /* NULL if it is missing */
    ARRAY(struct found_file) files;
    json_t *seen; /* their paths, as a set */
};

/* Adds a file, all the scenarios below a folder in order, or either by its name in the library.
 * NULL is the whole library. A file is never added twice. */
bool finder_add(struct finder *finder, const char *target, struct error *error);
void finder_clear(struct finder *finder);

#endif
