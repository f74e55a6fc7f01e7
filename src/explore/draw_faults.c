/* Moves that stop ranks, lose them and bring them back. */
#include "draft.h"

#include "fabdiag/util/clock.h"

void draw_sleep(struct draft *draft)
{
    draft_offer(
        draft, step_with(STEP_SLEEP, FIELD_TIME, RNG_AMONG(&draft->rng, 1, 1, 2, 5) * MILLISECOND));
}

/* Some traffic with that rank, of which only one side is posted for now. */
static void involve(struct draft *draft, uint32_t rank, bool sends)
{
    struct rng *rng = &draft->rng;
    uint32_t peer = draft_rank(draft, (int32_t)rank);
    struct plan_step send = draw_send(draft, sends ? rank : peer, sends ? peer : rank);
    bool asks_for_delivery =
        !sends && !step_has(&send, FIELD_INJECT) && draft_wants(draft, TRAIT_COMPLETION_LEVEL, 30);
    if (asks_for_delivery)
        step_set(&send, FIELD_COMPLETION, COMPLETION_DELIVERY);
    uint32_t name = draft_offer(draft, send);
    if (name == NO_NAME)
        return;
    if (asks_for_delivery || rng_chance(rng, 15))
        draft_offer(draft, step_with(STEP_WAIT, FIELD_FOR, BIT(name)));
    draft_postpone(draft, draw_receive(draft, &send));
}

static bool wants_more_atomics(struct draft *draft)
{
    return traits_have(draft->oracle.traits, TRAIT_ATOMIC) && rng_chance(&draft->rng, 50);
}

void draw_halt(struct draft *draft)
{
    struct rng *rng = &draft->rng;
    uint32_t rank = draft_rank(draft, ANY_PEER);
    bool freezes = draft_wants(draft, TRAIT_FREEZE, 40);
    struct plan_step halt = step_with(freezes ? STEP_FREEZE : STEP_PAUSE, FIELD_RANK, rank);
    if (!freezes && traits_have(draft->plan->options, TRAIT_SEPARATE_QUEUES) && rng_chance(rng, 70))
        step_set(&halt, FIELD_ONLY, RNG_AMONG(rng, ONLY_TRANSMIT, ONLY_RECEIVE));
    if (draft_offer(draft, halt) == NO_NAME)
        return;
    for (uint64_t left = 1 + rng_below(rng, 4); left; left--) {
        static move *const meanwhile[] = {draw_exchange, draw_cancel, draw_exchange,
                                          draw_unmatched_receive};
        if (wants_more_atomics(draft))
            draw_atomics(draft);
        else if (rng_chance(rng, 50))
            involve(draft, rank, false);
        else
            meanwhile[rng_below(rng, COUNT_OF(meanwhile))](draft);
    }
    /* Long enough for a provider's own timers. */
    if (!traits_have(draft->oracle.traits, TRAIT_STALL) && draft_wants(draft, TRAIT_STALL, 8))
        draft_offer(draft,
                    step_with(STEP_SLEEP, FIELD_TIME, RNG_AMONG(rng, 250, 800) * MILLISECOND));
    struct plan_step release = step_with(freezes ? STEP_THAW : STEP_RESUME, FIELD_RANK, rank);
    if (rng_chance(rng, 80))
        draft_offer(draft, release);
    else
        draft_postpone(draft, release);
}

static void bring_back(struct draft *draft, uint32_t rank, bool was_killed, bool reinserts)
{
    struct plan_step step = step_with(was_killed ? STEP_RESTART : STEP_REOPEN, FIELD_RANK, rank);
    struct plan_step reinserting = step;
    step_set(&reinserting, FIELD_ADDRESS, ADDRESS_REINSERT);
    if ((!reinserts || draft_offer(draft, reinserting) == NO_NAME) &&
        draft_offer(draft, step) == NO_NAME)
        return;
    struct plan_step send = draw_send(draft, draft_rank(draft, (int32_t)rank), rank);
    draw_both(draft, send, draw_receive(draft, &send));
}

void draw_loss(struct draft *draft)
{
    struct rng *rng = &draft->rng;
    uint32_t rank = draft_rank(draft, ANY_PEER);
    bool kills = draft_wants(draft, TRAIT_KILL, 40);
    /* An address can be removed only while nothing uses it. */
    if (draft_wants(draft, TRAIT_REINSERT, 20)) {
        draft_await(draft, draft_open_operations(draft));
        bring_back(draft, rank, kills, true);
        return;
    }
    /* What is sent to a peer that stands still is then outstanding at the loss. */
    if (draft_wants(draft, TRAIT_PAUSE, 25)) {
        struct plan_step pause =
            step_with(STEP_PAUSE, FIELD_RANK, draft_rank(draft, (int32_t)rank));
        if (draft_offer(draft, pause) != NO_NAME)
            draft_postpone(draft, step_with(STEP_RESUME, FIELD_RANK, pause.values[FIELD_RANK]));
    }
    for (uint64_t left = rng_below(rng, 3); left; left--)
        involve(draft, rank, rng_chance(rng, 50));
    if (wants_more_atomics(draft))
        draw_atomics(draft);
    if (rng_chance(rng, 50))
        draw_sleep(draft);
    if (draft_offer(draft, step_with(kills ? STEP_KILL : STEP_CLOSE, FIELD_RANK, rank)) == NO_NAME)
        return;
    if (rng_chance(rng, 50))
        draw_sleep(draft);
    if (rng_chance(rng, 15))
        involve(draft, rank, false);
    for (uint64_t left = rng_below(rng, 3); left; left--)
        draft_offer_postponed(draft);
    if (draft_wants(draft, TRAIT_RETURN, 70))
        bring_back(draft, rank, kills, false);
}
