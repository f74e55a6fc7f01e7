/* hub.h - the agent that polls all others, detects a stall, and reports. */
#ifndef FABDIAG_WATCH_AGENT_HUB_H
#define FABDIAG_WATCH_AGENT_HUB_H

#include "discovery.h"
#include "fabdiag/watch/agent/watch.h"

struct hub;

/* `handover` is what an earlier hub has left, or NULL. `own` gets this task's channel to it. */
struct hub *hub_create(const struct watch_request *request, struct discovery *discovery,
                       const json_t *handover, struct channel **own);
/* If `is_final`, it hands over to another task, or makes the closing report if none is left.
 * Accepts NULL. */
void hub_free(struct hub *hub, bool is_final);

void hub_watch(struct hub *hub, struct poller *poller);
/* False if another hub has taken its place. */
bool hub_advance(struct hub *hub);
/* After the job has been suspended, its ranks get time to go on. */
void hub_note_resumption(struct hub *hub);
/* Once its own program has ended: whether it has waited long enough for the others. */
bool hub_may_leave(const struct hub *hub);

#endif
