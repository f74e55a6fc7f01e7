#include "flow_control.h"

#include <string.h>

enum {
    SEND_SLOT,
    RECEIVE_SLOT,
    SLOT_COUNT,
};

static uint64_t checksum_of(const struct statement *statement)
{
    uint64_t sum = 1;
    for (size_t at = 0; at < offsetof(struct statement, checksum); at += sizeof sum) {
        uint64_t word;
        memcpy(&word, (const char *)statement + at, sizeof word);
        sum = (sum + word) * UINT64_C(0x100000001b3);
    }
    return sum;
}

bool flow_control_start(struct lane *lane, struct flow_control *flow_control)
{
    flow_control->ring = lane_ring(lane, MEMORY_MMAP, sizeof(struct statement), SLOT_COUNT, false);
    if (!flow_control->ring || !lane_register(lane, flow_control->ring))
        return false;
    flow_control->is_my_turn = !lane->command->is_source;
    flow_control->send = lane_operation(lane);
    flow_control->receive = lane_operation(lane);
    flow_control->send->is_acknowledgement = flow_control->receive->is_acknowledgement = true;
    lane_prepare(lane, flow_control->send, OPERATION_SEND, LANE_CHANNEL_CONTROL, flow_control->ring,
                 SEND_SLOT, sizeof(struct statement));
    lane_prepare(lane, flow_control->receive, OPERATION_RECV, LANE_CHANNEL_CONTROL,
                 flow_control->ring, RECEIVE_SLOT, sizeof(struct statement));
    return true;
}

bool flow_control_listen(struct lane *lane, struct flow_control *flow_control)
{
    if (flow_control->heard.is_last)
        return false;
    if (flow_control->receive->state == OPERATION_IDLE)
        return lane_post(lane, flow_control->receive);
    if (!operation_has_ended(flow_control->receive) || !lane_collect(lane, flow_control->receive))
        return false;
    struct statement heard;
    memcpy(&heard, ring_slot(flow_control->ring, RECEIVE_SLOT), sizeof heard);
    if (heard.checksum != checksum_of(&heard) || heard.done < flow_control->heard.done) {
        lane->has_violation = true;
        report_violation(lane->rank, FAILURE_CORRUPT, lane->line,
                         "a flow-control message from rank %d arrived damaged or out of order",
                         lane->command->peer);
        return false;
    }
    flow_control->heard = heard;
    flow_control->has_heard = flow_control->is_my_turn = true;
    return true;
}

static bool is_send_free(struct lane *lane, struct flow_control *flow_control)
{
    return flow_control->send->state == OPERATION_IDLE ||
           (operation_has_ended(flow_control->send) && lane_collect(lane, flow_control->send));
}

/* A turn is spent only on what the peer must answer, or it would never come back. */
static bool is_due(const struct lane *lane, const struct flow_control *flow_control,
                   const struct statement *statement)
{
    const struct statement *said = &flow_control->said;
    bool opens = !flow_control->has_spoken && !lane->command->is_source;
    bool is_news = opens || statement->done != said->done || statement->is_last != said->is_last;
    if (lane->command->via == VIA_SEND)
        return is_news || statement->limit_is_final != said->limit_is_final;
    return is_news && flow_control->is_my_turn &&
           (flow_control->heard.is_last ? statement->is_last
                                        : flow_control->receive->state != OPERATION_IDLE);
}

bool flow_control_say(struct lane *lane, struct flow_control *flow_control,
                      const struct statement *statement)
{
    if (!is_send_free(lane, flow_control) || !is_due(lane, flow_control, statement))
        return false;
    struct statement *message = (struct statement *)ring_slot(flow_control->ring, SEND_SLOT);
    *message = *statement;
    message->checksum = checksum_of(message);
    if (!lane_post(lane, flow_control->send))
        return false;
    flow_control->said = *statement;
    flow_control->has_spoken = true;
    flow_control->is_my_turn = false;
    return true;
}

bool flow_control_has_said_all(struct lane *lane, struct flow_control *flow_control)
{
    return flow_control->said.is_last && is_send_free(lane, flow_control);
}
