/* flow.h - one ping-pong or stream. Its loops run in two workers, and the leader only watches. */
#ifndef FABDIAG_INTERPRET_FLOW_H
#define FABDIAG_INTERPRET_FLOW_H

#include "branch.h"

enum {
    SOURCE,
    SINK,
};

struct side {
    int rank;
    uint32_t process; /* in which it was started */
    struct reply reply;
};

/* The caller fills in the first three, and the sides' ranks. */
struct flow {
    struct branch *branch;
    const struct action *action;
    struct traffic_command command;
    struct side sides[2];
    int status;
    bool has_ended;
    int64_t end_ns; /* on the case's clock, where that decides the duration; else 0 */
    uint64_t operations_seen;
    int64_t deadline_ns; /* for the next completion */
};

/* Runs and judges the flows of one step, all at once. They share their traffic number. */
bool flows_run(struct flow *flows, size_t count);
/* What both sides have measured, which the caller owns. Call it once, however the run went. */
json_t *flow_take_results(struct flow *flow);

#endif
