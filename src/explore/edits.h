/* edits.h - the ways to make a plan smaller or plainer. An edit need not be legal: the oracle takes
 * out the steps that it spoils. */
#ifndef FABDIAG_EXPLORE_EDITS_H
#define FABDIAG_EXPLORE_EDITS_H

#include "script.h"

struct edit_sink {
    /* False ends the enumeration. The plan is the callee's to change. */
    bool (*offer)(void *context, struct plan *edited);
    void *context;
};

/* Offers each edit of one family, the largest first. False if the sink has ended it. */
typedef bool edit_family(const struct plan *plan, struct edit_sink sink);

edit_family edit_cut_runs, edit_cut_pairs, edit_setup, edit_all_alike, edit_one_value, edit_merge;

/* Shrinking goes on while this falls. */
uint64_t plan_cost(const struct plan *plan, const struct script *script);

#endif
