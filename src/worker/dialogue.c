#include "dialogue.h"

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

bool dialogue_start(struct lane *lane, struct dialogue *dialogue)
{
    dialogue->ring = lane_ring(lane, MEMORY_MMAP, sizeof(struct statement), SLOT_COUNT, false);
    if (!dialogue->ring || !lane_register(lane, dialogue->ring))
        return false;
    dialogue->is_my_turn = !lane->command->is_source;
    dialogue->send = lane_operation(lane);
    dialogue->receive = lane_operation(lane);
    dialogue->send->is_acknowledgement = dialogue->receive->is_acknowledgement = true;
    lane_prepare(lane, dialogue->send, OPERATION_SEND, LANE_CHANNEL_CONTROL, dialogue->ring,
                 SEND_SLOT, sizeof(struct statement));
    lane_prepare(lane, dialogue->receive, OPERATION_RECV, LANE_CHANNEL_CONTROL, dialogue->ring,
                 RECEIVE_SLOT, sizeof(struct statement));
    return true;
}

bool dialogue_listen(struct lane *lane, struct dialogue *dialogue)
{
    if (dialogue->heard.is_last)
        return false;
    if (dialogue->receive->state == OPERATION_IDLE)
        return lane_post(lane, dialogue->receive);
    if (!operation_has_ended(dialogue->receive) || !lane_collect(lane, dialogue->receive))
        return false;
    struct statement heard;
    memcpy(&heard, ring_slot(dialogue->ring, RECEIVE_SLOT), sizeof heard);
    if (heard.checksum != checksum_of(&heard) || heard.done < dialogue->heard.done) {
        lane->has_violation = true;
        report_violation(lane->rank, FAILURE_CORRUPT, lane->line,
                         "a flow-control message from rank %d arrived damaged or out of order",
                         lane->command->peer);
        return false;
    }
    dialogue->heard = heard;
    dialogue->has_heard = dialogue->is_my_turn = true;
    return true;
}

static bool is_send_free(struct lane *lane, struct dialogue *dialogue)
{
    return dialogue->send->state == OPERATION_IDLE ||
           (operation_has_ended(dialogue->send) && lane_collect(lane, dialogue->send));
}

/* A turn is spent only on what the peer must answer, or it would never come back. */
static bool is_due(const struct lane *lane, const struct dialogue *dialogue,
                   const struct statement *statement)
{
    const struct statement *said = &dialogue->said;
    bool opens = !dialogue->has_spoken && !lane->command->is_source;
    bool is_news = opens || statement->done != said->done || statement->is_last != said->is_last;
    if (lane->command->via == VIA_SEND)
        return is_news || statement->limit_is_final != said->limit_is_final;
    return is_news && dialogue->is_my_turn &&
           (dialogue->heard.is_last ? statement->is_last
                                    : dialogue->receive->state != OPERATION_IDLE);
}

bool dialogue_say(struct lane *lane, struct dialogue *dialogue, const struct statement *statement)
{
    if (!is_send_free(lane, dialogue) || !is_due(lane, dialogue, statement))
        return false;
    struct statement *message = (struct statement *)ring_slot(dialogue->ring, SEND_SLOT);
    *message = *statement;
    message->checksum = checksum_of(message);
    if (!lane_post(lane, dialogue->send))
        return false;
    dialogue->said = *statement;
    dialogue->has_spoken = true;
    dialogue->is_my_turn = false;
    return true;
}

bool dialogue_has_said_all(struct lane *lane, struct dialogue *dialogue)
{
    return dialogue->said.is_last && is_send_free(lane, dialogue);
}
