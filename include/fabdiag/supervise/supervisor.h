/* supervisor.h - the part of an agent that hosts worker processes for any leader.
 * It keeps a fork server for each environment in use, and a few that were. */
#ifndef FABDIAG_SUPERVISE_SUPERVISOR_H
#define FABDIAG_SUPERVISE_SUPERVISOR_H

#include "fabdiag/control/tree.h"
#include "fabdiag/supervise/fork_server.h"

struct supervisor;

/* Starts the fork server for the plain environment at once, since loading libfabric is slow. */
struct supervisor *supervisor_create(const struct job_options *options, struct tree *tree);
/* Kills every worker and removes its files. Accepts NULL. */
void supervisor_free(struct supervisor *supervisor);

const struct fork_server *supervisor_plain_fork_server(const struct supervisor *supervisor);

/* FRAME_SPAWN, FRAME_SIGNAL, FRAME_DISMISS and FRAME_COMMAND. */
void supervisor_obey(struct supervisor *supervisor, const struct frame *frame);
/* While the run is held, no call is taken for a hang. */
void supervisor_hold(struct supervisor *supervisor, bool is_held);
/* A new sample of the ranks here. */
json_t *supervisor_sample(struct supervisor *supervisor);

void supervisor_watch(struct supervisor *supervisor, struct poller *poller);
void supervisor_pump(struct supervisor *supervisor);

#endif
