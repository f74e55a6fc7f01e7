/* Moves with atomics. They come back to the same few elements, and a buffer keeps one type,
 * since the interpreter can judge only atomics that agree on the layout. */
#include "draft.h"

#include "fabdiag/model/atomic_value.h"

/* Some elements of a region. */
struct target {
    uint32_t region;
    enum atomic_type type;
    uint64_t offset;
    uint64_t elements;
};

static uint64_t draw_length(struct draft *draft, uint64_t element_size)
{
    struct rng *rng = &draft->rng;
    uint64_t injectable = rng->limits->endpoint.inject_size / element_size;
    if (!draft_wants(draft, TRAIT_ATOMIC_ARRAY, 40))
        return 1;
    if (draft_wants(draft, TRAIT_LONG_ATOMIC, 10))
        return RNG_AMONG(rng, injectable + 1, 2 * injectable + 1);
    return RNG_AMONG(rng, 2, 3, 4, 8, 17, LARGER(injectable / 2, 2), LARGER(injectable, 2));
}

/* False if the region is too small. */
static bool draw_target(struct draft *draft, uint32_t region, struct target *target)
{
    struct rng *rng = &draft->rng;
    uint64_t buffer = draft->oracle.steps[region]->values[FIELD_BUFFER];
    enum atomic_type type = rng->types[buffer % COUNT_OF(rng->types)];
    uint64_t element_size = atomic_type_size(type);
    uint64_t first = -oracle_region_start(&draft->oracle, region) % element_size;
    uint64_t size = oracle_region_size(&draft->oracle, region);
    if (first + element_size > size)
        return false;
    uint64_t room = (size - first) / element_size;
    uint64_t length = draw_length(draft, element_size);
    length = SMALLER(length, SMALLER(room, MAX_ATOMIC_ELEMENTS));
    uint64_t index = RNG_AMONG(rng, 0, 0, 0, SMALLER(room - length, 1), room - length);
    *target = (struct target){region, type, first + index * element_size, length};
    return true;
}

/* With `if-valid`, what the provider lacks costs one step, and not the whole scenario. */
static struct plan_step atomic_on(struct draft *draft, const struct target *target,
                                  enum atomic_op op)
{
    int32_t owner = (int32_t)oracle_rank_of(&draft->oracle, target->region);
    struct plan_step step = step_with(STEP_ATOMIC, FIELD_RANK, draft_rank(draft, owner));
    step_set(&step, FIELD_REGION, target->region);
    step_set(&step, FIELD_OP, op);
    step_set(&step, FIELD_TYPE, target->type);
    step_set(&step, FIELD_IF_VALID, true);
    if (target->offset)
        step_set(&step, FIELD_OFFSET, target->offset);
    if (target->elements > 1)
        step_set(&step, FIELD_ELEMENTS, target->elements);
    return step;
}

static enum atomic_op draw_operator(struct draft *draft, enum atomic_type type)
{
    uint64_t bitwise = BIT(ATOMIC_BOR) | BIT(ATOMIC_BAND) | BIT(ATOMIC_BXOR) | BIT(ATOMIC_MSWAP);
    uint64_t comparing = 0;
    for (int op = 0; op < ATOMIC_OP_COUNT; op++)
        comparing |= atomic_op_compares(op) ? BIT(op) : 0;
    uint64_t usable = (BIT(ATOMIC_OP_COUNT) - 1) & ~(atomic_type_is_floating(type) ? bitwise : 0);
    if (draft_wants(draft, TRAIT_COMPARING_ATOMIC, 25))
        return rng_member(&draft->rng, usable & comparing);
    if (draft_wants(draft, TRAIT_ATOMIC_READ, 10))
        return ATOMIC_READ;
    /* A sum shows an update that is lost or applied twice. */
    return rng_chance(&draft->rng, 30)
               ? ATOMIC_SUM
               : rng_member(&draft->rng, usable & ~comparing & ~BIT(ATOMIC_READ));
}

