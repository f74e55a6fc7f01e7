/* Gestures with messages. */
#include "draft.h"

#include "fabdiag/util/clock.h"

static void draw_pieces(struct draft *draft, struct move *move)
{
    struct dice *dice = &draft->dice;
    if (dice->limits->endpoint.iov_limit < 2 || !draft_wants(draft, TRAIT_IOV, 20))
        return;
    move_set(move, FIELD_IOV,
             2 + dice_below(dice, SMALLER(dice->limits->endpoint.iov_limit, 8) - 1));
    if (dice_chance(dice, 25))
        move_set(move, FIELD_DESCENDING, true);
}

struct move draw_send(struct draft *draft, uint32_t source, uint32_t target)
{
    struct dice *dice = &draft->dice;
    struct move send = move_with(STEP_SEND, FIELD_RANK, source);
    move_set(&send, FIELD_TO, target);
    move_set(&send, FIELD_SIZE, draft_wants(draft, TRAIT_EMPTY, 5) ? 0 : dice_size(dice));
    if (draft_wants(draft, TRAIT_TAGGED, 75))
        move_set(&send, FIELD_TAG, dice_tag(dice));
    uint64_t data_bits = 8 * dice->limits->endpoint.cq_data_size;
    if (data_bits && draft_wants(draft, TRAIT_DATA, 25))
        move_set(&send, FIELD_DATA,
                 dice_word(dice) & (data_bits < 64 ? BIT(data_bits) - 1 : UINT64_MAX));
    if (send.values[FIELD_SIZE] <= dice->limits->endpoint.inject_size &&
        draft_wants(draft, TRAIT_INJECT, 25)) {
        move_set(&send, FIELD_INJECT, true);
        return send;
    }
    if (draft_wants(draft, TRAIT_COMPLETION_LEVEL, 10))
        move_set(&send, FIELD_COMPLETION,
                 DICE_AMONG(dice, COMPLETION_INJECT, COMPLETION_TRANSMIT, COMPLETION_DELIVERY));
    draw_pieces(draft, &send);
    return send;
}

/* Most traffic goes to one rank, where it has something to be confused with. */
static struct move draw_any_send(struct draft *draft)
{
    uint32_t target = dice_chance(&draft->dice, 60) ? 1 : draft_rank(draft, ANY_PEER);
    return draw_send(draft, draft_rank(draft, (int32_t)target), target);
}

static struct move draw_seeker(struct draft *draft, enum step_kind kind, const struct move *send)
{
    struct move seeker = move_with(kind, FIELD_RANK, send->values[FIELD_TO]);
    if (move_has(send, FIELD_TAG))
        move_set(&seeker, FIELD_TAG, send->values[FIELD_TAG]);
    if (move_has(send, FIELD_TAG) && draft_wants(draft, TRAIT_MASK, 25)) {
        move_set(&seeker, FIELD_IGNORE, dice_mask(&draft->dice));
        seeker.values[FIELD_TAG] ^= dice_tag(&draft->dice) & seeker.values[FIELD_IGNORE];
    }
    if (draft_wants(draft, TRAIT_DIRECTED, 25) &&
        (move_has(send, FIELD_TAG) || draft_wants(draft, TRAIT_UNTAGGED_DIRECTED, 100)))
        move_set(&seeker, FIELD_FROM, send->values[FIELD_RANK]);
    return seeker;
}

static void draw_room(struct draft *draft, struct move *receive, uint64_t size)
{
    struct dice *dice = &draft->dice;
    if (size && draft_wants(draft, TRAIT_TRUNCATION, 10))
        size = DICE_AMONG(dice, size - 1, size / 2, SMALLER(size - 1, 8));
    else if (dice_chance(dice, 60))
        size = LARGER(size, dice_largest_size(dice)) + DICE_AMONG(dice, 0, 0, 64);
    move_set(receive, FIELD_SIZE, size);
    draw_pieces(draft, receive);
}

struct move draw_receive(struct draft *draft, const struct move *send)
{
    struct move receive = draw_seeker(draft, STEP_RECV, send);
    draw_room(draft, &receive, send->values[FIELD_SIZE]);
    if (move_has(send, FIELD_COUNT))
        move_set(&receive, FIELD_COUNT, send->values[FIELD_COUNT]);
    return receive;
}

/* A receive that is refused may have been too short for some other message. */
static uint32_t offer_with_room(struct draft *draft, struct move move)
{
    uint32_t name = draft_offer(draft, move);
    if (name != NO_NAME || !move_takes_message(&move) || move_has(&move, FIELD_BUFFER))
        return name;
    move.values[FIELD_SIZE] = LARGER(move.values[FIELD_SIZE], dice_largest_size(&draft->dice));
    return draft_offer(draft, move);
}

