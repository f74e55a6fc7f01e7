/* Moves with messages. */
#include "draft.h"

#include "fabdiag/util/clock.h"

static void draw_pieces(struct draft *draft, struct plan_step *step)
{
    struct rng *rng = &draft->rng;
    if (rng->limits->endpoint.iov_limit < 2 || !draft_wants(draft, TRAIT_IOV, 20))
        return;
    step_set(step, FIELD_IOV, 2 + rng_below(rng, SMALLER(rng->limits->endpoint.iov_limit, 8) - 1));
    if (rng_chance(rng, 25))
        step_set(step, FIELD_DESCENDING, true);
}

struct plan_step draw_send(struct draft *draft, uint32_t source, uint32_t target)
{
    struct rng *rng = &draft->rng;
    struct plan_step send = step_with(STEP_SEND, FIELD_RANK, source);
    step_set(&send, FIELD_TO, target);
    step_set(&send, FIELD_SIZE, draft_wants(draft, TRAIT_EMPTY, 5) ? 0 : rng_size(rng));
    if (draft_wants(draft, TRAIT_TAGGED, 75))
        step_set(&send, FIELD_TAG, rng_tag(rng));
    uint64_t data_bits = 8 * rng->limits->endpoint.cq_data_size;
    if (data_bits && draft_wants(draft, TRAIT_DATA, 25))
        step_set(&send, FIELD_DATA,
                 rng_word(rng) & (data_bits < 64 ? BIT(data_bits) - 1 : UINT64_MAX));
    if (send.values[FIELD_SIZE] <= rng->limits->endpoint.inject_size &&
        draft_wants(draft, TRAIT_INJECT, 25)) {
        step_set(&send, FIELD_INJECT, true);
        return send;
    }
    if (draft_wants(draft, TRAIT_COMPLETION_LEVEL, 10))
        step_set(&send, FIELD_COMPLETION,
                 RNG_AMONG(rng, COMPLETION_INJECT, COMPLETION_TRANSMIT, COMPLETION_DELIVERY));
    draw_pieces(draft, &send);
    return send;
}

/* Most traffic goes to one rank, where it has something to be confused with. */
static struct plan_step draw_any_send(struct draft *draft)
{
    uint32_t target = rng_chance(&draft->rng, 60) ? 1 : draft_rank(draft, ANY_PEER);
    return draw_send(draft, draft_rank(draft, (int32_t)target), target);
}

static struct plan_step draw_matcher(struct draft *draft, enum step_kind kind,
                                     const struct plan_step *send)
{
    struct plan_step matcher = step_with(kind, FIELD_RANK, send->values[FIELD_TO]);
    if (step_has(send, FIELD_TAG))
        step_set(&matcher, FIELD_TAG, send->values[FIELD_TAG]);
    if (step_has(send, FIELD_TAG) && draft_wants(draft, TRAIT_MASK, 25)) {
        step_set(&matcher, FIELD_IGNORE, rng_mask(&draft->rng));
        matcher.values[FIELD_TAG] ^= rng_tag(&draft->rng) & matcher.values[FIELD_IGNORE];
    }
    if (draft_wants(draft, TRAIT_DIRECTED, 25) &&
        (step_has(send, FIELD_TAG) || draft_wants(draft, TRAIT_UNTAGGED_DIRECTED, 100)))
        step_set(&matcher, FIELD_FROM, send->values[FIELD_RANK]);
    return matcher;
}

static void draw_room(struct draft *draft, struct plan_step *receive, uint64_t size)
{
    struct rng *rng = &draft->rng;
    if (size && draft_wants(draft, TRAIT_TRUNCATION, 10))
        size = RNG_AMONG(rng, size - 1, size / 2, SMALLER(size - 1, 8));
    else if (rng_chance(rng, 60))
        size = LARGER(size, rng_largest_size(rng)) + RNG_AMONG(rng, 0, 0, 64);
    step_set(receive, FIELD_SIZE, size);
    draw_pieces(draft, receive);
}

struct plan_step draw_receive(struct draft *draft, const struct plan_step *send)
{
    struct plan_step receive = draw_matcher(draft, STEP_RECV, send);
    draw_room(draft, &receive, send->values[FIELD_SIZE]);
    if (step_has(send, FIELD_COUNT))
        step_set(&receive, FIELD_COUNT, send->values[FIELD_COUNT]);
    return receive;
}

