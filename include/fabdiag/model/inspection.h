/* inspection.h - comparing what a named buffer holds with what it should.
 *
 * The expectation is taken before the rank is asked: whatever completes after that may or may not
 * be in the answer. */
#ifndef FABDIAG_MODEL_INSPECTION_H
#define FABDIAG_MODEL_INSPECTION_H

#include "fabdiag/model/model.h"

/* Release with free. */
struct inspection {
    struct buffer *buffer;
    struct memory_range range; /* to ask the buffer's rank about */
    struct batch *cause;       /* which is not settled until the answer has come; or NULL */
    uint64_t version;
    uint64_t last_atomic; /* when that was posted, if it is of a history, whose answer is plain
                             bytes; else 0 */
    size_t count;
    struct extent expected[];
};

/* Adds one to the model's due_inspections, for a batch that has just changed the buffer. */
void inspection_add_due(struct model *model, struct batch *cause, struct buffer *buffer,
                        struct memory_range range);
/* The same, for the batch that has shown all of a history's atomics to be applied. */
void inspection_add_due_for_atomics(struct model *model, struct batch *cause, struct buffer *buffer,
                                    const struct atomic_history *history);
/* The answer to one of those, with NULL data if its rank was killed first. */
void inspection_judge_due(struct model *model, const struct inspection *inspection,
                          struct bytes answer);

struct inspection *inspection_of_history(struct buffer *buffer,
                                         const struct atomic_history *history);
/* The answer to that. False if it is to be asked again, as atomics may still land, which they may
 * not once `is_overdue`. */
bool inspection_judge_history(struct model *model, const struct inspection *inspection,
                              struct bytes answer, bool is_overdue);

/* Of all from that offset on, and of the writes that are still on their way there. */
struct inspection *inspection_of_rest(const struct model *model, struct buffer *buffer,
                                      uint64_t from);
/* The answer to that. Returns the offset from which to ask again: the same while a write may still
 * land there, which it may not once `is_overdue`. */
uint64_t inspection_judge_rest(struct model *model, struct inspection *inspection,
                               struct bytes answer, bool is_overdue);

#endif
