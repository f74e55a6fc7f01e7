/* hub.h - the one agent that polls all, sees that nothing moves, and reports. */
#ifndef FABDIAG_WATCH_AGENT_HUB_H
#define FABDIAG_WATCH_AGENT_HUB_H

#include "fabdiag/watch/agent/watch.h"
#include "meeting.h"

struct hub;

/* `inheritance` is what an earlier hub has left, or NULL. `own` gets this task's channel to it. */
struct hub *hub_create(const struct watch_request *request, struct meeting *meeting,
                       const json_t *inheritance, struct channel **own);
/* If it `is_final`, it leaves the job to another task, or as the last makes the closing report.
 * Accepts NULL. */
void hub_free(struct hub *hub, bool is_final);

void hub_watch(struct hub *hub, struct poller *poller);
/* False if another hub has taken its place. */
bool hub_advance(struct hub *hub);
/* Once its own program has ended: whether it has waited long enough for the others. */
bool hub_may_leave(const struct hub *hub);

#endif
