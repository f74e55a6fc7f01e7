/* extents.h - what a buffer should hold, part by part. Parts that are absent may hold anything. */
#ifndef FABDIAG_MODEL_EXTENTS_H
#define FABDIAG_MODEL_EXTENTS_H

#include "fabdiag/protocol/command.h"
#include "fabdiag/protocol/contents.h"
#include "fabdiag/util/memory.h"

struct extent {
    uint64_t at;
    struct run run;
    bool is_landing; /* a write that need only have arrived by the end of the case */
    int writer;      /* of that write */
};

/* A zeroed one knows nothing. Release with free(extents.parts.items). */
struct extents {
    ARRAY(struct extent) parts;
};

void extents_forget(struct extents *extents, struct memory_range range);
void extents_set(struct extents *extents, struct extent extent);
void extents_set_bytes(struct extents *extents, uint64_t at, struct bytes bytes);
/* Adds to `copy` the parts within the range, with offsets from the range's start. */
void extents_copy(const struct extents *extents, struct memory_range range, bool with_landing,
                  struct extents *copy);
/* Those of one writer, or with NONE of any. */
void extents_forget_landings(struct extents *extents, struct memory_range range, int writer);
bool extents_has_landing(const struct extents *extents, struct memory_range range);

/* False if the contents differ; then *wrong is what should be there, from the first wrong byte. */
bool extents_agree(const struct extents *extents, const struct contents *contents,
                   struct extent *wrong);

#endif
