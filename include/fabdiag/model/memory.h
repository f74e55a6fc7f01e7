/* memory.h - what a scenario's steps do to its named buffers and their registrations. */
#ifndef FABDIAG_MODEL_MEMORY_H
#define FABDIAG_MODEL_MEMORY_H

#include "fabdiag/model/model.h"

/* A step, for the sake of refusing it. */
struct attempt {
    const char *name;
    const struct position *position;
};

/* These keep a copy, with its number set. */
struct buffer *memory_add_buffer(struct model *model, struct buffer buffer);
struct region *memory_add_region(struct model *model, struct region region);
/* The latest of that name, or NULL. */
struct buffer *memory_find_buffer(const struct model *model, const char *name);
struct region *memory_find_region(const struct model *model, const char *name);

/* Notes that the rank fills the range afresh, and returns the payload to do it with. */
uint32_t memory_fill(struct model *model, struct buffer *buffer, struct memory_range range);
/* Whether a write or an atomic that has ended may still be on its way there. */
bool memory_awaits_landing(const struct region *region);
void memory_close_region(struct region *region);
void memory_lose_process(struct model *model, uint32_t process);

/* These refuse the scenario if the step is illegal. */

/* The buffer must be in the rank's process. */
bool memory_check_owner(struct model *model, const struct position *position,
                        const struct buffer *buffer, int rank);
/* None of its own ranks' operations may be using the range. With `writes` false, those that only
 * read it do not matter. */
bool memory_check_idle(struct model *model, struct attempt step, const struct buffer *buffer,
                       struct memory_range range, bool writes);
/* No page under the range may be registered. */
bool memory_check_unregistered(struct model *model, struct attempt step,
                               const struct buffer *buffer, struct memory_range range,
                               uint64_t page_size);
/* An atomic's target must be aligned for its type. */
bool memory_check_aligned(struct model *model, const struct position *position,
                          const struct region *region, const struct post_command *post);
/* No operation may be using the region's descriptor. */
bool memory_check_unused(struct model *model, const struct position *position,
                         const struct region *region);

#endif
