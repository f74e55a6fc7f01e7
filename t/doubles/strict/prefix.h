/* prefix.h - FI_MSG_PREFIX: the first bytes of every send and receive belong to the provider. */
#ifndef DOUBLES_STRICT_PREFIX_H
#define DOUBLES_STRICT_PREFIX_H

#include "../wrap/operation.h"

/* False without that mode, for RMA, and for a peek or a discard, which have no buffer. */
bool prefix_applies(const struct operation *operation);

/* Scribbles over the prefix, takes it out of what the base is given, and returns where it is.
 * Aborts unless it lies within the first piece. */
void *prefix_take(struct operation *operation);

/* Aborts unless the prefix is as prefix_take left it. */
void prefix_check_intact(const void *prefix);

#endif
