/* dispatch.h - one case on its way through the groups that run it: orders out, outcomes back. */
#ifndef FABDIAG_RUN_DISPATCH_H
#define FABDIAG_RUN_DISPATCH_H

#include "agent.h"
#include "fabdiag/providers/providers.h"
#include "fabdiag/scenario/setup.h"

struct dispatch {
    uint32_t number;
    json_t *groups;   /* from placement_make */
    json_t *outcomes; /* by group; null until it has come */
    size_t awaited;
    int64_t started_ns;
    int64_t ended_ns;
};

struct dispatch_order {
    const struct scenario_case *point;
    const json_t *overrides;
    json_t *provider; /* its entry in the inventory */
    const char *domain;
    struct tuned tuned;
    json_t *threshold; /* the measured one, or NULL */
    uint32_t round;    /* how often the case has run before */
};

/* Takes over the groups. */
void dispatch_start(struct dispatch *dispatch, struct job *job, uint32_t number, json_t *groups,
                    const struct dispatch_order *order);
/* For a frame with its number. */
void dispatch_take_outcome(struct dispatch *dispatch, const struct frame *frame);
void dispatch_clear(struct dispatch *dispatch);

static inline bool dispatch_is_done(const struct dispatch *dispatch)
{
    return dispatch->groups && !dispatch->awaited;
}

#endif
