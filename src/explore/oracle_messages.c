/* The oracle's rules for sends, receives, peeks and cancels. */
#include "oracle.h"

static struct inbox *own_inbox(struct oracle *oracle, uint32_t name)
{
    return &oracle->inboxes[oracle_rank_of(oracle, name)];
}

bool oracle_send(struct oracle *oracle, struct plan_step *step)
{
    uint32_t target = step->values[FIELD_TO];
    struct inbox *inbox = &oracle->inboxes[target];
    if (!oracle_post(oracle, step))
        return false;
    for (uint64_t i = 0; i < step_count(step); i++) {
        uint64_t slot = inbox_add_message(
            inbox,
            (struct inbox_message){(int32_t)step->values[FIELD_RANK], step_has(step, FIELD_TAG),
                                   step->values[FIELD_TAG], step->values[FIELD_SIZE]});
        if (!slot)
            return false;
        oracle->slots[step->name] |= slot;
    }
    if (oracle->severed & BIT(step->name))
        inbox->disconnected |= oracle->slots[step->name];
    if (step_lower(step).completion == COMPLETION_DELIVERY && oracle->states[target] & RANK_ABSENT)
        oracle->unheard |= BIT(step->name);
    return true;
}

static bool follows_wildcard(const struct oracle *oracle, const struct plan_step *step)
{
    EACH_BIT(name, oracle->earlier[step->name] & ~oracle->settled & ~oracle->abandoned) {
        const struct plan_step *other = oracle->steps[name];
        if (step_takes_message(other) && other->values[FIELD_RANK] == step->values[FIELD_RANK] &&
            !step_has(other, FIELD_FROM) && step_has(other, FIELD_TAG) == step_has(step, FIELD_TAG))
            return true;
    }
    return false;
}

static bool enter_receives(struct oracle *oracle, const struct plan_step *step, uint64_t size)
{
    struct inbox *inbox = own_inbox(oracle, step->name);
    uint64_t *slots = &oracle->slots[step->name];
    for (uint64_t i = 0; i < step_count(step); i++) {
        uint64_t slot = inbox_add_receive(
            inbox, (struct inbox_receive){oracle_peer_of(oracle, step->name),
                                          step_has(step, FIELD_TAG), step->values[FIELD_TAG],
                                          step->values[FIELD_IGNORE], .size = size});
        if (!slot)
            return false;
        *slots |= slot;
    }
    inbox->source_lost |= oracle->severed & BIT(step->name) ? *slots : 0;
    inbox->plain_peeks |= step_peeks(step) && !step_has(step, FIELD_THEN) ? *slots : 0;
    inbox->never_full |= step_has(step, FIELD_MULTI) && size == MULTI_NEVER_FULL ? *slots : 0;
    if (!oracle_foresee(oracle))
        return false;
    bool is_unexpected = inbox_partners(inbox, *slots);
    oracle_note(oracle, is_unexpected, TRAIT_UNEXPECTED);
    oracle_note(oracle, is_unexpected && step_has(step, FIELD_IGNORE), TRAIT_MASKED_UNEXPECTED);
    oracle_note(oracle, step_has(step, FIELD_FROM) && follows_wildcard(oracle, step),
                TRAIT_DIRECTED_BEHIND_WILDCARD);
    return true;
}

static void note_discard(struct oracle *oracle, uint32_t name)
{
    const struct inbox *inbox = own_inbox(oracle, name);
    oracle_note(oracle,
                inbox_partners(inbox, oracle->slots[name]) &
                    inbox_longer_than(inbox, oracle->limits->endpoint.inject_size),
                TRAIT_LONG_DISCARD);
}

/* It takes the place of its peek. */
static bool claim(struct oracle *oracle, const struct plan_step *step)
{
    const struct plan_step *peek = oracle_referent(oracle, step, FIELD_CLAIM, oracle->claims);
    if (!peek || peek->values[FIELD_RANK] != step->values[FIELD_RANK] ||
        step_has(step, FIELD_DISCARD) == step_has(step, FIELD_SIZE))
        return false;
    struct inbox *inbox = own_inbox(oracle, step->name);
    uint64_t slot = oracle->slots[step->name] = oracle->slots[peek->name];
    oracle->claims &= ~BIT(peek->name);
    inbox->unclaimed &= ~slot;
    if (step_has(step, FIELD_DISCARD))
        note_discard(oracle, step->name);
    else
        inbox->receives[__builtin_ctzll(slot)].size = step->values[FIELD_SIZE];
    return true;
}

bool oracle_receive(struct oracle *oracle, struct plan_step *step)
{
    uint64_t size = step->values[FIELD_SIZE];
    if (!oracle_post(oracle, step))
        return false;
    if (step_has(step, FIELD_CLAIM))
        return claim(oracle, step);
    bool is_multi = step_has(step, FIELD_MULTI);
    oracle_note(oracle, is_multi && size == MULTI_MIN_FREE, TRAIT_MULTI_RELEASE);
    return step_has(step, FIELD_SIZE) &&
           (!is_multi || (step->values[FIELD_MIN_FREE] == MULTI_MIN_FREE &&
                          (size == MULTI_MIN_FREE || size == MULTI_NEVER_FULL))) &&
           enter_receives(oracle, step, size);
}

