#include "rng.h"

/* SplitMix64, since a seed must mean the same with every C library. */
uint64_t rng_word(struct rng *rng)
{
    uint64_t word = rng->state += UINT64_C(0x9e3779b97f4a7c15);
    word = (word ^ word >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    word = (word ^ word >> 27) * UINT64_C(0x94d049bb133111eb);
    return word ^ word >> 31;
}

void rng_init(struct rng *rng, uint64_t seed, uint64_t number, const struct limits *limits)
{
    *rng = (struct rng){seed, .limits = limits};
    rng->state = rng_word(rng) + number;
    rng->state = rng_word(rng);
}

uint64_t rng_below(struct rng *rng, uint64_t bound)
{
    return bound ? rng_word(rng) % bound : 0;
}

bool rng_chance(struct rng *rng, unsigned percent)
{
    return rng_below(rng, 100) < percent;
}

uint32_t rng_member(struct rng *rng, uint64_t set)
{
    for (uint64_t skipped = rng_below(rng, (uint64_t)__builtin_popcountll(set)); skipped; skipped--)
        set &= set - 1;
    return (uint32_t)__builtin_ctzll(set);
}

/* Providers cut messages into powers of two, besides the limits that they tell. */
static uint64_t draw_boundary(struct rng *rng)
{
    const struct limits *limits = rng->limits;
    uint64_t kind = rng_below(rng, 20);
    if (kind < 3)
        return limits->endpoint.inject_size;
    if (kind < 6 && limits->threshold)
        return limits->threshold - 1;
    if (kind < 9)
        return RNG_AMONG(rng, 0, 0, 8, 8, 64, 256, 1024);
    return UINT64_C(1) << (kind < 19 ? 12 + rng_below(rng, 7) : 19 + rng_below(rng, 2));
}

static uint64_t draw_size(struct rng *rng, struct traits banned)
{
    for (;;) {
        uint64_t size = draw_boundary(rng);
        uint64_t shift = RNG_AMONG(rng, 0, 0, 0, 1, 1, 3, 8, 100);
        size = size > shift && rng_chance(rng, 25) ? size - shift : size + shift;
        struct plan_step send = step_with(STEP_SEND, FIELD_SIZE, size);
        struct traits traits = {0};
        step_add_traits(&send, rng->limits, &traits);
        if (size == 8 ||
            (size <= rng->limits->endpoint.max_msg_size && !traits_overlap(traits, banned)))
            return size;
    }
}

static uint64_t draw_tag_bit(struct rng *rng, uint64_t usable)
{
    return usable ? BIT(rng_member(rng, usable)) : 0;
}

/* Few providers have the floating types of 16 and 8 bits, which come last. */
static enum atomic_type draw_type(struct rng *rng, struct traits banned)
{
    enum atomic_type type =
        rng_below(rng, rng_chance(rng, 15) ? ATOMIC_TYPE_COUNT : ATOMIC_FLOAT16);
    bool is_banned =
        (atomic_type_is_floating(type) && traits_have(banned, TRAIT_FLOATING_ATOMIC)) ||
        (atomic_type_size(type) > sizeof(uint64_t) && traits_have(banned, TRAIT_WIDE_ATOMIC));
    return is_banned ? ATOMIC_UINT64 : type;
}

void rng_choose_values(struct rng *rng, struct traits banned)
{
    rng->size_count = RNG_AMONG(rng, 2, 3, MOST_SIZES, MOST_SIZES);
    for (size_t i = 0; i < rng->size_count; i++)
        rng->sizes[i] = i == 0 ? 8 : draw_size(rng, banned);
    /* Tags that differ in one bit show whether that bit is compared. */
    uint64_t usable =
        rng->limits->endpoint.tag_mask & (traits_have(banned, TRAIT_HIGH_TAG) ? 0xf : UINT64_MAX);
    rng->tag_count = RNG_AMONG(rng, 1, 2, 3, MOST_TAGS);
    rng->tags[0] = rng_word(rng) & usable;
    for (size_t i = 1; i < rng->tag_count; i++)
        rng->tags[i] = rng->tags[0] ^ draw_tag_bit(rng, usable);
    for (size_t i = 0; i < COUNT_OF(rng->types); i++)
        rng->types[i] = draw_type(rng, banned);
}

uint64_t rng_size(struct rng *rng)
{
    return rng->sizes[rng_below(rng, rng->size_count)];
}

uint64_t rng_largest_size(const struct rng *rng)
{
    uint64_t largest = 0;
    for (size_t i = 0; i < MOST_SIZES; i++)
        largest = LARGER(largest, rng->sizes[i]);
    return largest;
}

uint64_t rng_tag(struct rng *rng)
{
    return rng->tags[rng_chance(rng, 30) ? 0 : rng_below(rng, rng->tag_count)];
}

uint64_t rng_mask(struct rng *rng)
{
    uint64_t difference = rng_tag(rng);
    difference ^= rng_tag(rng);
    return (rng_chance(rng, 30) ? UINT64_MAX
            : difference        ? difference
                                : 1) &
           rng->limits->endpoint.tag_mask;
}
