/* ranks.h - lists of ranks, and findings about them. */
#ifndef FABDIAG_STACKS_RANKS_H
#define FABDIAG_STACKS_RANKS_H

#include "fabdiag/stacks/merge.h"

/* For qsort, of anything that begins with its rank. */
int rank_compare(const void *left, const void *right);
void rank_list_sort(struct rank_list *ranks);
json_t *rank_list_to_json(const struct rank_list *ranks);
struct phrase rank_list_phrase(const struct rank_list *ranks);
/* As fabdiag-watch(1) has them. It takes over the message. */
json_t *rank_list_finding(const struct rank_list *ranks, const char *kind, char *message);

#endif
