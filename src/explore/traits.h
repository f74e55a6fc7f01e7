/* traits.h - words for what a plan does beyond the plainest exchange. A set of them, one word with
 * a bit for each, describes the situation that triggers a defect. fabdiag-explore(1) defines them.
 */
#ifndef FABDIAG_EXPLORE_TRAITS_H
#define FABDIAG_EXPLORE_TRAITS_H

#include "fabdiag/util/json.h"
#include "plan.h"

enum {
    LARGE_BYTES = 64 * 1024
};

enum trait {
    TRAIT_TAGGED,
    TRAIT_HIGH_TAG,
    TRAIT_MASK,
    TRAIT_DIRECTED,
    TRAIT_UNTAGGED_DIRECTED,
    TRAIT_DIRECTED_BEHIND_WILDCARD,
    TRAIT_DATA,
    TRAIT_INJECT,
    TRAIT_IOV,
    TRAIT_BURST,
    TRAIT_EMPTY,
    TRAIT_ODD_SIZE,
    TRAIT_OVER_INJECT,
    TRAIT_RENDEZVOUS,
    TRAIT_LARGE,
    TRAIT_UNEXPECTED,
    TRAIT_MASKED_UNEXPECTED,
    TRAIT_OVERTAKING,
    TRAIT_OVERTAKING_UNTAGGED,
    TRAIT_SEND_OVERTAKING,
    TRAIT_TRUNCATION,
    TRAIT_LONG_TRUNCATION,
    TRAIT_TRUNCATION_STATUS,
    TRAIT_TRUNCATION_LENGTHS,
    TRAIT_PEEK,
    TRAIT_CLAIM,
    TRAIT_DISCARD,
    TRAIT_LONG_DISCARD,
    TRAIT_MULTI,
    TRAIT_MULTI_RELEASE,
    TRAIT_COMPLETION_LEVEL,
    TRAIT_UNHEARD_DELIVERY,
    TRAIT_CANCEL,
    TRAIT_CANCEL_UNTAGGED_DIRECTED,
    TRAIT_CANCEL_TRANSMIT,
    TRAIT_CANCEL_UNKNOWN,
    TRAIT_BLOCK,
    TRAIT_BLOCK_EXPIRES,
    TRAIT_WRITE,
    TRAIT_READ,
    TRAIT_EMPTY_RMA,
    TRAIT_REFUSED_WRITE,
    TRAIT_REFUSED_READ,
    TRAIT_BUFFER,
    TRAIT_MISALIGN,
    TRAIT_RIGHTS,
    TRAIT_REMAP,
    TRAIT_REMAP_SYSCALL,
    TRAIT_REMAP_MREMAP,
    TRAIT_STALL,
    TRAIT_PAUSE,
    TRAIT_FREEZE,
    TRAIT_CLOSE,
    TRAIT_KILL,
    TRAIT_RETURN,
    TRAIT_REINSERT,
    TRAIT_LOST_SENDER,
    TRAIT_LOST_LONG_SENDER,
    TRAIT_LEFT_PENDING,
    TRAIT_SEPARATE_QUEUES,
    TRAIT_REUSE_CONTEXTS,
    TRAIT_LAZY_CONNECT,
    TRAIT_COUNT,
};

#define ENDPOINT_TRAITS \
    (BIT(TRAIT_SEPARATE_QUEUES) | BIT(TRAIT_REUSE_CONTEXTS) | BIT(TRAIT_LAZY_CONNECT))

/* A plan is to avoid having all the traits of any one of these sets. */
struct triggers {
    ARRAY(uint64_t) sets;
};

static inline bool traits_include(uint64_t traits, uint64_t set)
{
    return (traits & set) == set;
}

bool triggers_match(const struct triggers *triggers, uint64_t traits);
/* Reads a set such as "truncation + rendezvous". */
bool traits_parse(const struct node *node, uint64_t *set, struct error *error);
json_t *traits_to_json(uint64_t set);
/* Those that a move has by its fields alone. The oracle adds those that depend on other moves. */
uint64_t traits_of_move(const struct move *move, const struct limits *limits);

#endif
