/* parties.h - the ranks of an inquest, with their operations matched up as libfabric would. */
#ifndef FABDIAG_WATCH_ANALYSIS_PARTIES_H
#define FABDIAG_WATCH_ANALYSIS_PARTIES_H

#include "fabdiag/watch/agent/flock.h"
#include "fabdiag/watch/analysis/tags.h"

enum activity {
    ACTIVITY_WAITING, /* it polls all the time, or blocks */
    ACTIVITY_POLLING, /* now and then */
    ACTIVITY_QUIET,
    ACTIVITY_STUCK,
    ACTIVITY_NONE, /* see its fate */
};

struct party;

struct claim {
    enum operation_kind kind;
    struct party *owner;
    struct party *peer; /* NULL for any, and for one that is not watched */
    bool any_peer;
    uint64_t peer_name;
    uint64_t own_name;
    bool is_tagged;
    uint64_t tag;
    uint64_t ignore;
    uint64_t size;
    int64_t age_ms;
    int64_t count;
    bool is_refused;
    bool is_multi;
    bool has_completed; /* a send that is over for its sender, but has not been received */
    int64_t matches;
    const struct claim *partner; /* the first that it matches */
};

struct party {
    int rank;
    const json_t *state;
    enum fate fate;
    enum activity activity;
    struct tag_scheme scheme;
    ARRAY(struct claim) claims; /* the oldest first */
    bool is_awaited;
};

struct parties {
    ARRAY(struct party) all; /* by rank */
};

/* A rank is quiet or stuck after `patience_ms`. */
struct parties parties_gather(const json_t *roster, int64_t patience_ms);
void parties_free(struct parties *parties);

static inline bool party_calls(const struct party *party)
{
    return party->activity <= ACTIVITY_POLLING;
}

/* Its entry in a report's "ranks". */
json_t *party_describe(const struct party *party);
/* Whether all of its posted receives are among its claims. */
bool party_is_known(const struct party *party);
/* A receive that stands ready for whatever comes, which need not be a wait. */
bool claim_is_standing(const struct claim *claim);
bool claim_allows_source(const struct claim *receive, const struct claim *send);
bool claim_allows_tag(const struct claim *receive, const struct claim *send);

#endif
