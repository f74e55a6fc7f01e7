/* atomics.h - the histories of atomics on a buffer, and holding them to fi_atomic(3).
 *
 * A history is judged once all of its atomics have surely been applied, and the bytes that they
 * left are then known again. One that does not fetch, or ask for delivery, may be applied at any
 * time until the buffer is inspected as a whole. */
#ifndef FABDIAG_MODEL_ATOMICS_H
#define FABDIAG_MODEL_ATOMICS_H

#include "fabdiag/model/model.h"

enum {
    /* Only overlapping arrays can add up to this, and one answer must hold it. */
    MOST_HISTORY_BYTES = 1024 * 1024
};

/* Takes the range out of the buffer's known contents. */
void atomics_begin(struct buffer *buffer, struct batch *batch, struct memory_range range);
/* Whether every atomic of the history has ended, and none can still change the memory. */
bool atomics_are_applied(const struct atomic_history *history);

/* Something else is about to change the range. Judges what the atomics there have fetched, and
 * drops their histories. */
void atomics_abandon(struct model *model, struct buffer *buffer, struct memory_range range);
/* Judges the history with the bytes that its range holds, if those are given. False, with no
 * finding, if they do not fit and `may_wait` for atomics that are on their way. The history may be
 * gone afterwards. */
bool atomics_judge(struct model *model, struct buffer *buffer, struct atomic_history *history,
                   struct bytes held, bool may_wait);

#endif
