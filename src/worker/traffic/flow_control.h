/* flow_control.h - how the two sides of a stream keep each other informed, over the fabric.
 * Each side has one statement, which only grows, so only its latest version needs to be sent.
 *
 * In a stream of reads or writes the sides take turns, and each posts its receive before it speaks.
 * No statement is then an unexpected message. One that is can make a provider such as rxd lose the
 * write that is arriving, and the stream would blame its writes for a fault in matching. */
#ifndef FABDIAG_WORKER_TRAFFIC_FLOW_CONTROL_H
#define FABDIAG_WORKER_TRAFFIC_FLOW_CONTROL_H

#include "lane.h"

struct statement {
    uint64_t done;  /* pieces that this side has made ready, or has taken */
    uint64_t limit; /* the receiver will take this many */
    uint64_t limit_is_final;
    uint64_t is_last;
    struct remote_region region;
    uint64_t checksum;
};

struct flow_control {
    struct ring *ring;
    struct operation *send;
    struct operation *receive;
    struct statement said;
    struct statement heard;
    bool has_spoken;
    bool has_heard;
    bool is_my_turn;
};

bool flow_control_start(struct lane *lane, struct flow_control *flow_control);
/* Both return whether anything happened. flow_control_say does nothing while a send is outstanding.
 */
bool flow_control_listen(struct lane *lane, struct flow_control *flow_control);
bool flow_control_say(struct lane *lane, struct flow_control *flow_control,
                      const struct statement *statement);
/* Whether the last statement has been sent, and that send has completed. */
bool flow_control_has_said_all(struct lane *lane, struct flow_control *flow_control);

#endif
