/* plan.h - a scenario as data, which the generator builds and the shrinker edits.
 * A plan says what to do, but not what to expect: the oracle works that out anew after each edit.
 */
#ifndef FABDIAG_EXPLORE_PLAN_H
#define FABDIAG_EXPLORE_PLAN_H

#include "fabdiag/scenario/steps.h"
#include "traits.h"

enum {
    MOST_PLAN_STEPS = 64,
    MOST_PLAN_RANKS = 4,
    PLAN_FIELDS = FIELD_TIME + 1, /* the later ones belong to steps that are never drawn */
};

_Static_assert(MOST_PLAN_STEPS <= 64, "a set of steps is one word");
_Static_assert(PLAN_FIELDS <= 64, "a set of fields is one word");
_Static_assert(STEP_KIND_COUNT <= 64, "a set of kinds of step is one word");
_Static_assert(MOST_PLAN_RANKS <= 32, "a set of ranks is an unsigned");

#define BIT(index) (UINT64_C(1) << (index))

// NOLINTBEGIN(bugprone-macro-parentheses): `index` is the name being declared
#define EACH_BIT(index, set)                                                      \
    for (uint64_t index##_left = (set), index = 0;                                \
         index##_left && (index = (uint64_t)__builtin_ctzll(index##_left), true); \
         index##_left &= index##_left - 1)
// NOLINTEND(bugprone-macro-parentheses)

/* A field that refers to another step holds its name, and `for` holds a set of names. The
 * operands of an atomic are signed. In a plan, `expect` on a wait demands FI_ETRUNC for a
 * truncation, and `len` demands the right lengths too. */
struct plan_step {
    enum step_kind kind;
    uint32_t name; /* below MOST_PLAN_STEPS, and unique in its plan */
    uint64_t given;
    uint64_t values[PLAN_FIELDS];
};

struct plan {
    uint32_t ranks;
    struct traits options; /* the traits that are keys of `endpoint` */
    size_t count;
    struct plan_step steps[MOST_PLAN_STEPS];
};

/* What the provider can do, and so where its boundaries are. */
struct limits {
    struct endpoint_limits endpoint;
    uint64_t threshold; /* of rendezvous; 0 if there is none */
};

static inline bool step_has(const struct plan_step *step, enum field field)
{
    return step->given & BIT(field);
}

static inline void step_set(struct plan_step *step, enum field field, uint64_t value)
{
    step->given |= BIT(field);
    step->values[field] = value;
}

static inline void step_unset(struct plan_step *step, enum field field)
{
    step->given &= ~BIT(field);
    step->values[field] = 0;
}

static inline uint64_t step_count(const struct plan_step *step)
{
    return step_has(step, FIELD_COUNT) ? step->values[FIELD_COUNT] : 1;
}

static inline struct plan_step step_with(enum step_kind kind, enum field field, uint64_t value)
{
    struct plan_step step = {.kind = kind};
    step_set(&step, field, value);
    return step;
}

static inline bool step_sends(const struct plan_step *step)
{
    return step_posts(step->kind) && operation_is_message(step_specs[step->kind].operation);
}

/* A receive or a peek. */
static inline bool step_is_receiving(const struct plan_step *step)
{
    return step_posts(step->kind) && operation_is_receiving(step_specs[step->kind].operation);
}

/* A receive, but no peek. */
static inline bool step_takes_message(const struct plan_step *step)
{
    return step_posts(step->kind) && operation_takes_message(step_specs[step->kind].operation);
}

static inline bool step_peeks(const struct plan_step *step)
{
    return step_is_receiving(step) && !step_takes_message(step);
}

static inline bool step_is_atomic(const struct plan_step *step)
{
    return step_posts(step->kind) && operation_is_atomic(step_specs[step->kind].operation);
}

/* What the interpreter would make of a step that posts. */
struct post_command step_lower(const struct plan_step *step);
/* Whether the language allows the fields of a step that posts, and the provider their values. */
bool step_can_be_posted(const struct plan_step *step, const struct limits *limits);
/* Adds those that it has by its fields alone. The oracle adds those that depend on other steps. */
void step_add_traits(const struct plan_step *step, const struct limits *limits,
                     struct traits *traits);

static inline bool atomic_type_is_floating(enum atomic_type type)
{
    return type >= ATOMIC_FLOAT && type != ATOMIC_INT128 && type != ATOMIC_UINT128;
}

#endif
