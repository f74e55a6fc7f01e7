/* The waits of a script: those that the plan asks for, and those that end it. */
#include "oracle.h"

#include "fabdiag/util/clock.h"

/* A wait that allows `pending` takes all of its time. A failure needs longer to show. */
#define SHORT_WAIT_NS (3 * MILLISECOND)
#define FAILURE_NS (10 * MILLISECOND)

static void set_expectation(struct plan_step *wait, unsigned outcomes)
{
    if (outcomes & OUTCOME_ERROR)
        outcomes &= ~(OUTCOME_TRUNCATED | OUTCOME_CANCELLED);
    step_set(wait, FIELD_EXPECT, outcomes);
    if (outcomes & OUTCOME_PENDING && !step_has(wait, FIELD_WITHIN))
        step_set(wait, FIELD_WITHIN, outcomes & OUTCOME_ERROR ? FAILURE_NS : SHORT_WAIT_NS);
    if (!(outcomes & OUTCOME_PENDING))
        step_unset(wait, FIELD_WITHIN);
}

void oracle_expect(struct oracle *oracle, uint64_t names, unsigned outcomes)
{
    struct plan_step *wait = &oracle->script->lines[oracle->script->count++];
    *wait = step_with(STEP_WAIT, FIELD_FOR, names);
    set_expectation(wait, outcomes);
}

/* Reporting FI_ETRUNC is a convention (TRUNC-2). */
static unsigned without_convention(unsigned outcomes)
{
    return outcomes & OUTCOME_TRUNCATED ? outcomes | OUTCOME_OK | OUTCOME_ERROR : outcomes;
}

/* Messages from one rank to another that may be waiting for a receive, other than `own`. */
static void note_waiting(struct oracle *oracle, uint32_t source, uint32_t target, uint64_t own)
{
    const struct inbox *inbox = &oracle->inboxes[target];
    uint64_t waiting = inbox->may_stay.taken | inbox_partners(inbox, inbox->unclaimed);
    EACH_BIT(message, waiting & inbox->sent_by[source] & ~own) {
        oracle_note(oracle, true, TRAIT_OVERTAKING);
        oracle_note(oracle, !inbox->messages[message].tagged, TRAIT_OVERTAKING_UNTAGGED);
    }
}

/* An operation may need both directions of its connection, as for an acknowledgement. */
static void note_connections(struct oracle *oracle, uint32_t name)
{
    const struct plan_step *step = oracle->steps[name];
    uint32_t rank = oracle_rank_of(oracle, name);
    const struct inbox *inbox = &oracle->inboxes[rank];
    bool receives = step_is_receiving(step);
    uint64_t partners = receives ? inbox_partners(inbox, oracle->slots[name]) : 0;
    for (uint32_t peer = 0; peer < oracle->script->ranks; peer++) {
        if (receives ? !(partners & inbox->sent_by[peer])
                     : oracle_peer_of(oracle, name) != (int32_t)peer)
            continue;
        note_waiting(oracle, peer, rank, step_peeks(step) ? partners : 0);
        note_waiting(oracle, rank, peer, step_sends(step) ? oracle->slots[name] : 0);
    }
}

static bool overtakes_transmit(const struct oracle *oracle, uint32_t name)
{
    EACH_BIT(other, oracle->earlier[name] & ~oracle->settled & ~oracle->abandoned)
        if (!step_takes_message(oracle->steps[other]) &&
            oracle_rank_of(oracle, other) == oracle_rank_of(oracle, name) &&
            oracle_outcomes(oracle, other) & OUTCOME_PENDING)
            return true;
    return false;
}

void oracle_note_overtaking(struct oracle *oracle, uint32_t name)
{
    const struct plan_step *step = oracle->steps[name];
    note_connections(oracle, name);
    oracle_note(oracle, !step_is_receiving(step) && overtakes_transmit(oracle, name),
                TRAIT_SEND_OVERTAKING);
}

void oracle_settle(struct oracle *oracle, uint32_t name)
{
    const struct plan_step *step = oracle->steps[name];
    oracle_note_overtaking(oracle, name);
    oracle->settled |= BIT(name);
    if (step_is_receiving(step))
        inbox_observe(&oracle->inboxes[oracle_rank_of(oracle, name)],
                      (struct inbox_state){.ended = oracle->slots[name]});
}

/* TRUNC-1, where the message is certain. */
static bool ask_for_lengths(struct oracle *oracle, struct plan_step *wait, uint32_t name)
{
    const struct inbox *inbox = &oracle->inboxes[oracle_rank_of(oracle, name)];
    uint64_t partners = inbox_partners(inbox, oracle->slots[name]);
    uint64_t kept = oracle->steps[name]->values[FIELD_SIZE];
    if (partners & (partners - 1))
        return false;
    step_set(wait, FIELD_LEN, kept);
    step_set(wait, FIELD_OLEN, inbox->messages[__builtin_ctzll(partners)].size - kept);
    oracle_note(oracle, true, TRAIT_TRUNCATION_LENGTHS);
    return true;
}

