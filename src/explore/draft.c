#include "draft.h"

uint32_t draft_offer(struct draft *draft, struct plan_step step)
{
    struct plan *plan = draft->plan;
    step.name = (uint32_t)plan->count;
    if (plan->count == MOST_PLAN_STEPS || !oracle_apply(&draft->oracle, &step))
        return NO_NAME;
    plan->steps[plan->count++] = step;
    return step.name;
}

void draft_postpone(struct draft *draft, struct plan_step step)
{
    if (draft->postponed_count < MOST_POSTPONED)
        draft->postponed[draft->postponed_count++] = step;
    else
        draft_offer(draft, step);
}

void draft_offer_postponed(struct draft *draft)
{
    if (!draft->postponed_count)
        return;
    struct plan_step *chosen = &draft->postponed[rng_below(&draft->rng, draft->postponed_count)];
    struct plan_step step = *chosen;
    *chosen = draft->postponed[--draft->postponed_count];
    uint32_t name = draft_offer(draft, step);
    if (step_posts(step.kind) && rng_chance(&draft->rng, 40))
        draft_await(draft, name_set(name));
}

bool draft_wants(struct draft *draft, enum trait trait, unsigned percent)
{
    return !traits_have(draft->banned, trait) &&
           rng_chance(&draft->rng, traits_have(draft->boosted, trait) ? 3 * percent : percent);
}

uint32_t draft_rank(struct draft *draft, int32_t other)
{
    uint64_t all = (BIT(draft->plan->ranks) - 1) & ~(other == ANY_PEER ? 0 : BIT(other));
    uint64_t active = 0;
    EACH_BIT(rank, all)
        active |= draft->oracle.states[rank] ? 0 : BIT(rank);
    return rng_member(&draft->rng, active ? active : all);
}

uint64_t draft_open_operations(const struct draft *draft)
{
    return draft->oracle.operations & ~draft->oracle.settled & ~draft->oracle.abandoned;
}

/* The most exacting wait that the oracle takes. */
static void await_one(struct draft *draft, uint32_t name)
{
    struct plan_step wait = step_with(STEP_WAIT, FIELD_FOR, BIT(name));
    if (draft_wants(draft, TRAIT_BLOCK, 20))
        step_set(&wait, FIELD_BLOCK, true);
    if (oracle_outcomes(&draft->oracle, name) & OUTCOME_TRUNCATED) {
        struct plan_step exact = wait;
        step_set(&exact, FIELD_EXPECT, 0);
        struct plan_step with_lengths = exact;
        step_set(&with_lengths, FIELD_LEN, 0);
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
