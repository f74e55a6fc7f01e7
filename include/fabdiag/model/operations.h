/* operations.h - telling the model of operations, from their posting to their end. */
#ifndef FABDIAG_MODEL_OPERATIONS_H
#define FABDIAG_MODEL_OPERATIONS_H

#include "fabdiag/model/model.h"

/* Numbers the operations and chooses their payloads; batch->post is then the command to send. `id`
 * and `region` may be NULL. */
struct batch *operations_post(struct model *model, int rank, struct post_command post,
                              const char *id, const struct position *position,
                              struct region *region);
/* NULL unless one has the id. */
struct batch *operations_find(const struct model *model, const char *id);
void operations_cancel(struct batch *batch);
/* Judges it. `found` is what follows it in its frame. False, with no finding, for a report that
 * fits no operation. */
bool operations_complete(struct model *model, const struct completion *completion,
                         struct bytes found);
void operations_take_backlog(struct model *model, const struct notice *notice);
/* Its operations are abandoned, those with it are excused, and its regions are lost. */
void operations_lose_endpoint(struct model *model, int rank);

/* Traffic and `threshold` use tags with the highest usable bit set. Refuses the scenario if a
 * receive that is pending on the rank could take such a message. */
bool operations_check_high_tags_free(struct model *model, int rank,
                                     const struct position *position);

#endif