static bool can_see_end(const struct oracle *oracle, const struct plan_step *wait, uint32_t name)
{
    uint32_t rank = oracle_rank_of(oracle, name);
    enum queue_side side = step_takes_message(oracle->steps[name]) ? ONLY_RECEIVE : ONLY_TRANSMIT;
    return !(oracle->half_paused & BIT(rank)) ||
           (oracle->unread[rank] != side && !step_has(wait, FIELD_BLOCK));
}

bool oracle_wait(struct oracle *oracle, struct plan_step *step)
{
    uint32_t name = __builtin_ctzll(step->values[FIELD_FOR]);
    if ((oracle->settled | oracle->abandoned) & BIT(name) || !can_see_end(oracle, step, name))
        return false;
    unsigned outcomes = oracle_outcomes(oracle, name);
    bool insists = step_has(step, FIELD_EXPECT);
    if ((insists && (!(outcomes & OUTCOME_TRUNCATED) || outcomes & OUTCOME_ERROR)) ||
        (step_has(step, FIELD_LEN) &&
         !(insists && outcomes == OUTCOME_TRUNCATED && ask_for_lengths(oracle, step, name))))
        return false;
    set_expectation(step, insists ? outcomes : without_convention(outcomes));
    oracle_note(oracle, insists, TRAIT_TRUNCATION_STATUS);
    oracle_note(oracle, oracle->unheard & BIT(name), TRAIT_UNHEARD_DELIVERY);
    oracle_note(oracle, step_has(step, FIELD_BLOCK) && outcomes & OUTCOME_PENDING,
                TRAIT_BLOCK_EXPIRES);
    if (outcomes & OUTCOME_PENDING)
        oracle->may_be_pending |= BIT(name);
    else
        oracle_settle(oracle, name);
    return true;
}

static void continue_all(struct oracle *oracle)
{
    for (uint32_t rank = 0; rank < oracle->script->ranks; rank++) {
        struct plan_step step = step_with(
            oracle->states[rank] & RANK_FROZEN ? STEP_THAW : STEP_RESUME, FIELD_RANK, rank);
        if (oracle_continue(oracle, &step))
            oracle->script->lines[oracle->script->count++] = step;
    }
}

struct remainder {
    uint64_t uncertain; /* they may stay pending */
    unsigned uncertain_outcomes;
    uint64_t special; /* they must end, in a way that needs saying */
    uint64_t plain;   /* they must end as the end of any case demands */
};

static void sort_out(struct oracle *oracle, uint32_t name, struct remainder *remainder)
{
    unsigned outcomes = without_convention(oracle_outcomes(oracle, name));
    if (outcomes & OUTCOME_PENDING) {
        oracle_note(oracle, true, TRAIT_LEFT_PENDING);
        bool is_exempt = oracle->may_be_pending & BIT(name) ||
                         (oracle->severed & BIT(name) && !step_takes_message(oracle->steps[name]));
        remainder->uncertain |= is_exempt ? 0 : BIT(name);
        remainder->uncertain_outcomes |= is_exempt ? 0 : outcomes;
        return;
    }
    oracle_note_overtaking(oracle, name);
    bool needs_saying = outcomes & OUTCOME_ERROR || oracle->may_be_pending & BIT(name) ||
                        step_has(oracle->steps[name], FIELD_MULTI);
    *(needs_saying ? &remainder->special : &remainder->plain) |= BIT(name);
}

static void expect_by_outcomes(struct oracle *oracle, uint64_t names)
{
    while (names) {
        unsigned outcomes = without_convention(oracle_outcomes(oracle, __builtin_ctzll(names)));
        uint64_t alike = 0;
        EACH_BIT(name, names)
            alike |= without_convention(oracle_outcomes(oracle, name)) == outcomes ? BIT(name) : 0;
        oracle_expect(oracle, alike, outcomes);
        names &= ~alike;
    }
}

bool oracle_finish(struct oracle *oracle)
{
    struct script *script = oracle->script;
    struct remainder remainder = {0};
    size_t planned = script->count;
    continue_all(oracle);
    if (!oracle_foresee(oracle))
        return false;
    EACH_BIT(name, oracle->operations & ~oracle->settled & ~oracle->abandoned)
        sort_out(oracle, name, &remainder);
    expect_by_outcomes(oracle, remainder.special);
    if (remainder.uncertain)
        oracle_expect(oracle, remainder.uncertain, remainder.uncertain_outcomes);
    script->needed = remainder.special | remainder.uncertain ? script->count : planned;
    expect_by_outcomes(oracle, remainder.plain);
    script->traits = oracle->traits;
    return planned && !triggers_match(oracle->avoided, oracle->traits);
}
