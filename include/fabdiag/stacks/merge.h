/* merge.h - the stacks of many ranks, with equal ones stored once. It does no I/O.
 * Merges can be merged in any order, so each task of a tree passes on one for all below it. */
#ifndef FABDIAG_STACKS_MERGE_H
#define FABDIAG_STACKS_MERGE_H

#include "fabdiag/unwind/stack.h"

struct rank_list {
    ARRAY(int) all;
};

struct stack_group {
    struct rank_list ranks;
    struct thread_stack thread;
    char *problem; /* or NULL */
};

struct stack_groups {
    ARRAY(struct stack_group) all;
    json_t *places; /* in `all`, by key */
};

struct merged_rank {
    int rank;
    int pid;
    char *host;
};

/* A zeroed one is empty. */
struct stack_merge {
    struct stack_groups leading; /* of the thread that speaks for each rank */
    struct stack_groups others;
    ARRAY(struct merged_rank) ranks;
};

/* `stacks` is from process_stacks_to_json. A process that has gone is left out, and so is NULL. */
void stack_merge_add(struct stack_merge *merge, int rank, const char *host, int pid,
                     const json_t *stacks);
/* An array of parts, each small enough for a frame, which the caller owns. */
json_t *stack_merge_pack(const struct stack_merge *merge);
void stack_merge_add_part(struct stack_merge *merge, const json_t *part);
/* Puts ranks in order, and the groups with the fewest first. Nothing can be added afterwards. */
void stack_merge_finish(struct stack_merge *merge);
void stack_merge_free(struct stack_merge *merge);

/* description.c, for a finished merge; see fabdiag-stacks(1). */

/* Sets "groups" and "other_threads". */
void stack_merge_describe(const struct stack_merge *merge, json_t *document);
/* A finding for each place that ranks are at, the most common first. The caller owns the array. */
json_t *stack_merge_findings(const struct stack_merge *merge);

#endif
