/* holding.h - the memory of one scenario operation: a buffer of its own, or part of a named one.
 * Afterwards an own buffer is kept in quarantine, to catch a provider that still touches it. */
#ifndef FABDIAG_WORKER_HOLDING_H
#define FABDIAG_WORKER_HOLDING_H

#include "buffer.h"
#include "operation.h"

struct holding;

/* Fills the memory and points the operation's transfer at it. A failure to register it, where the
 * provider demands that, leaves trouble->status set and still returns the holding. */
struct holding *holding_create(struct rank *rank, struct operation *operation,
                               const struct post_command *command, uint32_t payload,
                               struct trouble *trouble);

/* For a multi-receive buffer: describes a part and makes it blank again, so that a second entry for
 * the same bytes cannot pass; and checks that all of it is blank. */
void holding_take_part(struct holding *holding, size_t at, size_t size, struct contents *contents);
void holding_check_blank(const struct holding *holding);
void holding_describe(const struct holding *holding, struct contents *contents);

/* For when libfabric has let go of the memory: checks it, then overwrites it. Accepts NULL. */
void holding_release(struct rank *rank, struct holding *holding);

/* Checks and frees everything in quarantine. */
void holdings_flush(struct rank *rank);

#endif
