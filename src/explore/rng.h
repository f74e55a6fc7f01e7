/* rng.h - the generator's random values. A few sizes, tags and types are chosen for each plan and
 * used again and again, so that they collide. */
#ifndef FABDIAG_EXPLORE_RNG_H
#define FABDIAG_EXPLORE_RNG_H

#include "plan.h"

enum {
    MOST_SIZES = 5,
    MOST_TAGS = 8,
};

struct rng {
    uint64_t state;
    const struct limits *limits;
    uint64_t sizes[MOST_SIZES];
    uint64_t tags[MOST_TAGS];
    enum atomic_type types[2];
    size_t size_count;
    size_t tag_count;
};

void rng_init(struct rng *rng, uint64_t seed, uint64_t number, const struct limits *limits);
/* `banned` are the traits that the values are to be without. */
void rng_choose_values(struct rng *rng, struct traits banned);

uint64_t rng_word(struct rng *rng);
uint64_t rng_below(struct rng *rng, uint64_t bound);
bool rng_chance(struct rng *rng, unsigned percent);
/* The set must not be empty. */
uint32_t rng_member(struct rng *rng, uint64_t set);
#define RNG_AMONG(rng, ...) \
    ((const uint64_t[]){__VA_ARGS__}[rng_below(rng, COUNT_OF(((const uint64_t[]){__VA_ARGS__})))])

uint64_t rng_size(struct rng *rng);
uint64_t rng_largest_size(const struct rng *rng);
uint64_t rng_tag(struct rng *rng);
uint64_t rng_mask(struct rng *rng);

#endif
