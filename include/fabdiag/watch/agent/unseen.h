/* unseen.h - programs that have ended, and that the preloaded library never showed. */
#ifndef FABDIAG_WATCH_AGENT_UNSEEN_H
#define FABDIAG_WATCH_AGENT_UNSEEN_H

#include "fabdiag/watch/agent/flock.h"

/* For the hub: how a task's program has ended, from its wait status. NULL if the flock's processes
 * tell the story. The caller owns it. */
json_t *unseen_describe(const struct flock *flock, pid_t program, int status);
bool unseen_has_crashed(const json_t *ending);
/* `endings` has those by task. Tasks whose programs ended alike share a finding. */
void unseen_add_findings(json_t *findings, json_t *endings, bool only_crashes);

#endif
