/* authorship.h - which files in a user's folder fabdiag wrote, and so may replace or delete. A
 * hidden file in the folder has the name and checksum of each. */
#ifndef FABDIAG_UTIL_AUTHORSHIP_H
#define FABDIAG_UTIL_AUTHORSHIP_H

#include "fabdiag/util/error.h"

/* Whether something is there that fabdiag did not write, or that has been edited since. */
bool authorship_is_users(const char *path);
/* Like file_replace, and notes the file as fabdiag's. */
bool authorship_write(const char *path, const char *text, struct error *error);

#endif
