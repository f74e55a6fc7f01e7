/* traits.h - words for what a plan does beyond the plainest exchange. A set of them describes the
 * situation that triggers a defect. fabdiag-explore(1) defines them. */
#ifndef FABDIAG_EXPLORE_TRAITS_H
#define FABDIAG_EXPLORE_TRAITS_H

#include "fabdiag/util/document.h"
#include "fabdiag/util/json.h"
#include "fabdiag/util/memory.h"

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
    TRAIT_ATOMIC,
    TRAIT_PLAIN_ATOMIC,
    TRAIT_FETCHING_ATOMIC,
    TRAIT_ATOMIC_READ,
    TRAIT_COMPARING_ATOMIC,
    TRAIT_ATOMIC_ARRAY,
    TRAIT_LONG_ATOMIC,
    TRAIT_ATOMIC_VECTOR,
    TRAIT_ATOMIC_INJECT,
    TRAIT_ATOMIC_BURST,
    TRAIT_ATOMIC_DELIVERY,
    TRAIT_FLOATING_ATOMIC,
    TRAIT_WIDE_ATOMIC,
    TRAIT_ATOMIC_RACE,
    TRAIT_ATOMIC_BESIDE_RMA,
    TRAIT_REFUSED_ATOMIC,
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

struct traits {
    uint64_t words[(TRAIT_COUNT + 63) / 64];
};

#define TRAITS(...) traits_of_list((const enum trait[]){__VA_ARGS__, TRAIT_COUNT})
#define ENDPOINT_TRAITS TRAITS(TRAIT_SEPARATE_QUEUES, TRAIT_REUSE_CONTEXTS, TRAIT_LAZY_CONNECT)

/* A plan is to avoid having all the traits of any one of these sets. */
struct triggers {
    ARRAY(struct traits) sets;
};

static inline bool traits_have(struct traits traits, enum trait trait)
{
    return traits.words[trait / 64] >> trait % 64 & 1;
}

static inline void traits_add_if(struct traits *traits, bool condition, enum trait trait)
{
    if (condition)
        traits->words[trait / 64] |= UINT64_C(1) << trait % 64;
}

/* The list ends with TRAIT_COUNT. */
struct traits traits_of_list(const enum trait *list);
struct traits traits_without(struct traits traits, struct traits removed);
unsigned traits_count(struct traits traits);
bool traits_include(struct traits traits, struct traits part);
bool traits_overlap(struct traits one, struct traits other);
bool triggers_match(const struct triggers *triggers, struct traits traits);
/* Reads a set such as "truncation + rendezvous". */
bool traits_parse(const struct node *node, struct traits *set, struct error *error);
json_t *traits_to_json(struct traits set);

#endif
