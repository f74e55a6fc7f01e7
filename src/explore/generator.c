#include "generator.h"

#include "draft.h"

enum {
    MOST_ATTEMPTS = 20,
    MOST_GESTURES = 100,
    /* Room for what was postponed. */
    LONGEST_PLAN = MOST_MOVES - MOST_POSTPONED,
};

const char *const subject_names[] = {"rendezvous", "cancel", "timeout", "mr-cache", NULL};

static const struct {
    gesture *draw;
    unsigned weights[SUBJECT_COUNT];
    uint64_t needs; /* one of these traits */
} gestures[] = {
    {draw_exchange, {30, 25, 25, 5}, 0},
    {draw_crowd, {15, 8, 5, 1}, 0},
    {draft_catch_up, {15, 15, 15, 5}, 0},
    {draw_wait, {8, 8, 15, 3}, 0},
    {draw_sleep, {2, 2, 3, 0}, 0},
    {draw_peek, {20, 2, 2, 0}, BIT(TRAIT_PEEK)},
    {draw_multi, {5, 4, 1, 0}, BIT(TRAIT_MULTI)},
    {draw_cancel, {0, 20, 2, 1}, BIT(TRAIT_CANCEL)},
    {draw_vain_receive, {0, 20, 2, 0}, BIT(TRAIT_CANCEL)},
    {draw_halt, {2, 8, 12, 1}, BIT(TRAIT_PAUSE) | BIT(TRAIT_FREEZE)},
    {draw_loss, {0, 1, 14, 1}, BIT(TRAIT_CLOSE) | BIT(TRAIT_KILL)},
    {draw_buffer_use, {4, 1, 1, 25}, BIT(TRAIT_BUFFER)},
    {draw_access, {3, 3, 3, 25}, BIT(TRAIT_WRITE) | BIT(TRAIT_READ)},
    {draw_registration, {0, 0, 0, 20}, BIT(TRAIT_BUFFER)},
    {draw_remap, {0, 0, 0, 15}, BIT(TRAIT_REMAP)},
};

static unsigned weight_of(const struct draft *draft, size_t index, enum subject subject)
{
    uint64_t needs = gestures[index].needs;
    return needs && traits_include(draft->banned, needs) ? 0 : gestures[index].weights[subject];
}

static void draw_gesture(struct draft *draft, enum subject subject)
{
    uint64_t total = 0;
    for (size_t i = 0; i < COUNT_OF(gestures); i++)
        total += weight_of(draft, i, subject);
    size_t index = 0;
    for (uint64_t left = dice_below(&draft->dice, total); left >= weight_of(draft, index, subject);
         index++)
        left -= weight_of(draft, index, subject);
    gestures[index].draw(draft);
}

/* Each plan goes without some traits and has more of others. That reaches further than an even mix,
 * in which the traits get in each other's way, and leaves plans to run once a defect has been
 * found. */
static void choose_character(struct draft *draft, const struct triggers *avoided)
{
    static const uint64_t basic = BIT(TRAIT_TAGGED) | BIT(TRAIT_UNEXPECTED) | BIT(TRAIT_BUFFER) |
                                  BIT(TRAIT_CANCEL) | BIT(TRAIT_OVER_INJECT) | BIT(TRAIT_LARGE) |
                                  BIT(TRAIT_RENDEZVOUS) | BIT(TRAIT_OVERTAKING) |
                                  BIT(TRAIT_SEND_OVERTAKING) | BIT(TRAIT_LEFT_PENDING);
    struct dice *dice = &draft->dice;
    unsigned percent = (unsigned)DICE_AMONG(dice, 10, 25, 50);
    for (int trait = 0; trait < TRAIT_COUNT; trait++) {
        if (dice_chance(dice, basic & BIT(trait) ? percent / 5 : percent) ||
            triggers_match(avoided, BIT(trait)))
            draft->banned |= BIT(trait);
        else if (!(basic & BIT(trait)) && dice_chance(dice, 15))
            draft->boosted |= BIT(trait);
    }
    dice_choose_palette(dice, draft->banned);
    *draft->plan = (struct plan){.ranks = (uint32_t)DICE_AMONG(dice, 2, 2, 2, 2, 3, 3, 4)};
    EACH_BIT(option, ENDPOINT_TRAITS)
        draft->plan->options |= draft_wants(draft, option, 20) ? BIT(option) : 0;
}

static bool attempt(const struct generator *generator, struct draft *draft, struct script *script)
{
    struct dice *dice = &draft->dice;
    choose_character(draft, generator->avoided);
    struct triggers avoided = {0};
    ARRAY_EACH(set, generator->avoided->sets)
        ARRAY_PUSH(avoided.sets, *set);
    /* Whatever is refused may leave something pending, so that cannot be banned by chance. */
    EACH_BIT(trait, draft->banned & ~BIT(TRAIT_LEFT_PENDING))
        ARRAY_PUSH(avoided.sets, BIT(trait));
    enum subject subject = dice_member(dice, generator->focus);
    uint64_t length = DICE_AMONG(dice, 8, 20, 36, LONGEST_PLAN - 6, LONGEST_PLAN - 6);
    bool ok = oracle_start(&draft->oracle, draft->plan, generator->limits, &avoided, script);
    for (int i = 0; ok && i < MOST_GESTURES && draft->plan->count < length; i++)
        draw_gesture(draft, subject);
    while (ok && draft->postponed_count)
        draft_catch_up(draft);
    draft->oracle.avoided = generator->avoided;
    free(avoided.sets.items);
    return ok && oracle_finish(&draft->oracle);
}

bool generator_draw(const struct generator *generator, uint64_t number, struct plan *plan,
                    struct script *script)
{
    struct dice dice;
    dice_init(&dice, generator->seed, number, generator->limits);
    for (int i = 0; i < MOST_ATTEMPTS; i++) {
        struct draft draft = {dice, .plan = plan};
        if (attempt(generator, &draft, script))
            return true;
        dice = draft.dice;
    }
    return false;
}
