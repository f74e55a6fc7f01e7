/* libfabric's completion rules: how each operation may end, given all that may be matched. */
#include "oracle.h"

enum {
    ANYTHING = OUTCOME_OK | OUTCOME_ERROR | OUTCOME_PENDING
};

static unsigned when(bool condition, unsigned outcomes)
{
    return condition ? outcomes : 0;
}

/* A send may wait for its receive (COMP-2), and may fail if that is too short (TRUNC-2). */
static unsigned outcomes_of_send(const struct oracle *oracle, uint32_t name)
{
    const struct plan_step *step = oracle->steps[name];
    uint32_t target = step->values[FIELD_TO];
    const struct inbox *inbox = &oracle->inboxes[target];
    uint64_t messages = oracle->slots[name];
    if (oracle->unheard & BIT(name))
        return OUTCOME_PENDING | when(oracle->severed & BIT(name), OUTCOME_ERROR);
    if (oracle->severed & BIT(name))
        return ANYTHING;
    uint64_t waiting =
        inbox->may_stay.taken | inbox_partners(inbox, inbox->unclaimed | inbox->source_lost);
    bool may_wait = messages & oracle_stalled(oracle, target) ||
                    (messages & waiting && !step_has(step, FIELD_INJECT));
    return OUTCOME_OK | when(may_wait, OUTCOME_PENDING) |
           when(messages & inbox_truncated(inbox, UINT64_MAX), OUTCOME_ERROR);
}

static unsigned outcomes_of_receive(const struct oracle *oracle, uint32_t name)
{
    uint32_t rank = oracle_rank_of(oracle, name);
    const struct inbox *inbox = &oracle->inboxes[rank];
    uint64_t receives = oracle->slots[name];
    uint64_t partners = inbox_partners(inbox, receives);
    uint64_t truncated = inbox_truncated(inbox, receives);
    bool may_fill = !(receives & inbox->never_full) || receives & inbox->cancelled;
    return when(partners & ~truncated && may_fill, OUTCOME_OK) |
           when(truncated, OUTCOME_TRUNCATED) |
           when(receives & inbox->may_be_cancelled, OUTCOME_CANCELLED) |
           when(receives & inbox->may_stay.ended || partners & oracle_stalled(oracle, rank),
                OUTCOME_PENDING) |
           when(partners & inbox->disconnected || receives & inbox->source_lost, ANYTHING);
}

static unsigned outcomes_of_access(const struct oracle *oracle, uint32_t name)
{
    if (oracle->severed & BIT(name))
        return ANYTHING;
    bool both_run = oracle_is_running(oracle, oracle_rank_of(oracle, name)) &&
                    oracle_is_running(oracle, oracle_peer_of(oracle, name));
    return OUTCOME_OK | when(!both_run, OUTCOME_PENDING);
}

unsigned oracle_outcomes(const struct oracle *oracle, uint32_t name)
{
    /* A transmit may ignore a cancel (CANCEL-4). */
    unsigned cancelled = when(oracle->cancelled & BIT(name), OUTCOME_CANCELLED | OUTCOME_WITHDRAWN);
    switch (operation_row(step_specs[oracle->steps[name]->kind].operation)->matching) {
    case MATCHED_AS_RECEIVE:
        return outcomes_of_receive(oracle, name);
    case MATCHED_AS_MESSAGE:
        return outcomes_of_send(oracle, name) | cancelled;
    case NOT_MATCHED:
        break;
    }
    return outcomes_of_access(oracle, name) | cancelled;
}

uint64_t oracle_received(const struct oracle *oracle, uint32_t rank)
{
    const struct inbox *inbox = &oracle->inboxes[rank];
    uint64_t open = inbox->unclaimed;
    EACH_BIT(name, oracle->operations & ~oracle->settled)
        if (step_takes_message(oracle->steps[name]) && oracle_rank_of(oracle, name) == rank)
            open |= oracle->slots[name];
    return inbox_surely_taken(inbox) & ~inbox_partners(inbox, open);
}
