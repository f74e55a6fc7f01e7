/* heartbeat.h - whether the agent at the other end of a connection still lives.
 * Both ends send a heartbeat now and then. Silence counts only while this agent runs, so a job that
 * is suspended as a whole comes to no harm. */
#ifndef FABDIAG_CONTROL_HEARTBEAT_H
#define FABDIAG_CONTROL_HEARTBEAT_H

#include "fabdiag/params/params.h"
#include "fabdiag/protocol/frame.h"

struct heartbeat {
    int64_t limit_ns;
    int64_t last_beat_ns;
};

struct heartbeat heartbeat_start(const struct params *params);
void heartbeat_watch(const struct heartbeat *heartbeat, struct poller *poller);
/* If a heartbeat is due, the time to add to each peer's silence; else 0. */
int64_t heartbeat_tick(struct heartbeat *heartbeat);
void heartbeat_send(struct channel *channel);
/* The kernel of a stopped agent still acknowledges what it is sent. */
bool heartbeat_reaches_node(const struct heartbeat *heartbeat, const struct channel *channel);

#endif
