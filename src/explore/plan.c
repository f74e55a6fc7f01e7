/* What one step of a plan means, whatever the others are. */
#include "plan.h"

#include "fabdiag/scenario/lowering.h"
#include "fabdiag/util/clock.h"

#define STALL_NS (100 * MILLISECOND)

/* The action borrows `parsed`. */
static void fill_action(const struct plan_step *step, struct step *parsed, struct action *action)
{
    static const struct node no_text = {.text = ""};
    *parsed = (struct step){.kind = step->kind};
    *action = (struct action){.step = parsed};
    EACH_BIT(field, step->given) {
        uint64_t value = step->values[field];
        bool is_negative = field_specs[field].type == TYPE_ANY_NUMBER && (int64_t)value < 0;
        action->operands[field] = (struct operand){
            .given = true, .high_bits = is_negative ? -1 : 0, .number = value, .node = &no_text};
    }
}

struct post_command step_lower(const struct plan_step *step)
{
    struct step parsed;
    struct action action;
    fill_action(step, &parsed, &action);
    return lower_post(&action, UINT64_MAX);
}

bool step_can_be_posted(const struct plan_step *step, const struct limits *limits)
{
    const struct step_spec *spec = &step_specs[step->kind];
    struct step parsed;
    struct action action;
    struct error unused;
    fill_action(step, &parsed, &action);
    if (spec->check_fields && !spec->check_fields(&action, &unused))
        return false;
    struct post_command post = lower_post(&action, UINT64_MAX);
    return legality_check_limits(&post, &limits->endpoint, &unused) &&
           !(post.ignore & ~limits->endpoint.tag_mask);
}

static void add_traits_of_size(const struct post_command *post, const struct limits *limits,
                               struct traits *traits)
{
    uint64_t size = post->memory.size;
    bool transmits = !operation_is_receiving(post->kind);
    traits_add_if(traits, size >= LARGE_BYTES, TRAIT_LARGE);
    traits_add_if(traits, size == 0, TRAIT_EMPTY);
    traits_add_if(traits, size == 0 && operation_row(post->kind)->remote_rights, TRAIT_EMPTY_RMA);
    traits_add_if(traits, transmits && size % 8, TRAIT_ODD_SIZE);
    traits_add_if(traits, transmits && size > limits->endpoint.inject_size, TRAIT_OVER_INJECT);
    traits_add_if(
        traits, operation_is_message(post->kind) && limits->threshold && size >= limits->threshold,
        TRAIT_RENDEZVOUS);
}

static void add_traits_of_atomic(const struct post_command *post, const struct limits *limits,
                                 struct traits *traits)
{
    size_t element_size = atomic_type_size(post->atomic.type);
    traits_add_if(traits, true, TRAIT_ATOMIC);
    traits_add_if(traits, post->memory.size > element_size, TRAIT_ATOMIC_ARRAY);
    traits_add_if(traits, post->memory.size > limits->endpoint.inject_size, TRAIT_LONG_ATOMIC);
    traits_add_if(traits, post->pieces, TRAIT_ATOMIC_VECTOR);
    traits_add_if(traits, post->inject, TRAIT_ATOMIC_INJECT);
    traits_add_if(traits, post->count > 1, TRAIT_ATOMIC_BURST);
    traits_add_if(traits, post->completion == COMPLETION_DELIVERY, TRAIT_ATOMIC_DELIVERY);
    traits_add_if(traits, atomic_type_is_floating(post->atomic.type), TRAIT_FLOATING_ATOMIC);
    traits_add_if(traits, element_size > sizeof(uint64_t), TRAIT_WIDE_ATOMIC);
}

/* TRAIT_COUNT for the operations of the plainest exchange. */
static enum trait trait_of_operation(enum operation_kind kind)
{
    switch (kind) {
    case OPERATION_SEND:
    case OPERATION_RECV:
        break;
    case OPERATION_PEEK:
        return TRAIT_PEEK;
    case OPERATION_READ:
        return TRAIT_READ;
    case OPERATION_WRITE:
        return TRAIT_WRITE;
    case OPERATION_ATOMIC:
        return TRAIT_PLAIN_ATOMIC;
    case OPERATION_ATOMIC_READ:
        return TRAIT_ATOMIC_READ;
    case OPERATION_ATOMIC_FETCH:
        return TRAIT_FETCHING_ATOMIC;
    case OPERATION_ATOMIC_COMPARE:
        return TRAIT_COMPARING_ATOMIC;
    }
    return TRAIT_COUNT;
}

static void add_traits_of_post(const struct plan_step *step, const struct limits *limits,
                               struct traits *traits)
{
    struct post_command post = step_lower(step);
    enum trait trait = trait_of_operation(post.kind);
    if (trait != TRAIT_COUNT)
        traits_add_if(traits, true, trait);
    if (step_has(step, FIELD_SIZE) && !post.multi)
        add_traits_of_size(&post, limits, traits);
    if (operation_is_atomic(post.kind))
        add_traits_of_atomic(&post, limits, traits);
}

static void add_traits_of_fields(const struct plan_step *step, struct traits *traits)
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
    const uint64_t *values = step->values;
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        traits_add_if(traits, step_has(step, rows[i].field), rows[i].trait);
    traits_add_if(traits, values[FIELD_TIME] >= STALL_NS, TRAIT_STALL);
    traits_add_if(traits, values[FIELD_TAG] > UINT16_MAX, TRAIT_HIGH_TAG);
    traits_add_if(traits, step_has(step, FIELD_FROM) && !step_has(step, FIELD_TAG),
                  TRAIT_UNTAGGED_DIRECTED);
    traits_add_if(traits, step_has(step, FIELD_THEN),
                  values[FIELD_THEN] == THEN_CLAIM ? TRAIT_CLAIM : TRAIT_DISCARD);
    traits_add_if(traits, values[FIELD_HOW] == REMAP_MREMAP, TRAIT_REMAP_MREMAP);
}

void step_add_traits(const struct plan_step *step, const struct limits *limits,
                     struct traits *traits)
{
    static const struct {
        enum step_kind kind;
        enum trait trait;
    } rows[] = {
        {STEP_CANCEL, TRAIT_CANCEL}, {STEP_ALLOC, TRAIT_BUFFER},  {STEP_REMAP, TRAIT_REMAP},
        {STEP_PAUSE, TRAIT_PAUSE},   {STEP_FREEZE, TRAIT_FREEZE}, {STEP_KILL, TRAIT_KILL},
        {STEP_CLOSE, TRAIT_CLOSE},   {STEP_RESTART, TRAIT_KILL},  {STEP_RESTART, TRAIT_RETURN},
        {STEP_REOPEN, TRAIT_CLOSE},  {STEP_REOPEN, TRAIT_RETURN},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        traits_add_if(traits, step->kind == rows[i].kind, rows[i].trait);
    add_traits_of_fields(step, traits);
    if (step_posts(step->kind))
        add_traits_of_post(step, limits, traits);
}