uint64_t draw_both(struct draft *draft, struct move send, struct move receive)
{
    bool sends_first = draft_wants(draft, TRAIT_UNEXPECTED, 50);
    uint32_t first = offer_with_room(draft, sends_first ? send : receive);
    if (first == NO_NAME)
        return 0;
    return BIT(first) | name_set(offer_with_room(draft, sends_first ? receive : send));
}

void draw_exchange(struct draft *draft)
{
    struct dice *dice = &draft->dice;
    struct move send = draw_any_send(draft);
    if (send.values[FIELD_SIZE] <= LARGE_BYTES && draft_wants(draft, TRAIT_BURST, 5))
        move_set(&send, FIELD_COUNT, DICE_AMONG(dice, 2, 2, 3, 5, 17));
    struct move receive = draw_receive(draft, &send);
    if (dice_chance(dice, 50)) {
        uint64_t names = draw_both(draft, send, receive);
        draft_await(draft, dice_chance(dice, 50) ? names : 0);
        return;
    }
    bool sends_first = draft_wants(draft, TRAIT_UNEXPECTED, 50);
    if (offer_with_room(draft, sends_first ? send : receive) != NO_NAME)
        draft_postpone(draft, sends_first ? receive : send);
}

/* One side of several exchanges at once, and then the other side in another order. */
void draw_crowd(struct draft *draft)
{
    struct dice *dice = &draft->dice;
    uint32_t target = draft_rank(draft, ANY_PEER);
    uint32_t source = draft_rank(draft, (int32_t)target);
    bool sends_first = draft_wants(draft, TRAIT_UNEXPECTED, 50);
    uint64_t count = 2 + dice_below(dice, 4);
    for (uint64_t i = 0; i < count; i++) {
        source = dice_chance(dice, 25) ? draft_rank(draft, (int32_t)target) : source;
        struct move send = draw_send(draft, source, target);
        struct move receive = draw_receive(draft, &send);
        if (offer_with_room(draft, sends_first ? send : receive) != NO_NAME)
            draft_postpone(draft, sends_first ? receive : send);
    }
    while (count--) {
        draft_catch_up(draft);
        if (dice_chance(dice, 30))
            draft_await(draft, draft_open_operations(draft));
    }
}

static void draw_sequel(struct draft *draft, const struct move *send, uint32_t peek)
{
    struct move receive = move_with(STEP_RECV, FIELD_RANK, send->values[FIELD_TO]);
    move_set(&receive, FIELD_CLAIM, peek);
    if (draft_wants(draft, TRAIT_DISCARD, 15))
        move_set(&receive, FIELD_DISCARD, true);
    else
        draw_room(draft, &receive, send->values[FIELD_SIZE]);
    draft_postpone(draft, receive);
}

static void peek_at(struct draft *draft, struct move send)
{
    move_set(&send, FIELD_TAG, dice_tag(&draft->dice));
    struct move peek = draw_seeker(draft, STEP_PEEK, &send);
    bool claims = draft_wants(draft, TRAIT_CLAIM, 40);
    bool discards = !claims && draft_wants(draft, TRAIT_DISCARD, 40);
    if (claims || discards)
        move_set(&peek, FIELD_THEN, claims ? THEN_CLAIM : THEN_DISCARD);
    bool is_early = dice_chance(&draft->dice, 20);
    if (is_early)
        draft_offer(draft, peek);
    if (draft_offer(draft, send) == NO_NAME)
        return;
    uint32_t name = is_early ? NO_NAME : draft_offer(draft, peek);
    if (name != NO_NAME && claims)
        draw_sequel(draft, &send, name);
    else if (name == NO_NAME || !discards)
        draft_postpone(draft, draw_receive(draft, &send));
    /* What has been claimed or discarded must not be seen again. */
    move_unset(&peek, FIELD_THEN);
    if (name != NO_NAME && dice_chance(&draft->dice, 40))
        draft_offer(draft, peek);
}

void draw_peek(struct draft *draft)
{
    struct move send = draw_any_send(draft);
    peek_at(draft, send);
    while (dice_chance(&draft->dice, 40))
        peek_at(draft, draw_send(draft, send.values[FIELD_RANK], send.values[FIELD_TO]));
}

