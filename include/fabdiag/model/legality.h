/* legality.h - what an application may ask of libfabric. `lint` and the interpreter both apply
 * these. */
#ifndef FABDIAG_MODEL_LEGALITY_H
#define FABDIAG_MODEL_LEGALITY_H

#include "fabdiag/protocol/command.h"

enum rank_state {
    RANK_PAUSED = 1 << 0,
    RANK_FROZEN = 1 << 1,
    RANK_CLOSED = 1 << 2,
    RANK_KILLED = 1 << 3,
    RANK_ABSENT = RANK_FROZEN | RANK_KILLED, /* it does not answer */
    RANK_INACTIVE = RANK_PAUSED | RANK_CLOSED | RANK_ABSENT,
};

/* "paused", "killed", ... for the gravest of the states. */
const char *rank_state_name(unsigned states);

/* `step` is the name of one that a rank cannot take in the states `illegal_in`. */
bool legality_check_state(const char *step, unsigned illegal_in, int rank, unsigned states,
                          const struct position *position, struct error *error);
/* The range must lie within a buffer of that name and size. */
bool legality_check_range(struct memory_range range, const char *name, uint64_t size,
                          const struct position *position, struct error *error);
/* False if the provider has said that it cannot do this; `reason` is then that of a skip. */
bool legality_check_limits(const struct post_command *post, const struct endpoint_limits *limits,
                           struct error *reason);

#endif
