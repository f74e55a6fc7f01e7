/* sysfs.h - the folders and one-line files of sysfs. Devices come and go and drivers refuse reads,
 * so nothing here fails: text comes back empty, and a count as NO_COUNT. */
#ifndef FABDIAG_HOST_SYSFS_H
#define FABDIAG_HOST_SYSFS_H

#include "fabdiag/util/memory.h"
#include "fabdiag/util/text.h"

#include <dirent.h>

enum {
    NO_COUNT = -1
};

struct listing {
    struct dirent **items;
    size_t count;
};

/* In natural order: eth2 before eth10. */
struct listing sysfs_list(const char *folder);
void sysfs_free_listing(struct listing *listing);

/* The first line, without its newline. */
struct phrase sysfs_line(const char *folder, const char *file);
/* The last part of the path that a symbolic link holds. */
struct phrase sysfs_link_name(const char *folder, const char *link);
/* Of a file that holds a number and nothing else. */
int64_t sysfs_count(const char *folder, const char *file);

/* The digits that the text starts with, if the end or one of `terminators` follows them. */
int64_t sysfs_parse_count(const char *text, const char *terminators);

/* NO_COUNT if an operand is, or if the result does not fit. */
int64_t sysfs_sum(int64_t a, int64_t b);
int64_t sysfs_scale(int64_t count, int64_t factor);

#endif
