/* supervisor.h - the part of an agent that hosts worker processes for any leader.
 * It keeps a nursery for each environment in use, and a few that were. */
#ifndef FABDIAG_JOB_SUPERVISOR_H
#define FABDIAG_JOB_SUPERVISOR_H

#include "nursery.h"
#include "tree.h"

struct supervisor;

/* Starts the nursery for the plain environment at once, since loading libfabric is slow. */
struct supervisor *supervisor_create(const struct job_options *options, struct tree *tree);
/* Kills every worker and removes its files. Accepts NULL. */
void supervisor_free(struct supervisor *supervisor);

const struct nursery *supervisor_plain_nursery(const struct supervisor *supervisor);

/* FRAME_SPAWN, FRAME_SIGNAL, FRAME_DISMISS and FRAME_COMMAND. */
void supervisor_obey(struct supervisor *supervisor, const struct frame *frame);
/* While the run is held, no call is taken for a hang. */
void supervisor_hold(struct supervisor *supervisor, bool is_held);
/* A new sample of the ranks here. */
json_t *supervisor_sample(struct supervisor *supervisor);

void supervisor_watch(struct supervisor *supervisor, struct poller *poller);
void supervisor_pump(struct supervisor *supervisor);

#endif