void draw_multi(struct draft *draft)
{
    struct dice *dice = &draft->dice;
    uint32_t target = draft_rank(draft, ANY_PEER);
    bool is_released = draft_wants(draft, TRAIT_MULTI_RELEASE, 50);
    struct move receive = move_with(STEP_RECV, FIELD_RANK, target);
    move_set(&receive, FIELD_SIZE, is_released ? MULTI_MIN_FREE : MULTI_BOTTOMLESS);
    move_set(&receive, FIELD_MULTI, true);
    move_set(&receive, FIELD_MIN_FREE, MULTI_MIN_FREE);
    uint32_t name = draft_offer(draft, receive);
    uint64_t names = name_set(name);
    for (uint64_t left = is_released ? 1 : dice_below(dice, 4); name != NO_NAME && left; left--) {
        struct move send = draw_send(draft, draft_rank(draft, (int32_t)target), target);
        move_unset(&send, FIELD_TAG);
        send.values[FIELD_SIZE] =
            1 + (send.values[FIELD_SIZE] + MULTI_MIN_FREE - 1) % MULTI_MIN_FREE;
        names |= name_set(draft_offer(draft, send));
    }
    draft_await(draft, names);
    if (name != NO_NAME && !is_released &&
        draft_offer(draft, move_with(STEP_CANCEL, FIELD_FOR, BIT(name))) != NO_NAME)
        draft_await(draft, BIT(name));
}

void draw_wait(struct draft *draft)
{
    struct dice *dice = &draft->dice;
    uint64_t open = draft_open_operations(draft);
    if (!open)
        return;
    uint32_t name = dice_member(dice, open);
    if (!(oracle_outcomes(&draft->oracle, name) & OUTCOME_PENDING)) {
        draft_await(draft, dice_chance(dice, 25) ? open : BIT(name));
        return;
    }
    struct move wait = move_with(STEP_WAIT, FIELD_FOR, BIT(name));
    if (draft_wants(draft, TRAIT_BLOCK, 30)) {
        move_set(&wait, FIELD_BLOCK, true);
        move_set(&wait, FIELD_WITHIN, DICE_AMONG(dice, 0, 3 * MILLISECOND));
    }
    if (move_has(&wait, FIELD_BLOCK) || dice_chance(dice, 25))
        draft_offer(draft, wait);
}

static void fill_the_queue(struct draft *draft, struct move receive)
{
    move_set(&receive, FIELD_COUNT, DICE_AMONG(&draft->dice, 2, 3, 17, 33));
    move_set(&receive, FIELD_SIZE, SMALLER(receive.values[FIELD_SIZE], LARGE_BYTES));
    uint32_t name = draft_offer(draft, receive);
    if (name != NO_NAME)
        draft_postpone(draft, move_with(STEP_CANCEL, FIELD_FOR, BIT(name)));
}

/* One that no message is sent for, until it has been cancelled. */
void draw_vain_receive(struct draft *draft)
{
    struct dice *dice = &draft->dice;
    struct move send = draw_any_send(draft);
    struct move receive = draw_receive(draft, &send);
    if (draft_wants(draft, TRAIT_BURST, 8))
        fill_the_queue(draft, receive);
    uint32_t name = draft_offer(draft, receive);
    if (name == NO_NAME)
        return;
    struct move cancel = move_with(STEP_CANCEL, FIELD_FOR, BIT(name));
    if (dice_chance(dice, 30)) {
        draft_postpone(draft, cancel);
        return;
    }
    if (draft_offer(draft, cancel) != NO_NAME && dice_chance(dice, 80))
        draft_await(draft, BIT(name));
    if (dice_chance(dice, 50))
        draw_both(draft, send, draw_receive(draft, &send));
}

void draw_cancel(struct draft *draft)
{
    struct dice *dice = &draft->dice;
    uint64_t names =
        dice_chance(dice, 75) ? draft_open_operations(draft) : draft->oracle.operations;
    if (!names || draft_wants(draft, TRAIT_CANCEL_UNKNOWN, 8)) {
        struct move cancel = move_with(STEP_CANCEL, FIELD_RANK, draft_rank(draft, ANY_PEER));
        move_set(&cancel, FIELD_UNKNOWN, true);
        draft_offer(draft, cancel);
        return;
    }
    uint32_t name =
        dice_chance(dice, 30) ? 63 - (uint32_t)__builtin_clzll(names) : dice_member(dice, names);
    if (draft_offer(draft, move_with(STEP_CANCEL, FIELD_FOR, BIT(name))) != NO_NAME &&
        dice_chance(dice, 60))
        draft_await(draft, BIT(name));
}
