/* hostlist.h - lists of hosts as Slurm writes them: "n[01-03,07],login". */
#ifndef FABDIAG_UTIL_HOSTLIST_H
#define FABDIAG_UTIL_HOSTLIST_H

#include "fabdiag/util/json.h"
#include "fabdiag/util/text.h"

/* From an array of names, which keep their order. The caller frees it. */
char *hostlist_write(const json_t *hosts);
/* The same for a sentence, where a long list is cut short. */
struct phrase hostlist_phrase(const json_t *hosts);
/* The host at that place, from 0; "" if there is none, or a name has several brackets. */
struct phrase hostlist_item(const char *list, uint64_t index);

#endif
