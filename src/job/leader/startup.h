/* startup.h - starting processes, opening ranks, and telling them each other's addresses. */
#ifndef FABDIAG_JOB_LEADER_STARTUP_H
#define FABDIAG_JOB_LEADER_STARTUP_H

#include "strand.h"

/* All of the below, for every rank of a new trial. */
bool startup_all(struct strand *strand);

/* A new process on that task, for the ranks that share one from `first_rank` on. */
void startup_spawn(struct trial *trial, uint32_t task, uint32_t first_rank);
bool startup_open(struct strand *strand, uint32_t first, uint32_t count,
                  enum address_choice address);
/* Tells the rank its peers' addresses, with strand_tell. */
void startup_introduce_peers(struct strand *strand, uint32_t rank);
/* Tells the peers the rank's address, with strand_tell unless `strand` is NULL. A frozen peer gets
 * the news when it thaws, so nothing waits for its answer. */
void startup_announce_address(struct trial *trial, struct strand *strand, uint32_t rank,
                              enum address_choice address);

#endif
