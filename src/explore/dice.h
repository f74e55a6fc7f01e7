/* dice.h - the generator's random values. A few sizes, tags and types are chosen for each plan and
 * used again and again, so that they collide. */
#ifndef FABDIAG_EXPLORE_DICE_H
#define FABDIAG_EXPLORE_DICE_H

#include "plan.h"

enum {
    PALETTE_SIZES = 5,
    PALETTE_TAGS = 8,
};

struct dice {
    uint64_t state;
    const struct limits *limits;
    uint64_t sizes[PALETTE_SIZES];
    uint64_t tags[PALETTE_TAGS];
    enum atomic_type types[2];
    size_t size_count;
    size_t tag_count;
};

void dice_init(struct dice *dice, uint64_t seed, uint64_t number, const struct limits *limits);
/* `banned` are the traits that the values are to be without. */
void dice_choose_palette(struct dice *dice, struct traits banned);

uint64_t dice_word(struct dice *dice);
uint64_t dice_below(struct dice *dice, uint64_t bound);
bool dice_chance(struct dice *dice, unsigned percent);
/* The set must not be empty. */
uint32_t dice_member(struct dice *dice, uint64_t set);
#define DICE_AMONG(dice, ...) \
    ((const uint64_t[]){__VA_ARGS__}[dice_below(dice, COUNT_OF(((const uint64_t[]){__VA_ARGS__})))])

uint64_t dice_size(struct dice *dice);
uint64_t dice_largest_size(const struct dice *dice);
uint64_t dice_tag(struct dice *dice);
uint64_t dice_mask(struct dice *dice);

#endif
