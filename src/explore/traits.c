#include "traits.h"

#include "fabdiag/util/clock.h"

#include <string.h>

#define STALL_NS (100 * MILLISECOND)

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

bool triggers_match(const struct triggers *triggers, uint64_t traits)
{
    ARRAY_EACH(set, triggers->sets)
        if (traits_include(traits, *set))
            return true;
    return false;
}

bool traits_parse(const struct node *node, uint64_t *set, struct error *error)
{
    char *text = text_copy(node->text);
    char *rest = NULL;
    bool ok = true;
    *set = 0;
    for (char *word = strtok_r(text, " +", &rest); ok && word; word = strtok_r(NULL, " +", &rest)) {
        int trait = text_index(names, word);
        if (trait >= 0)
            *set |= BIT(trait);
        else
            ok = error_at(error, node->position, "unknown trait '%s'%s", word,
                          text_suggest(word, names).text);
    }
    free(text);
    return ok && (*set || error_at(error, node->position, "a trigger needs at least one trait"));
}

json_t *traits_to_json(uint64_t set)
{
    json_t *words = json_array();
    EACH_BIT(trait, set)
        json_add_text(words, names[trait]);
    return words;
}

static uint64_t when(bool condition, enum trait trait)
{
    return condition ? BIT(trait) : 0;
}

static uint64_t traits_of_size(const struct move *move, const struct limits *limits)
{
    uint64_t size = move->values[FIELD_SIZE];
    if (!move_has(move, FIELD_SIZE) || !step_posts(move->kind) || move_has(move, FIELD_MULTI))
        return 0;
    bool transmits = move->kind != STEP_RECV;
    return when(size >= LARGE_BYTES, TRAIT_LARGE) | when(size == 0, TRAIT_EMPTY) |
           when(size == 0 && move_has(move, FIELD_REGION), TRAIT_EMPTY_RMA) |
           when(transmits && size % 8, TRAIT_ODD_SIZE) |
           when(transmits && size > limits->inject_size, TRAIT_OVER_INJECT) |
           when(move->kind == STEP_SEND && limits->threshold && size >= limits->threshold,
                TRAIT_RENDEZVOUS);
}

static uint64_t traits_of_fields(const struct move *move)
{
    static const struct {
        enum field field;
        enum trait trait;
    } rows[] = {
        {FIELD_TAG, TRAIT_TAGGED},       {FIELD_IGNORE, TRAIT_MASK},
        {FIELD_FROM, TRAIT_DIRECTED},    {FIELD_DATA, TRAIT_DATA},
        {FIELD_INJECT, TRAIT_INJECT},    {FIELD_IOV, TRAIT_IOV},
        {FIELD_COUNT, TRAIT_BURST},      {FIELD_DISCARD, TRAIT_DISCARD},
        {FIELD_MULTI, TRAIT_MULTI},      {FIELD_COMPLETION, TRAIT_COMPLETION_LEVEL},
        {FIELD_BLOCK, TRAIT_BLOCK},      {FIELD_UNKNOWN, TRAIT_CANCEL_UNKNOWN},
        {FIELD_ACCESS, TRAIT_RIGHTS},    {FIELD_MISALIGN, TRAIT_MISALIGN},
        {FIELD_ADDRESS, TRAIT_REINSERT}, {FIELD_REMAP_VIA, TRAIT_REMAP_SYSCALL},
    };
    uint64_t traits = 0;
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        traits |= when(move_has(move, rows[i].field), rows[i].trait);
    return traits | when(move->values[FIELD_TIME] >= STALL_NS, TRAIT_STALL) |
           when(move->values[FIELD_TAG] > UINT16_MAX, TRAIT_HIGH_TAG) |
           when(move_has(move, FIELD_FROM) && !move_has(move, FIELD_TAG), TRAIT_UNTAGGED_DIRECTED) |
           when(move_has(move, FIELD_THEN),
                move->values[FIELD_THEN] == THEN_CLAIM ? TRAIT_CLAIM : TRAIT_DISCARD) |
           when(move->values[FIELD_HOW] == REMAP_MREMAP, TRAIT_REMAP_MREMAP);
}

uint64_t traits_of_move(const struct move *move, const struct limits *limits)
{
    static const uint64_t by_kind[STEP_KIND_COUNT] = {
        [STEP_PEEK] = BIT(TRAIT_PEEK),
        [STEP_WRITE] = BIT(TRAIT_WRITE),
        [STEP_READ] = BIT(TRAIT_READ),
        [STEP_CANCEL] = BIT(TRAIT_CANCEL),
        [STEP_ALLOC] = BIT(TRAIT_BUFFER),
        [STEP_REMAP] = BIT(TRAIT_REMAP),
        [STEP_PAUSE] = BIT(TRAIT_PAUSE),
        [STEP_FREEZE] = BIT(TRAIT_FREEZE),
        [STEP_KILL] = BIT(TRAIT_KILL),
        [STEP_CLOSE] = BIT(TRAIT_CLOSE),
        [STEP_RESTART] = BIT(TRAIT_KILL) | BIT(TRAIT_RETURN),
        [STEP_REOPEN] = BIT(TRAIT_CLOSE) | BIT(TRAIT_RETURN),
    };
    return by_kind[move->kind] | traits_of_fields(move) | traits_of_size(move, limits);
}
