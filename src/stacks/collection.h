/* collection.h - what a task and all below it have found. It does no I/O. */
#ifndef FABDIAG_STACKS_COLLECTION_H
#define FABDIAG_STACKS_COLLECTION_H

#include "fabdiag/stacks/merge.h"
#include "fabdiag/stacks/stacks.h"
#include "ranks.h"

/* A zeroed one is empty. */
struct collection {
    struct stack_merge merge;
    json_t *launches; /* the number of ranks that each has, by its name */
    struct rank_list answered_tasks;
    char *error; /* of the first search that has failed, or NULL */
};

void collection_note_launch(struct collection *collection, const char *name, int64_t rank_count);
/* All but the merge, which travels in parts of its own. The caller owns it. */
json_t *collection_pack(const struct collection *collection);
void collection_add(struct collection *collection, const json_t *packed);
/* For task 0. `hosts` has those of all tasks, and "" for one that has not joined. The caller owns
 * the report, which is NULL after an error. */
json_t *collection_conclude(struct collection *collection, const struct stacks_request *request,
                            const json_t *hosts, struct stacks_outcome *outcome);
void collection_free(struct collection *collection);

#endif
