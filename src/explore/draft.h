/* draft.h - a plan while it is being drawn, and the moves that add to it.
 * A move offers a few steps that make sense together. The oracle may refuse any of them, so a
 * move need not know the rules. */
#ifndef FABDIAG_EXPLORE_DRAFT_H
#define FABDIAG_EXPLORE_DRAFT_H

#include "oracle.h"
#include "rng.h"

enum {
    NO_NAME = MOST_PLAN_STEPS,
    MOST_POSTPONED = 12,
};

struct draft {
    struct rng rng;
    struct plan *plan;
    struct oracle oracle;
    struct traits banned;  /* the traits that this plan goes without */
    struct traits boosted; /* and those that it has more of */
    size_t postponed_count;
    struct plan_step postponed[MOST_POSTPONED];
};

/* draft.c */

/* The step's name, or NO_NAME if it is refused. */
uint32_t draft_offer(struct draft *draft, struct plan_step step);
/* Keeps it for a later move, or for the end. */
void draft_postpone(struct draft *draft, struct plan_step step);
void draft_offer_postponed(struct draft *draft);
bool draft_wants(struct draft *draft, enum trait trait, unsigned percent);
/* Of those that run, if any does. `other` may be ANY_PEER. */
uint32_t draft_rank(struct draft *draft, int32_t other);
/* Waits for those of the operations that are sure to end. */
void draft_await(struct draft *draft, uint64_t names);
uint64_t draft_open_operations(const struct draft *draft);

static inline uint64_t name_set(uint32_t name)
{
    return name == NO_NAME ? 0 : BIT(name);
}

typedef void move(struct draft *draft);

/* draw_messages.c */
move draw_exchange, draw_several, draw_peek, draw_multi, draw_wait, draw_cancel,
    draw_unmatched_receive;
struct plan_step draw_send(struct draft *draft, uint32_t source, uint32_t target);
/* One that suits the send. */
struct plan_step draw_receive(struct draft *draft, const struct plan_step *send);
/* Both in either order. Returns their names as a set. */
uint64_t draw_both(struct draft *draft, struct plan_step send, struct plan_step receive);

/* draw_memory.c */
move draw_buffer_use, draw_remap, draw_access, draw_registration;
/* An open one, which it registers if need be, or NO_NAME. */
uint32_t draw_region(struct draft *draft);
/* A read or a write. */
void draw_access_to(struct draft *draft, uint32_t region);

/* draw_atomics.c */
move draw_atomics;

/* draw_faults.c */
move draw_halt, draw_loss, draw_sleep;

#endif
