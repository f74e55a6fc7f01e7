/* atomics.h - the histories of atomics on a buffer, and holding them to fi_atomic(3).
 *
 * A history is judged once all of its atomics have surely been applied, and the bytes that they
 * left are then known again. One that does not fetch, or ask for delivery, may be applied at any
 * time until a later message arrives, or the buffer is inspected as a whole. */
#ifndef FABDIAG_MODEL_ATOMICS_H
#define FABDIAG_MODEL_ATOMICS_H

#include "fabdiag/model/model.h"

enum {
    /* Only overlapping arrays can add up to this, and one answer must hold it. */
    MOST_HISTORY_BYTES = 1024 * 1024
};

/* Takes the range out of the buffer's known contents. */
void atomics_begin(struct buffer *buffer, struct batch *batch, struct memory_range range);
/* A message has been received, so its sender's atomics to that rank which had ended before it was
 * posted have been applied (ATOMIC-3). True if there were any. */
bool atomics_take_message(struct model *model, struct atomic_history *history,
                          const struct batch *send);
/* Whether every atomic of the history has ended, and none can still change the memory. */
bool atomics_are_applied(const struct atomic_history *history);

/* Something else is about to change the range. Judges what the atomics there have fetched, and
 * drops their histories. */
void atomics_abandon(struct model *model, struct buffer *buffer, struct memory_range range);
/* Judges the history. `held` has the bytes of its range, or is empty. Returns false if no order
 * explains them, which is a failure unless `may_wait` and some atomic may not have landed yet. A
 * history that has nothing more to come is dropped. */
bool atomics_judge(struct model *model, struct buffer *buffer, struct atomic_history *history,
                   struct bytes held, bool may_wait);

#endif
