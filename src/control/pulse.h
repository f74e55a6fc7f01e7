/* pulse.h - whether the agent at the other end of a connection still lives.
 * Both ends send a beat now and then. Silence counts only while this agent runs, so a job that is
 * suspended as a whole comes to no harm. */
#ifndef FABDIAG_CONTROL_PULSE_H
#define FABDIAG_CONTROL_PULSE_H

#include "fabdiag/params/params.h"
#include "fabdiag/protocol/frame.h"

struct pulse {
    int64_t limit_ns;
    int64_t last_beat_ns;
};

struct pulse pulse_start(const struct params *params);
void pulse_watch(const struct pulse *pulse, struct poller *poller);
/* If a beat is due, how much silence that adds; else 0. */
int64_t pulse_tick(struct pulse *pulse);
void pulse_send(struct channel *channel);
/* The kernel of a stopped agent still acknowledges what it is sent. */
bool pulse_reaches_node(const struct pulse *pulse, const struct channel *channel);

#endif
