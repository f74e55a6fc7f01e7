/* likeness.h - taking on the set-up of one of the user's running processes. */
#ifndef FABDIAG_HOST_LIKENESS_H
#define FABDIAG_HOST_LIKENESS_H

#include "fabdiag/util/error.h"

/* Gives this process that one's provider settings and limits. `which` is its id or its name.
 * Returns the folder of its libfabric, which the caller frees; or NULL. */
char *likeness_adopt(const char *which, struct error *error);

#endif