/* A receive that is refused may have been too short for some other message. */
static uint32_t offer_with_room(struct draft *draft, struct plan_step step)
{
    uint32_t name = draft_offer(draft, step);
    if (name != NO_NAME || !step_takes_message(&step) || step_has(&step, FIELD_BUFFER))
        return name;
    step.values[FIELD_SIZE] = LARGER(step.values[FIELD_SIZE], rng_largest_size(&draft->rng));
    return draft_offer(draft, step);
}

uint64_t draw_both(struct draft *draft, struct plan_step send, struct plan_step receive)
{
    bool sends_first = draft_wants(draft, TRAIT_UNEXPECTED, 50);
    uint32_t first = offer_with_room(draft, sends_first ? send : receive);
    if (first == NO_NAME)
        return 0;
    return BIT(first) | name_set(offer_with_room(draft, sends_first ? receive : send));
}

void draw_exchange(struct draft *draft)
{
    struct rng *rng = &draft->rng;
    struct plan_step send = draw_any_send(draft);
    if (send.values[FIELD_SIZE] <= LARGE_BYTES && draft_wants(draft, TRAIT_BURST, 5))
        step_set(&send, FIELD_COUNT, RNG_AMONG(rng, 2, 2, 3, 5, 17));
    struct plan_step receive = draw_receive(draft, &send);
    if (rng_chance(rng, 50)) {
        uint64_t names = draw_both(draft, send, receive);
        draft_await(draft, rng_chance(rng, 50) ? names : 0);
        return;
    }
    bool sends_first = draft_wants(draft, TRAIT_UNEXPECTED, 50);
    if (offer_with_room(draft, sends_first ? send : receive) != NO_NAME)
        draft_postpone(draft, sends_first ? receive : send);
}

/* One side of several exchanges at once, and then the other side in another order. */
void draw_several(struct draft *draft)
{
    struct rng *rng = &draft->rng;
    uint32_t target = draft_rank(draft, ANY_PEER);
    uint32_t source = draft_rank(draft, (int32_t)target);
    bool sends_first = draft_wants(draft, TRAIT_UNEXPECTED, 50);
    uint64_t count = 2 + rng_below(rng, 4);
    for (uint64_t i = 0; i < count; i++) {
        source = rng_chance(rng, 25) ? draft_rank(draft, (int32_t)target) : source;
        struct plan_step send = draw_send(draft, source, target);
        struct plan_step receive = draw_receive(draft, &send);
        if (offer_with_room(draft, sends_first ? send : receive) != NO_NAME)
            draft_postpone(draft, sends_first ? receive : send);
    }
    while (count--) {
        draft_offer_postponed(draft);
        if (rng_chance(rng, 30))
            draft_await(draft, draft_open_operations(draft));
    }
}

static void draw_claim(struct draft *draft, const struct plan_step *send, uint32_t peek)
{
    struct plan_step receive = step_with(STEP_RECV, FIELD_RANK, send->values[FIELD_TO]);
    step_set(&receive, FIELD_CLAIM, peek);
    if (draft_wants(draft, TRAIT_DISCARD, 15))
        step_set(&receive, FIELD_DISCARD, true);
    else
        draw_room(draft, &receive, send->values[FIELD_SIZE]);
    draft_postpone(draft, receive);
}

static void peek_at(struct draft *draft, struct plan_step send)
{
    step_set(&send, FIELD_TAG, rng_tag(&draft->rng));
    struct plan_step peek = draw_matcher(draft, STEP_PEEK, &send);
    bool claims = draft_wants(draft, TRAIT_CLAIM, 40);
    bool discards = !claims && draft_wants(draft, TRAIT_DISCARD, 40);
    if (claims || discards)
        step_set(&peek, FIELD_THEN, claims ? THEN_CLAIM : THEN_DISCARD);
    bool is_early = rng_chance(&draft->rng, 20);
    if (is_early)
        draft_offer(draft, peek);
    if (draft_offer(draft, send) == NO_NAME)
        return;
    uint32_t name = is_early ? NO_NAME : draft_offer(draft, peek);
    if (name != NO_NAME && claims)
        draw_claim(draft, &send, name);
    else if (name == NO_NAME || !discards)
        draft_postpone(draft, draw_receive(draft, &send));
    /* What has been claimed or discarded must not be seen again. */
    step_unset(&peek, FIELD_THEN);
    if (name != NO_NAME && rng_chance(&draft->rng, 40))
        draft_offer(draft, peek);
}

void draw_peek(struct draft *draft)
{
    struct plan_step send = draw_any_send(draft);
    peek_at(draft, send);
    while (rng_chance(&draft->rng, 40))
        peek_at(draft, draw_send(draft, send.values[FIELD_RANK], send.values[FIELD_TO]));
}

