/* startup.h - starting processes, opening ranks, and telling them each other's addresses. */
#ifndef FABDIAG_INTERPRET_STARTUP_H
#define FABDIAG_INTERPRET_STARTUP_H

#include "branch.h"

/* All of the below, for every rank of a new case. */
bool startup_all(struct branch *branch);

/* A new process on that task, for the ranks that share one from `first_rank` on. */
void startup_spawn(struct case_run *run, uint32_t task, uint32_t first_rank);
bool startup_open(struct branch *branch, uint32_t first, uint32_t count,
                  enum address_choice address);
/* Tells the rank its peers' addresses, with branch_tell. */
void startup_introduce_peers(struct branch *branch, uint32_t rank);
/* Tells the peers the rank's address, with branch_tell unless `branch` is NULL. A frozen peer gets
 * the news when it thaws, so nothing waits for its answer. */
void startup_announce_address(struct case_run *run, struct branch *branch, uint32_t rank,
                              enum address_choice address);

#endif
