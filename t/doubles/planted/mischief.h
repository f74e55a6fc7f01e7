/* mischief.h - what defects of several subjects have in common. */
#ifndef DOUBLES_PLANTED_MISCHIEF_H
#define DOUBLES_PLANTED_MISCHIEF_H

#include "../wrap/endpoint.h"

#define KIB ((size_t)1024)
#define MS INT64_C(1000) /* In microseconds. */

/* A send that has a completion, so not an inject. */
bool mischief_is_send(const struct operation *operation);

/* A receive of one message into a buffer, so not a peek, a discard or a multi-receive. */
bool mischief_is_receive(const struct operation *operation);

/* Such a receive that the base has yet to complete. Accepts NULL. */
bool mischief_is_posted_receive(const struct operation *operation);

bool mischief_is_failed_send(const struct operation *operation,
                             const struct fi_cq_err_entry *entry);

/* A send of one piece and at least that many bytes. */
bool mischief_is_contiguous_send(const struct operation *operation, size_t least);

/* Reports an outcome that the base has not, and mutes the one that the base may yet report. */
void mischief_preempt(struct operation *operation, int error);

/* The application's byte at that offset, which must be within the operation's length. */
unsigned char *mischief_byte(const struct operation *operation, size_t offset);

/* Gives the base a copy of the operation's memory instead, and returns the copy. */
unsigned char *mischief_bounce(struct operation *operation);

/* Has the operation forwarded once the delay has passed. */
void mischief_forward_later(struct operation *operation, int64_t delay_us);

/* Runs what is deferred and then forwards the operation, so that it overtakes nothing. */
ssize_t mischief_forward_in_order(struct operation *operation);

/* A post hook that puts the time, in microseconds, in the note and passes the call on. */
ssize_t mischief_note_time(struct operation *operation);

/* A cancel hook that sets the note of a posted receive, and passes the call on. */
ssize_t mischief_note_cancel(struct endpoint *endpoint, void *context);

/* Moves a posted receive behind all others, unless it has matched. It needs mischief_finish_requeue
 * as the complete hook, and may free any operation that has finished. */
void mischief_requeue(struct operation *receive);
void mischief_finish_requeue(struct operation *operation, struct fi_cq_err_entry *entry);

/* The application still holds the region, but its key is dead. Accepts NULL. */
void mischief_evict(struct region *region);

/* Blocks for far longer than any watchdog, but not for ever. */
void mischief_stall(void);

#endif
