#include "generator.h"

#include "draft.h"

enum {
    MOST_ATTEMPTS = 20,
    MOST_MOVES = 100,
    /* Room for what was postponed. */
    LONGEST_PLAN = MOST_PLAN_STEPS - MOST_POSTPONED,
};

const char *const subject_names[] = {"rendezvous", "cancel", "timeout", "mr-cache", "atomic", NULL};
_Static_assert(SUBJECT_COUNT < 32, "a focus is an unsigned");

static const struct {
    move *draw;
    unsigned weights[SUBJECT_COUNT];
    enum trait needs[3]; /* one of these, if any comes before TRAIT_COUNT */
} moves[] = {
    {draw_exchange, {30, 25, 25, 5, 6}, {TRAIT_COUNT}},
    {draw_several, {15, 8, 5, 1, 1}, {TRAIT_COUNT}},
    {draft_offer_postponed, {15, 15, 15, 5, 5}, {TRAIT_COUNT}},
    {draw_wait, {8, 8, 15, 3, 5}, {TRAIT_COUNT}},
    {draw_sleep, {2, 2, 3, 0, 1}, {TRAIT_COUNT}},
    {draw_peek, {20, 2, 2, 0, 0}, {TRAIT_PEEK, TRAIT_COUNT}},
    {draw_multi, {5, 4, 1, 0, 0}, {TRAIT_MULTI, TRAIT_COUNT}},
    {draw_cancel, {0, 20, 2, 1, 2}, {TRAIT_CANCEL, TRAIT_COUNT}},
    {draw_unmatched_receive, {0, 20, 2, 0, 0}, {TRAIT_CANCEL, TRAIT_COUNT}},
    {draw_halt, {2, 8, 12, 1, 4}, {TRAIT_PAUSE, TRAIT_FREEZE, TRAIT_COUNT}},
    {draw_loss, {0, 1, 14, 1, 3}, {TRAIT_CLOSE, TRAIT_KILL, TRAIT_COUNT}},
    {draw_buffer_use, {4, 1, 1, 25, 2}, {TRAIT_BUFFER, TRAIT_COUNT}},
    {draw_access, {3, 3, 3, 25, 5}, {TRAIT_WRITE, TRAIT_READ, TRAIT_COUNT}},
    {draw_registration, {0, 0, 0, 20, 4}, {TRAIT_BUFFER, TRAIT_COUNT}},
    {draw_remap, {0, 0, 0, 15, 1}, {TRAIT_REMAP, TRAIT_COUNT}},
    {draw_atomics, {0, 0, 0, 0, 40}, {TRAIT_ATOMIC, TRAIT_COUNT}},
};

static unsigned weight_of(const struct draft *draft, size_t index, enum subject subject)
{
    struct traits needs = traits_of_list(moves[index].needs);
    return traits_count(needs) && traits_include(draft->banned, needs)
               ? 0
               : moves[index].weights[subject];
}

static void draw_move(struct draft *draft, enum subject subject)
{
    uint64_t total = 0;
    for (size_t i = 0; i < COUNT_OF(moves); i++)
        total += weight_of(draft, i, subject);
    size_t index = 0;
    for (uint64_t left = rng_below(&draft->rng, total); left >= weight_of(draft, index, subject);
         index++)
        left -= weight_of(draft, index, subject);
    moves[index].draw(draft);
}

/* Each plan goes without some traits and has more of others. That reaches further than an even mix,
 * in which the traits get in each other's way, and leaves plans to run once a defect has been
 * found. */
static void choose_traits(struct draft *draft, const struct triggers *avoided)
{
    struct traits basic = TRAITS(TRAIT_TAGGED, TRAIT_UNEXPECTED, TRAIT_BUFFER, TRAIT_CANCEL,
                                 TRAIT_OVER_INJECT, TRAIT_LARGE, TRAIT_RENDEZVOUS, TRAIT_OVERTAKING,
                                 TRAIT_SEND_OVERTAKING, TRAIT_LEFT_PENDING, TRAIT_ATOMIC);
    struct rng *rng = &draft->rng;
    unsigned percent = (unsigned)RNG_AMONG(rng, 10, 25, 50);
    for (int trait = 0; trait < TRAIT_COUNT; trait++) {
        if (rng_chance(rng, traits_have(basic, trait) ? percent / 5 : percent) ||
            triggers_match(avoided, TRAITS(trait)))
            traits_add_if(&draft->banned, true, trait);
        else if (!traits_have(basic, trait) && rng_chance(rng, 15))
            traits_add_if(&draft->boosted, true, trait);
    }
    rng_choose_values(rng, draft->banned);
    *draft->plan = (struct plan){.ranks = (uint32_t)RNG_AMONG(rng, 2, 2, 2, 2, 3, 3, 4)};
    for (int trait = 0; trait < TRAIT_COUNT; trait++)
        if (traits_have(ENDPOINT_TRAITS, trait))
            traits_add_if(&draft->plan->options, draft_wants(draft, trait, 20), trait);
}

static bool attempt(const struct generator *generator, struct draft *draft, struct script *script)
{
    struct rng *rng = &draft->rng;
    choose_traits(draft, generator->avoided);
    struct triggers avoided = {0};
    ARRAY_EACH(set, generator->avoided->sets)
        ARRAY_PUSH(avoided.sets, *set);
    /* Whatever is refused may leave something pending, so that cannot be banned by chance. */
    for (int trait = 0; trait < TRAIT_COUNT; trait++)
        if (traits_have(draft->banned, trait) && trait != TRAIT_LEFT_PENDING)
            ARRAY_PUSH(avoided.sets, TRAITS(trait));
    enum subject subject = rng_member(rng, generator->focus);
    uint64_t length = RNG_AMONG(rng, 8, 20, 36, LONGEST_PLAN - 6, LONGEST_PLAN - 6);
    bool ok = oracle_start(&draft->oracle, draft->plan, generator->limits, &avoided, script);
    for (int i = 0; ok && i < MOST_MOVES && draft->plan->count < length; i++)
        draw_move(draft, subject);
    while (ok && draft->postponed_count)
        draft_offer_postponed(draft);
    draft->oracle.avoided = generator->avoided;
    free(avoided.sets.items);
    return ok && oracle_finish(&draft->oracle);
}

bool generator_draw(const struct generator *generator, uint64_t number, struct plan *plan,
                    struct script *script)
{
    struct rng rng;
    rng_init(&rng, generator->seed, number, generator->limits);
    for (int i = 0; i < MOST_ATTEMPTS; i++) {
        struct draft draft = {rng, .plan = plan};
        if (attempt(generator, &draft, script))
            return true;
        rng = draft.rng;
    }
    return false;
}
