/* plan.h - a scenario as data, which the generator builds and the shrinker edits.
 * A plan says what to do, but not what to expect: the oracle works that out anew after each edit.
 */
#ifndef FABDIAG_EXPLORE_PLAN_H
#define FABDIAG_EXPLORE_PLAN_H

#include "fabdiag/scenario/steps.h"
#include "traits.h"

enum {
    MOST_MOVES = 64,
    MOST_PLAN_RANKS = 4,
    MOVE_FIELDS = FIELD_TIME + 1, /* the later ones belong to steps that are never drawn */
};

_Static_assert(MOST_MOVES <= 64, "a set of moves is one word");
_Static_assert(MOVE_FIELDS <= 64, "a set of fields is one word");
_Static_assert(STEP_KIND_COUNT <= 64, "a set of kinds of step is one word");
_Static_assert(MOST_PLAN_RANKS <= 32, "a set of ranks is an unsigned");

#define BIT(index) (UINT64_C(1) << (index))

// NOLINTBEGIN(bugprone-macro-parentheses): `index` is the name being declared
#define EACH_BIT(index, set)                                                      \
    for (uint64_t index##_left = (set), index = 0;                                \
         index##_left && (index = (uint64_t)__builtin_ctzll(index##_left), true); \
         index##_left &= index##_left - 1)
// NOLINTEND(bugprone-macro-parentheses)

/* A field that refers to another move holds its name, and `for` holds a set of names. The
 * operands of an atomic are signed. In a plan, `expect` on a wait demands FI_ETRUNC for a
 * truncation, and `len` demands the right lengths too. */
struct move {
    enum step_kind kind;
    uint32_t name; /* below MOST_MOVES, and unique in its plan */
    uint64_t given;
    uint64_t values[MOVE_FIELDS];
};

struct plan {
    uint32_t ranks;
    struct traits options; /* the traits that are keys of `endpoint` */
    size_t count;
    struct move moves[MOST_MOVES];
};

/* What the provider can do, and so where its boundaries are. */
struct limits {
    struct endpoint_limits endpoint;
    uint64_t threshold; /* of rendezvous; 0 if there is none */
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

static inline bool move_sends(const struct move *move)
{
    return step_posts(move->kind) && operation_is_message(step_specs[move->kind].operation);
}

/* A receive or a peek. */
static inline bool move_is_receiving(const struct move *move)
{
    return step_posts(move->kind) && operation_is_receiving(step_specs[move->kind].operation);
}

/* A receive, but no peek. */
static inline bool move_takes_message(const struct move *move)
{
    return step_posts(move->kind) && operation_takes_message(step_specs[move->kind].operation);
}

static inline bool move_peeks(const struct move *move)
{
    return move_is_receiving(move) && !move_takes_message(move);
}

static inline bool move_is_atomic(const struct move *move)
{
    return step_posts(move->kind) && operation_is_atomic(step_specs[move->kind].operation);
}

/* What the interpreter would make of a move that posts. */
struct post_command move_lower(const struct move *move);
/* Whether the language allows the fields of a move that posts, and the provider their values. */
bool move_can_be_posted(const struct move *move, const struct limits *limits);
/* Adds those that it has by its fields alone. The oracle adds those that depend on other moves. */
void move_add_traits(const struct move *move, const struct limits *limits, struct traits *traits);

static inline bool atomic_type_is_floating(enum atomic_type type)
{
    return type >= ATOMIC_FLOAT && type != ATOMIC_INT128 && type != ATOMIC_UINT128;
}

#endif
