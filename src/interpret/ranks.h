/* ranks.h - acting on a rank as a whole, for steps and for a person at a viewer. */
#ifndef FABDIAG_INTERPRET_RANKS_H
#define FABDIAG_INTERPRET_RANKS_H

#include "branch.h"

/* Returns the command that makes it so. */
struct command ranks_set_paused(struct case_run *run, int rank, struct pause_command paused);
/* These act on every rank of the process. */
bool ranks_set_frozen(struct branch *branch, int rank, bool frozen);
bool ranks_kill(struct branch *branch, int victim);
bool ranks_restart(struct branch *branch, int victim, enum address_choice address);
/* Thaws and resumes every rank that is alive. */
bool ranks_resume_all(struct branch *branch);
void ranks_take_reopening(struct case_run *run, int rank, const struct fabric_address *address);

/* The endpoint is about to go, with whatever it has outstanding. */
void ranks_lose_endpoint(struct case_run *run, int rank);

#endif
