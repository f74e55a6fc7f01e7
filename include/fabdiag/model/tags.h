/* tags.h - the rule by which a tag matches, from fi_tagged(3). */
#ifndef FABDIAG_MODEL_TAGS_H
#define FABDIAG_MODEL_TAGS_H

#include <stdbool.h>
#include <stdint.h>

/* `carried` has the bits that count: those that the provider carries, or fewer. */
static inline bool tag_matches(uint64_t receive_tag, uint64_t ignore, uint64_t message_tag,
                               uint64_t carried)
{
    return !((receive_tag ^ message_tag) & ~ignore & carried);
}

#endif
