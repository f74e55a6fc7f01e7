#include "traits.h"

#include "fabdiag/util/text.h"

#include <string.h>

static const char *const names[TRAIT_COUNT + 1] = {
    [TRAIT_TAGGED] = "tagged",
    [TRAIT_HIGH_TAG] = "high-tag",
    [TRAIT_MASK] = "mask",
    [TRAIT_DIRECTED] = "directed",
    [TRAIT_UNTAGGED_DIRECTED] = "untagged-directed",
    [TRAIT_DIRECTED_BEHIND_WILDCARD] = "directed-behind-wildcard",
    [TRAIT_DATA] = "data",
    [TRAIT_INJECT] = "inject",
    [TRAIT_IOV] = "iov",
    [TRAIT_BURST] = "burst",
    [TRAIT_EMPTY] = "empty",
    [TRAIT_ODD_SIZE] = "odd-size",
    [TRAIT_OVER_INJECT] = "over-inject",
    [TRAIT_RENDEZVOUS] = "rendezvous",
    [TRAIT_LARGE] = "large",
    [TRAIT_UNEXPECTED] = "unexpected",
    [TRAIT_MASKED_UNEXPECTED] = "masked-unexpected",
    [TRAIT_OVERTAKING] = "overtaking",
    [TRAIT_OVERTAKING_UNTAGGED] = "overtaking-untagged",
    [TRAIT_SEND_OVERTAKING] = "send-overtaking",
    [TRAIT_TRUNCATION] = "truncation",
    [TRAIT_LONG_TRUNCATION] = "long-truncation",
    [TRAIT_TRUNCATION_STATUS] = "truncation-status",
    [TRAIT_TRUNCATION_LENGTHS] = "truncation-lengths",
    [TRAIT_PEEK] = "peek",
    [TRAIT_CLAIM] = "claim",
    [TRAIT_DISCARD] = "discard",
    [TRAIT_LONG_DISCARD] = "long-discard",
    [TRAIT_MULTI] = "multi",
    [TRAIT_MULTI_RELEASE] = "multi-release",
    [TRAIT_COMPLETION_LEVEL] = "completion-level",
    [TRAIT_UNHEARD_DELIVERY] = "unheard-delivery",
    [TRAIT_CANCEL] = "cancel",
    [TRAIT_CANCEL_UNTAGGED_DIRECTED] = "cancel-untagged-directed",
    [TRAIT_CANCEL_TRANSMIT] = "cancel-transmit",
    [TRAIT_CANCEL_UNKNOWN] = "cancel-unknown",
    [TRAIT_BLOCK] = "block",
    [TRAIT_BLOCK_EXPIRES] = "block-expires",
    [TRAIT_WRITE] = "write",
    [TRAIT_READ] = "read",
    [TRAIT_EMPTY_RMA] = "empty-rma",
    [TRAIT_REFUSED_WRITE] = "refused-write",
    [TRAIT_REFUSED_READ] = "refused-read",
    [TRAIT_ATOMIC] = "atomic",
    [TRAIT_PLAIN_ATOMIC] = "plain-atomic",
    [TRAIT_FETCHING_ATOMIC] = "fetching-atomic",
    [TRAIT_ATOMIC_READ] = "atomic-read",
    [TRAIT_COMPARING_ATOMIC] = "comparing-atomic",
    [TRAIT_ATOMIC_ARRAY] = "atomic-array",
    [TRAIT_LONG_ATOMIC] = "long-atomic",
    [TRAIT_ATOMIC_VECTOR] = "atomic-vector",
    [TRAIT_ATOMIC_INJECT] = "atomic-inject",
    [TRAIT_ATOMIC_BURST] = "atomic-burst",
    [TRAIT_ATOMIC_DELIVERY] = "atomic-delivery",
    [TRAIT_FLOATING_ATOMIC] = "floating-atomic",
    [TRAIT_WIDE_ATOMIC] = "wide-atomic",
    [TRAIT_ATOMIC_RACE] = "atomic-race",
    [TRAIT_ATOMIC_BESIDE_RMA] = "atomic-beside-rma",
    [TRAIT_REFUSED_ATOMIC] = "refused-atomic",
    [TRAIT_BUFFER] = "buffer",
    [TRAIT_MISALIGN] = "misalign",
    [TRAIT_RIGHTS] = "rights",
    [TRAIT_REMAP] = "remap",
    [TRAIT_REMAP_SYSCALL] = "remap-syscall",
    [TRAIT_REMAP_MREMAP] = "remap-mremap",
    [TRAIT_STALL] = "stall",
    [TRAIT_PAUSE] = "pause",
    [TRAIT_FREEZE] = "freeze",
    [TRAIT_CLOSE] = "close",
    [TRAIT_KILL] = "kill",
    [TRAIT_RETURN] = "return",
    [TRAIT_REINSERT] = "reinsert",
    [TRAIT_LOST_SENDER] = "lost-sender",
    [TRAIT_LOST_LONG_SENDER] = "lost-long-sender",
    [TRAIT_LEFT_PENDING] = "left-pending",
    [TRAIT_SEPARATE_QUEUES] = "separate-queues",
    [TRAIT_REUSE_CONTEXTS] = "reuse-contexts",
    [TRAIT_LAZY_CONNECT] = "lazy-connect",
};

struct traits traits_of_list(const enum trait *list)
{
    struct traits traits = {0};
    for (; *list != TRAIT_COUNT; list++)
        traits_add_if(&traits, true, *list);
    return traits;
}

struct traits traits_without(struct traits traits, struct traits removed)
{
    for (size_t i = 0; i < COUNT_OF(traits.words); i++)
        traits.words[i] &= ~removed.words[i];
    return traits;
}

unsigned traits_count(struct traits traits)
{
    unsigned count = 0;
    for (size_t i = 0; i < COUNT_OF(traits.words); i++)
        count += (unsigned)__builtin_popcountll(traits.words[i]);
    return count;
}

bool traits_include(struct traits traits, struct traits part)
{
    for (size_t i = 0; i < COUNT_OF(traits.words); i++)
        if (part.words[i] & ~traits.words[i])
            return false;
    return true;
}

bool traits_overlap(struct traits one, struct traits other)
{
    return !traits_include(traits_without(one, other), one);
}

bool triggers_match(const struct triggers *triggers, struct traits traits)
{
    ARRAY_EACH(set, triggers->sets)
        if (traits_include(traits, *set))
            return true;
    return false;
}

bool traits_parse(const struct node *node, struct traits *set, struct error *error)
{
    char *text = text_copy(node->text);
    char *rest = NULL;
    bool ok = true;
    *set = (struct traits){0};
    for (char *word = strtok_r(text, " +", &rest); ok && word; word = strtok_r(NULL, " +", &rest)) {
        int trait = text_index(names, word);
        if (trait >= 0)
            traits_add_if(set, true, trait);
        else
            ok = error_at(error, node->position, "unknown trait '%s'%s", word,
                          text_suggest(word, names).text);
    }
    free(text);
    return ok && (traits_count(*set) ||
                  error_at(error, node->position, "a trigger needs at least one trait"));
}

json_t *traits_to_json(struct traits set)
{
    json_t *words = json_array();
    for (int trait = 0; trait < TRAIT_COUNT; trait++)
        if (traits_have(set, trait))
            json_add_text(words, names[trait]);
    return words;
}
