/* The oracle's rules for ranks that stop, are lost and come back (CLOSE-1, PROGRESS-1, RM-4). */
#include "oracle.h"

#include "fabdiag/util/clock.h"

/* For peers to notice that the connection to the old holder of an address has closed. */
#define REINSERTION_NS (20 * MILLISECOND)

bool oracle_halt(struct oracle *oracle, struct plan_step *step)
{
    uint32_t rank = step->values[FIELD_RANK];
    if (!oracle_is_running(oracle, rank))
        return false;
    oracle->unread[rank] = step->values[FIELD_ONLY];
    if (step_has(step, FIELD_ONLY))
        oracle->half_paused |= BIT(rank);
    else
        oracle->states[rank] = step_specs[step->kind].enters;
    return !step_has(step, FIELD_ONLY) || traits_have(oracle->traits, TRAIT_SEPARATE_QUEUES);
}

static void allow_delivery(struct oracle *oracle, uint32_t rank)
{
    EACH_BIT(name, oracle->unheard)
        if (oracle_peer_of(oracle, name) == (int32_t)rank)
            oracle->unheard &= ~BIT(name);
}

bool oracle_continue(struct oracle *oracle, struct plan_step *step)
{
    uint32_t rank = step->values[FIELD_RANK];
    unsigned states = oracle->half_paused & BIT(rank) ? RANK_PAUSED : oracle->states[rank];
    if (states != step_specs[step->kind].leaves)
        return false;
    oracle->states[rank] = 0;
    oracle->half_paused &= ~BIT(rank);
    allow_delivery(oracle, rank);
    return true;
}

static void disconnect_messages(struct oracle *oracle, uint32_t source)
{
    for (uint32_t rank = 0; rank < oracle->script->ranks; rank++)
        oracle->inboxes[rank].disconnected |= oracle->inboxes[rank].sent_by[source];
    EACH_BIT(name, oracle->operations & ~oracle->abandoned) {
        if (!step_sends(oracle->steps[name]) || oracle_rank_of(oracle, name) != source)
            continue;
        /* Even a message that has been matched is still to be fetched. */
        uint64_t unreceived =
            oracle->slots[name] & ~oracle_received(oracle, oracle_peer_of(oracle, name));
        oracle_note(oracle, unreceived, TRAIT_LOST_SENDER);
        oracle_note(oracle,
                    unreceived && oracle->steps[name]->values[FIELD_SIZE] >
                                      oracle->limits->endpoint.inject_size,
                    TRAIT_LOST_LONG_SENDER);
    }
}

void oracle_sever(struct oracle *oracle, uint32_t rank)
{
    struct inbox *inbox = &oracle->inboxes[rank];
    disconnect_messages(oracle, rank);
    /* A message that was on its way to the old endpoint may yet reach a new one. */
    for (uint32_t source = 0; source < oracle->script->ranks; source++)
        inbox->disconnected |= inbox->sent_by[source];
    inbox_force_end(inbox,
                    inbox->receive_count ? UINT64_MAX >> (INBOX_SLOTS - inbox->receive_count) : 0);
    EACH_BIT(name, oracle->operations & ~oracle->abandoned) {
        uint32_t owner = oracle_rank_of(oracle, name);
        if (owner == rank) {
            oracle->abandoned |= BIT(name);
            oracle->claims &= ~BIT(name);
        } else if (oracle_peer_of(oracle, name) == (int32_t)rank) {
            oracle->severed |= BIT(name);
            oracle->inboxes[owner].source_lost |=
                step_takes_message(oracle->steps[name]) ? oracle->slots[name] : 0;
        }
    }
    EACH_BIT(name, oracle->regions)
        if (oracle_rank_of(oracle, name) == rank)
            oracle->regions &= ~BIT(name);
}

static void lose(struct oracle *oracle, uint32_t rank, bool with_process)
{
    oracle_sever(oracle, rank);
    oracle->states[rank] = with_process ? RANK_KILLED : RANK_CLOSED;
    oracle->half_paused &= ~BIT(rank);
    EACH_BIT(name, with_process ? oracle->buffers : 0)
        if (oracle_rank_of(oracle, name) == rank)
            oracle->buffers &= ~BIT(name);
}

bool oracle_lose(struct oracle *oracle, struct plan_step *step)
{
    lose(oracle, step->values[FIELD_RANK], step->kind == STEP_KILL);
    return true;
}

/* fi_av(3) forbids removing an address that an operation may still use. */
static bool address_is_in_use(const struct oracle *oracle, uint32_t rank)
{
    EACH_BIT(name, oracle->operations) {
        int32_t peer = oracle_peer_of(oracle, name);
        bool is_open = !(oracle->settled & BIT(name)) || oracle->may_continue & BIT(name);
        bool is_waiting =
            step_sends(oracle->steps[name]) && oracle->slots[name] & ~oracle_received(oracle, peer);
        if ((is_open || is_waiting) &&
            (peer == (int32_t)rank || oracle_rank_of(oracle, name) == rank) &&
            !(step_takes_message(oracle->steps[name]) && oracle->abandoned & BIT(name)))
            return true;
    }
    return false;
}

bool oracle_return(struct oracle *oracle, struct plan_step *step)
{
    uint32_t rank = step->values[FIELD_RANK];
    /* Its peers must take in its address, and it theirs. */
    for (uint32_t other = 0; other < oracle->script->ranks; other++)
        if (other != rank && !oracle_is_running(oracle, other))
            return false;
    lose(oracle, rank, step->kind == STEP_RESTART);
    oracle->states[rank] = 0;
    allow_delivery(oracle, rank);
    if (!step_has(step, FIELD_ADDRESS))
        return true;
    oracle->script->lines[oracle->script->count++] =
        step_with(STEP_SLEEP, FIELD_TIME, REINSERTION_NS);
    return step->values[FIELD_ADDRESS] == ADDRESS_REINSERT && !address_is_in_use(oracle, rank);
}
