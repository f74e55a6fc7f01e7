/* hub_state.h - what the hub's polling (hub.c) and its decisions (decisions.c) share. */
#ifndef FABDIAG_WATCH_AGENT_HUB_STATE_H
#define FABDIAG_WATCH_AGENT_HUB_STATE_H

#include "fabdiag/params/site_command.h"
#include "report.h"
#include "silence.h"
#include "view_feed.h"

/* What the agents are asked for. */
enum round_kind {
    ROUND_BRIEF,  /* enough to judge progress */
    ROUND_FULL,   /* enough to tell whether there is something to report */
    ROUND_STACKS, /* that and the stacks, for which processes have to be stopped */
};

struct connection {
    struct channel *channel;
    uint32_t task;
    bool has_answered;
    bool has_raised_alarm; /* so its state from that moment is kept */
    bool has_left;
    bool is_on_other_node;
    int64_t silent_ns; /* for which it has owed an answer */
    json_t *sample;
    json_t *wanted;
};

struct hub {
    const struct watch_request *request;
    struct discovery *discovery;
    struct view_feed *feed;
    ARRAY(struct connection) connections; /* the first is its own task */
    json_t *table;
    struct phrase host;
    size_t deputy;       /* the connection that takes over if this node goes dark, or 0 */
    size_t deputy_knows; /* the table's size when the deputy last got it */
    int64_t round;
    enum round_kind round_kind;
    bool is_polling;
    int64_t polled_ns;
    int64_t advanced_ns;
    int64_t checked_ns;
    int64_t left_ns;

    int64_t stalled_ns;
    int64_t next_analysis_ns; /* by stalled_ns */
    int64_t settled_ns;       /* when all other tasks have had time to join this hub */
    bool wants_stacks;
    enum report_reason alarm; /* that is yet to be reported */
    int64_t alarmed_ns;       /* when the last was reported, or 0 */
    bool has_told_stall;      /* since the last progress */
    bool is_stall_certain;
    size_t lost_tasks_told;
    uint64_t idle_digest; /* of the ranks that make no progress while others do */
    uint64_t examined_digest;
    int64_t examined_ns;
    json_t *told_suspects; /* of a stall of only some ranks, or NULL */
    struct site_command command;
    bool has_ended_job;
    bool has_sent_stop;
};

static inline bool connection_is_present(const struct connection *connection)
{
    return !connection->has_left && !connection->channel->broken;
}

static inline bool connection_is_lost(const struct connection *connection)
{
    return !connection->has_left && connection->silent_ns >= LOST_AFTER_NS;
}

#endif