/* Few and small, so that comparisons often hold and floating point stays exact. */
static uint64_t draw_operand(struct rng *rng, enum atomic_type type)
{
    struct atomic_value unused;
    bool is_signed = atomic_value_from_number(type, (struct quantity){.integer = -1}, &unused);
    uint64_t value = RNG_AMONG(rng, 0, 1, 1, 2, 3, 6, 112);
    return is_signed && rng_chance(rng, 25) ? -value : value;
}

static void draw_call(struct draft *draft, struct plan_step *step, const struct target *target)
{
    struct rng *rng = &draft->rng;
    const struct endpoint_limits *limits = &rng->limits->endpoint;
    struct post_command post = step_lower(step);
    uint64_t most_pieces = SMALLER(SMALLER(limits->iov_limit, 8), target->elements);
    if (operation_row(post.kind)->may_inject && post.memory.size <= limits->inject_size &&
        draft_wants(draft, TRAIT_ATOMIC_INJECT, 25)) {
        step_set(step, FIELD_INJECT, true);
        return;
    }
    if (most_pieces > 1 && draft_wants(draft, TRAIT_ATOMIC_VECTOR, 30))
        step_set(step, FIELD_IOV, 2 + rng_below(rng, most_pieces - 1));
    if (draft_wants(draft, TRAIT_ATOMIC_DELIVERY, operation_fetches(post.kind) ? 10 : 50))
        step_set(step, FIELD_COMPLETION, COMPLETION_DELIVERY);
    else if (draft_wants(draft, TRAIT_COMPLETION_LEVEL, 10))
        step_set(step, FIELD_COMPLETION, RNG_AMONG(rng, COMPLETION_INJECT, COMPLETION_TRANSMIT));
}

static uint32_t draw_atomic(struct draft *draft, const struct target *target)
{
    struct rng *rng = &draft->rng;
    enum atomic_op op = draw_operator(draft, target->type);
    struct plan_step step = atomic_on(draft, target, op);
    if (op != ATOMIC_READ)
        step_set(&step, FIELD_VALUE, draw_operand(rng, target->type));
    if (atomic_op_compares(op))
        step_set(&step, FIELD_COMPARE, draw_operand(rng, target->type));
    else if (op != ATOMIC_READ && draft_wants(draft, TRAIT_FETCHING_ATOMIC, 50))
        step_set(&step, FIELD_FETCH, true);
    draw_call(draft, &step, target);
    if (draft_wants(draft, TRAIT_REFUSED_ATOMIC, 4))
        step_set(&step, FIELD_OFFSET, target->offset + RNG_AMONG(rng, 8 << 20, UINT64_C(1) << 32));
    else if (draft_wants(draft, TRAIT_ATOMIC_BURST, 15))
        step_set(&step, FIELD_COUNT, target->elements > 8 ? 2 : RNG_AMONG(rng, 2, 3, 17, 33));
    uint32_t name = draft_offer(draft, step);
    if (name != NO_NAME && draft_wants(draft, TRAIT_CANCEL_TRANSMIT, 3))
        draft_offer(draft, step_with(STEP_CANCEL, FIELD_FOR, BIT(name)));
    return name;
}

/* New memory holds arbitrary bits, which no comparison would match and no float could add to. */
static void draw_first_value(struct draft *draft, const struct target *target)
{
    struct plan_step step = atomic_on(draft, target, ATOMIC_WRITE);
    step_set(&step, FIELD_VALUE, draw_operand(&draft->rng, target->type));
    step_set(&step, FIELD_FETCH, true);
    draft_await(draft, name_set(draft_offer(draft, step)));
}

void draw_atomics(struct draft *draft)
{
    struct rng *rng = &draft->rng;
    uint32_t region = draw_region(draft);
    struct target target;
    if (region == NO_NAME || !draw_target(draft, region, &target))
        return;
    if (rng_chance(rng, atomic_type_is_floating(target.type) ? 80 : 40))
        draw_first_value(draft, &target);
    uint64_t names = 0;
    for (uint64_t left = 1 + rng_below(rng, 4); left; left--)
        names |= name_set(draw_atomic(draft, &target));
    if (rng_chance(rng, 70))
        draft_await(draft, names);
    if (draft_wants(draft, TRAIT_ATOMIC_BESIDE_RMA, 15))
        draw_access_to(draft, region);
}
