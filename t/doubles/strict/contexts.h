/* contexts.h - FI_CONTEXT2: the provider owns an operation's context while it is outstanding.
 * Without that mode, and for an inject, these do nothing. */
#ifndef DOUBLES_STRICT_CONTEXTS_H
#define DOUBLES_STRICT_CONTEXTS_H

#include "../wrap/operation.h"

/* Aborts unless the context of an operation about to be posted is there and free. */
void contexts_check_available(const struct operation *operation);

void contexts_take(const struct operation *operation);

/* Aborts unless the context is as contexts_take left it. */
void contexts_check_intact(const struct operation *operation);

/* Leaves rubbish in it. */
void contexts_give_back(const struct operation *operation);

#endif