void draw_multi(struct draft *draft)
{
    struct rng *rng = &draft->rng;
    uint32_t target = draft_rank(draft, ANY_PEER);
    bool is_released = draft_wants(draft, TRAIT_MULTI_RELEASE, 50);
    struct plan_step receive = step_with(STEP_RECV, FIELD_RANK, target);
    step_set(&receive, FIELD_SIZE, is_released ? MULTI_MIN_FREE : MULTI_NEVER_FULL);
    step_set(&receive, FIELD_MULTI, true);
    step_set(&receive, FIELD_MIN_FREE, MULTI_MIN_FREE);
    uint32_t name = draft_offer(draft, receive);
    uint64_t names = name_set(name);
    for (uint64_t left = is_released ? 1 : rng_below(rng, 4); name != NO_NAME && left; left--) {
        struct plan_step send = draw_send(draft, draft_rank(draft, (int32_t)target), target);
        step_unset(&send, FIELD_TAG);
        send.values[FIELD_SIZE] =
            1 + (send.values[FIELD_SIZE] + MULTI_MIN_FREE - 1) % MULTI_MIN_FREE;
        names |= name_set(draft_offer(draft, send));
    }
    draft_await(draft, names);
    if (name != NO_NAME && !is_released &&
        draft_offer(draft, step_with(STEP_CANCEL, FIELD_FOR, BIT(name))) != NO_NAME)
        draft_await(draft, BIT(name));
}

void draw_wait(struct draft *draft)
{
    struct rng *rng = &draft->rng;
    uint64_t open = draft_open_operations(draft);
    if (!open)
        return;
    uint32_t name = rng_member(rng, open);
    if (!(oracle_outcomes(&draft->oracle, name) & OUTCOME_PENDING)) {
        draft_await(draft, rng_chance(rng, 25) ? open : BIT(name));
        return;
    }
    struct plan_step wait = step_with(STEP_WAIT, FIELD_FOR, BIT(name));
    if (draft_wants(draft, TRAIT_BLOCK, 30)) {
        step_set(&wait, FIELD_BLOCK, true);
        step_set(&wait, FIELD_WITHIN, RNG_AMONG(rng, 0, 3 * MILLISECOND));
    }
    if (step_has(&wait, FIELD_BLOCK) || rng_chance(rng, 25))
        draft_offer(draft, wait);
}

static void fill_the_queue(struct draft *draft, struct plan_step receive)
{
    step_set(&receive, FIELD_COUNT, RNG_AMONG(&draft->rng, 2, 3, 17, 33));
    step_set(&receive, FIELD_SIZE, SMALLER(receive.values[FIELD_SIZE], LARGE_BYTES));
    uint32_t name = draft_offer(draft, receive);
    if (name != NO_NAME)
        draft_postpone(draft, step_with(STEP_CANCEL, FIELD_FOR, BIT(name)));
}

/* One that no message is sent for, until it has been cancelled. */
void draw_unmatched_receive(struct draft *draft)
{
    struct rng *rng = &draft->rng;
    struct plan_step send = draw_any_send(draft);
    struct plan_step receive = draw_receive(draft, &send);
    if (draft_wants(draft, TRAIT_BURST, 8))
        fill_the_queue(draft, receive);
    uint32_t name = draft_offer(draft, receive);
    if (name == NO_NAME)
        return;
    struct plan_step cancel = step_with(STEP_CANCEL, FIELD_FOR, BIT(name));
    if (rng_chance(rng, 30)) {
        draft_postpone(draft, cancel);
        return;
    }
    if (draft_offer(draft, cancel) != NO_NAME && rng_chance(rng, 80))
        draft_await(draft, BIT(name));
    if (rng_chance(rng, 50))
        draw_both(draft, send, draw_receive(draft, &send));
}

void draw_cancel(struct draft *draft)
{
    struct rng *rng = &draft->rng;
    uint64_t names = rng_chance(rng, 75) ? draft_open_operations(draft) : draft->oracle.operations;
    if (!names || draft_wants(draft, TRAIT_CANCEL_UNKNOWN, 8)) {
        struct plan_step cancel = step_with(STEP_CANCEL, FIELD_RANK, draft_rank(draft, ANY_PEER));
        step_set(&cancel, FIELD_UNKNOWN, true);
        draft_offer(draft, cancel);
        return;
    }
    uint32_t name =
        rng_chance(rng, 30) ? 63 - (uint32_t)__builtin_clzll(names) : rng_member(rng, names);
    if (draft_offer(draft, step_with(STEP_CANCEL, FIELD_FOR, BIT(name))) != NO_NAME &&
        rng_chance(rng, 60))
        draft_await(draft, BIT(name));
}
