#include "draft.h"

uint32_t draft_offer(struct draft *draft, struct move move)
{
    struct plan *plan = draft->plan;
    move.name = (uint32_t)plan->count;
    if (plan->count == MOST_MOVES || !oracle_apply(&draft->oracle, &move))
        return NO_NAME;
    plan->moves[plan->count++] = move;
    return move.name;
}

void draft_postpone(struct draft *draft, struct move move)
{
    if (draft->postponed_count < MOST_POSTPONED)
        draft->postponed[draft->postponed_count++] = move;
    else
        draft_offer(draft, move);
}

void draft_catch_up(struct draft *draft)
{
    if (!draft->postponed_count)
        return;
    struct move *chosen = &draft->postponed[dice_below(&draft->dice, draft->postponed_count)];
    struct move move = *chosen;
    *chosen = draft->postponed[--draft->postponed_count];
    uint32_t name = draft_offer(draft, move);
    if (step_posts(move.kind) && dice_chance(&draft->dice, 40))
        draft_await(draft, name_set(name));
}

bool draft_wants(struct draft *draft, enum trait trait, unsigned percent)
{
    return !traits_have(draft->banned, trait) &&
           dice_chance(&draft->dice, traits_have(draft->boosted, trait) ? 3 * percent : percent);
}

uint32_t draft_rank(struct draft *draft, int32_t other)
{
    uint64_t all = (BIT(draft->plan->ranks) - 1) & ~(other == ANY_PEER ? 0 : BIT(other));
    uint64_t active = 0;
    EACH_BIT(rank, all)
        active |= draft->oracle.states[rank] ? 0 : BIT(rank);
    return dice_member(&draft->dice, active ? active : all);
}

uint64_t draft_open_operations(const struct draft *draft)
{
    return draft->oracle.operations & ~draft->oracle.settled & ~draft->oracle.abandoned;
}

/* The most exacting wait that the oracle takes. */
static void await_one(struct draft *draft, uint32_t name)
{
    struct move wait = move_with(STEP_WAIT, FIELD_FOR, BIT(name));
    if (draft_wants(draft, TRAIT_BLOCK, 20))
        move_set(&wait, FIELD_BLOCK, true);
    if (oracle_outcomes(&draft->oracle, name) & OUTCOME_TRUNCATED) {
        struct move exact = wait;
        move_set(&exact, FIELD_EXPECT, 0);
        struct move with_lengths = exact;
        move_set(&with_lengths, FIELD_LEN, 0);
        if (draft_offer(draft, with_lengths) != NO_NAME || draft_offer(draft, exact) != NO_NAME)
            return;
    }
    draft_offer(draft, wait);
}

void draft_await(struct draft *draft, uint64_t names)
{
    EACH_BIT(name, names & draft_open_operations(draft))
        if (!(oracle_outcomes(&draft->oracle, name) & OUTCOME_PENDING))
            await_one(draft, name);
}
