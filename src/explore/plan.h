/* plan.h - a scenario as data, which the generator builds and the shrinker edits.
 * A plan says what to do, but not what to expect: the oracle works that out anew after each edit.
 */
#ifndef FABDIAG_EXPLORE_PLAN_H
#define FABDIAG_EXPLORE_PLAN_H

#include "fabdiag/scenario/steps.h"

enum {
    MOST_MOVES = 64, /* so that a set of them is one word */
    MOST_PLAN_RANKS = 4,
    MOVE_FIELDS = FIELD_TIME + 1, /* the later ones belong to steps that are never drawn */
};

#define BIT(index) (UINT64_C(1) << (index))

// NOLINTBEGIN(bugprone-macro-parentheses): `index` is the name being declared
#define EACH_BIT(index, set)                                                      \
    for (uint64_t index##_left = (set), index = 0;                                \
         index##_left && (index = (uint64_t)__builtin_ctzll(index##_left), true); \
         index##_left &= index##_left - 1)
// NOLINTEND(bugprone-macro-parentheses)

/* A step. A field that refers to another holds that one's name, and `for` a set of names. In a
 * plan, `expect` on a wait insists on FI_ETRUNC for a truncation, and `len` on its lengths. */
struct move {
    enum step_kind kind;
    uint32_t name; /* below MOST_MOVES, and unique in its plan */
    uint64_t given;
    uint64_t values[MOVE_FIELDS];
};

struct plan {
    uint32_t ranks;
    uint64_t options; /* the traits that are keys of `endpoint` */
    size_t count;
    struct move moves[MOST_MOVES];
};

/* What the provider can do, and so where its boundaries are. */
struct limits {
    uint64_t inject_size;
    uint64_t max_msg_size;
    uint64_t threshold; /* of rendezvous; 0 if there is none */
    uint64_t iov_limit;
    uint64_t tag_mask;
    uint64_t data_mask;
};

static inline bool move_has(const struct move *move, enum field field)
{
    return move->given & BIT(field);
}

static inline void move_set(struct move *move, enum field field, uint64_t value)
{
    move->given |= BIT(field);
    move->values[field] = value;
}

static inline void move_unset(struct move *move, enum field field)
{
    move->given &= ~BIT(field);
    move->values[field] = 0;
}

static inline uint64_t move_count(const struct move *move)
{
    return move_has(move, FIELD_COUNT) ? move->values[FIELD_COUNT] : 1;
}

static inline struct move move_with(enum step_kind kind, enum field field, uint64_t value)
{
    struct move move = {.kind = kind};
    move_set(&move, field, value);
    return move;
}

#endif