/* A peek that may find nothing looks once. The oracle cannot follow one that may or may not take a
 * message. */
static bool peek_once(struct oracle *oracle, struct plan_step *step)
{
    struct inbox *inbox = own_inbox(oracle, step->name);
    bool may_find = inbox_partners(inbox, oracle->slots[step->name]);
    inbox_force_end(inbox, oracle->slots[step->name]);
    step_set(step, FIELD_WITHIN, 0);
    oracle_expect(oracle, BIT(step->name), OUTCOME_NO_MESSAGE | (may_find ? OUTCOME_OK : 0));
    oracle->settled |= BIT(step->name);
    return !may_find || !step_has(step, FIELD_THEN);
}

bool oracle_peek(struct oracle *oracle, struct plan_step *step)
{
    struct inbox *inbox = own_inbox(oracle, step->name);
    if (!step_has(step, FIELD_TAG) || !oracle_is_running(oracle, step->values[FIELD_RANK]) ||
        !oracle_post(oracle, step) || oracle->severed & BIT(step->name) ||
        !enter_receives(oracle, step, UINT64_MAX))
        return false;
    if (oracle_outcomes(oracle, step->name) != OUTCOME_OK)
        return peek_once(oracle, step);
    oracle_settle(oracle, step->name);
    if (step_has(step, FIELD_THEN) && step->values[FIELD_THEN] == THEN_CLAIM) {
        oracle->claims |= BIT(step->name);
        inbox->unclaimed |= oracle->slots[step->name];
    } else if (step_has(step, FIELD_THEN)) {
        note_discard(oracle, step->name);
    }
    return true;
}

/* Where contexts are reused, one that has ended may be a later operation's by now. */
static bool context_may_be_another(const struct oracle *oracle, uint32_t name)
{
    if (!traits_have(oracle->traits, TRAIT_REUSE_CONTEXTS) ||
        oracle_outcomes(oracle, name) == OUTCOME_PENDING)
        return false;
    EACH_BIT(later, oracle->operations & ~oracle->earlier[name] & ~BIT(name))
        if (oracle_rank_of(oracle, later) == oracle_rank_of(oracle, name))
            return true;
    return step_count(oracle->steps[name]) > 1;
}

/* An error may be read ahead of earlier successes, so a multi-receive buffer could seem to take a
 * message after its end. A wait for its messages therefore goes before the cancel. */
static bool drain_multi(struct oracle *oracle, struct plan_step *cancel, uint32_t name)
{
    struct inbox *inbox = own_inbox(oracle, name);
    uint64_t messages = inbox_partners(inbox, oracle->slots[name]);
    uint64_t others = (UINT64_MAX >> (INBOX_SLOTS - inbox->receive_count)) & ~oracle->slots[name];
    if (!messages)
        return true;
    if (messages & (inbox_partners(inbox, others) | inbox->may_stay.taken | inbox->disconnected |
                    inbox->retracted | oracle_stalled(oracle, oracle_rank_of(oracle, name))) ||
        (inbox->cancelled | inbox->source_lost) & oracle->slots[name])
        return false;
    oracle_note_overtaking(oracle, name);
    inbox_observe(inbox, (struct inbox_state){.taken = messages});
    struct plan_step *next = &oracle->script->lines[oracle->script->count++];
    *next = *cancel;
    oracle->steps[next->name] = next;
    *cancel = step_with(STEP_WAIT, FIELD_FOR, BIT(name));
    step_set(cancel, FIELD_MESSAGES, (uint64_t)__builtin_popcountll(messages));
    return true;
}

bool oracle_cancel(struct oracle *oracle, struct plan_step *step)
{
    if (step_has(step, FIELD_UNKNOWN))
        return true;
    uint32_t name = __builtin_ctzll(step->values[FIELD_FOR]);
    const struct plan_step *target = oracle->steps[name];
    if (step_peeks(target) || step_has(target, FIELD_CLAIM) || step_has(target, FIELD_INJECT) ||
        oracle->abandoned & BIT(name) || context_may_be_another(oracle, name))
        return false;
    oracle_note(oracle, !step_takes_message(target), TRAIT_CANCEL_TRANSMIT);
    oracle_note(oracle, step_has(target, FIELD_FROM) && !step_has(target, FIELD_TAG),
                TRAIT_CANCEL_UNTAGGED_DIRECTED);
    if (oracle->settled & BIT(name))
        return true;
    if (step_has(target, FIELD_MULTI) &&
        own_inbox(oracle, name)->never_full & oracle->slots[name] &&
        !drain_multi(oracle, step, name))
        return false;
    oracle->cancelled |= BIT(name);
    if (step_takes_message(target))
        own_inbox(oracle, name)->cancelled |= oracle->slots[name];
    else if (step_sends(target))
        oracle->inboxes[target->values[FIELD_TO]].retracted |= oracle->slots[name];
    else
        oracle->may_continue |= BIT(name);
    return true;
}
