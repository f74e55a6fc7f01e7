/* posting.h - entering operations in the model, and having their rank post them. */
#ifndef FABDIAG_INTERPRET_POSTING_H
#define FABDIAG_INTERPRET_POSTING_H

#include "branch.h"

/* Sends the command with branch_tell. `id` and `region` may be NULL. */
struct batch *posting_start(struct branch *branch, int rank, struct post_command post,
                            const char *id, struct region *region);
/* The time that the pending operations may take on top of any deadline. */
int64_t posting_allowance_ns(const struct case_run *run);

#endif
