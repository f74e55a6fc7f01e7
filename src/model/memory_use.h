/* memory_use.h - what operations do to named buffers.
 * Where operations race for the same bytes, nothing is expected of those bytes. */
#ifndef FABDIAG_MODEL_MEMORY_USE_H
#define FABDIAG_MODEL_MEMORY_USE_H

#include "fabdiag/model/model.h"

/* Marks the uses that a change to the range races with, and says whether there were any. */
bool memory_contest(struct buffer *buffer, const struct use *newcomer);
/* The payload that sends outstanding from the buffer carry, if there are any. */
bool memory_payload_in_flight(const struct model *model, int32_t buffer, uint32_t *payload);
void memory_begin_use(struct model *model, struct batch *batch);
void memory_end_use(struct model *model, struct batch *batch);
/* The receive has surely taken a message of that send. */
void memory_take_message(struct model *model, struct batch *receive, const struct batch *send);
void memory_check_read(struct model *model, const struct record *record,
                       const struct contents *contents);
void memory_lose_endpoint(struct model *model, int rank);

#endif
