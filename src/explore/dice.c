#include "dice.h"

/* SplitMix64, since a seed must mean the same with every C library. */
uint64_t dice_word(struct dice *dice)
{
    uint64_t word = dice->state += UINT64_C(0x9e3779b97f4a7c15);
    word = (word ^ word >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    word = (word ^ word >> 27) * UINT64_C(0x94d049bb133111eb);
    return word ^ word >> 31;
}

void dice_init(struct dice *dice, uint64_t seed, uint64_t number, const struct limits *limits)
{
    *dice = (struct dice){seed, .limits = limits};
    dice->state = dice_word(dice) + number;
    dice->state = dice_word(dice);
}

uint64_t dice_below(struct dice *dice, uint64_t bound)
{
    return bound ? dice_word(dice) % bound : 0;
}

bool dice_chance(struct dice *dice, unsigned percent)
{
    return dice_below(dice, 100) < percent;
}

uint32_t dice_member(struct dice *dice, uint64_t set)
{
    for (uint64_t skipped = dice_below(dice, (uint64_t)__builtin_popcountll(set)); skipped;
         skipped--)
        set &= set - 1;
    return (uint32_t)__builtin_ctzll(set);
}

/* Providers cut messages into powers of two, besides the limits that they tell. */
static uint64_t draw_boundary(struct dice *dice)
{
    const struct limits *limits = dice->limits;
    uint64_t kind = dice_below(dice, 20);
    if (kind < 3)
        return limits->endpoint.inject_size;
    if (kind < 6 && limits->threshold)
        return limits->threshold - 1;
    if (kind < 9)
        return DICE_AMONG(dice, 0, 0, 8, 8, 64, 256, 1024);
    return UINT64_C(1) << (kind < 19 ? 12 + dice_below(dice, 7) : 19 + dice_below(dice, 2));
}

static uint64_t draw_size(struct dice *dice, struct traits banned)
{
    for (;;) {
        uint64_t size = draw_boundary(dice);
        uint64_t shift = DICE_AMONG(dice, 0, 0, 0, 1, 1, 3, 8, 100);
        size = size > shift && dice_chance(dice, 25) ? size - shift : size + shift;
        struct move send = move_with(STEP_SEND, FIELD_SIZE, size);
        struct traits traits = {0};
        move_add_traits(&send, dice->limits, &traits);
        if (size == 8 ||
            (size <= dice->limits->endpoint.max_msg_size && !traits_overlap(traits, banned)))
            return size;
    }
}

static uint64_t draw_tag_bit(struct dice *dice, uint64_t usable)
{
    return usable ? BIT(dice_member(dice, usable)) : 0;
}

/* Few providers have the floating types of 16 and 8 bits, which come last. */
static enum atomic_type draw_type(struct dice *dice, struct traits banned)
{
    enum atomic_type type =
        dice_below(dice, dice_chance(dice, 15) ? ATOMIC_TYPE_COUNT : ATOMIC_FLOAT16);
    bool is_banned =
        (atomic_type_is_floating(type) && traits_have(banned, TRAIT_FLOATING_ATOMIC)) ||
        (atomic_type_size(type) > sizeof(uint64_t) && traits_have(banned, TRAIT_WIDE_ATOMIC));
    return is_banned ? ATOMIC_UINT64 : type;
}

void dice_choose_palette(struct dice *dice, struct traits banned)
{
    dice->size_count = DICE_AMONG(dice, 2, 3, PALETTE_SIZES, PALETTE_SIZES);
    for (size_t i = 0; i < dice->size_count; i++)
        dice->sizes[i] = i == 0 ? 8 : draw_size(dice, banned);
    /* Tags that differ in one bit show whether that bit is compared. */
    uint64_t usable =
        dice->limits->endpoint.tag_mask & (traits_have(banned, TRAIT_HIGH_TAG) ? 0xf : UINT64_MAX);
    dice->tag_count = DICE_AMONG(dice, 1, 2, 3, PALETTE_TAGS);
    dice->tags[0] = dice_word(dice) & usable;
    for (size_t i = 1; i < dice->tag_count; i++)
        dice->tags[i] = dice->tags[0] ^ draw_tag_bit(dice, usable);
    for (size_t i = 0; i < COUNT_OF(dice->types); i++)
        dice->types[i] = draw_type(dice, banned);
}

uint64_t dice_size(struct dice *dice)
{
    return dice->sizes[dice_below(dice, dice->size_count)];
}

uint64_t dice_largest_size(const struct dice *dice)
{
    uint64_t largest = 0;
    for (size_t i = 0; i < PALETTE_SIZES; i++)
        largest = LARGER(largest, dice->sizes[i]);
    return largest;
}

uint64_t dice_tag(struct dice *dice)
{
    return dice->tags[dice_chance(dice, 30) ? 0 : dice_below(dice, dice->tag_count)];
}

uint64_t dice_mask(struct dice *dice)
{
    uint64_t difference = dice_tag(dice);
    difference ^= dice_tag(dice);
    return (dice_chance(dice, 30) ? UINT64_MAX
            : difference          ? difference
                                  : 1) &
           dice->limits->endpoint.tag_mask;
}
