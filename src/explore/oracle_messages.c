/* The oracle's rules for sends, receives, peeks and cancels. */
#include "oracle.h"

static struct inbox *own_inbox(struct oracle *oracle, uint32_t name)
{
    return &oracle->inboxes[oracle_rank_of(oracle, name)];
}

bool oracle_send(struct oracle *oracle, struct move *move)
{
    uint32_t target = move->values[FIELD_TO];
    struct inbox *inbox = &oracle->inboxes[target];
    if (!oracle_post(oracle, move))
        return false;
    for (uint64_t i = 0; i < move_count(move); i++) {
        uint64_t slot = inbox_add_message(
            inbox,
            (struct inbox_message){(int32_t)move->values[FIELD_RANK], move_has(move, FIELD_TAG),
                                   move->values[FIELD_TAG], move->values[FIELD_SIZE]});
        if (!slot)
            return false;
        oracle->slots[move->name] |= slot;
    }
    if (oracle->severed & BIT(move->name))
        inbox->doomed |= oracle->slots[move->name];
    if (move_lower(move).completion == COMPLETION_DELIVERY && oracle->states[target] & RANK_ABSENT)
        oracle->unheard |= BIT(move->name);
    return true;
}

static bool follows_wildcard(const struct oracle *oracle, const struct move *move)
{
    EACH_BIT(name, oracle->earlier[move->name] & ~oracle->settled & ~oracle->abandoned) {
        const struct move *other = oracle->moves[name];
        if (move_takes_message(other) && other->values[FIELD_RANK] == move->values[FIELD_RANK] &&
            !move_has(other, FIELD_FROM) && move_has(other, FIELD_TAG) == move_has(move, FIELD_TAG))
            return true;
    }
    return false;
}

static bool join_the_line(struct oracle *oracle, const struct move *move, uint64_t size)
{
    struct inbox *inbox = own_inbox(oracle, move->name);
    uint64_t *slots = &oracle->slots[move->name];
    for (uint64_t i = 0; i < move_count(move); i++) {
        uint64_t slot = inbox_add_receive(
            inbox, (struct inbox_receive){oracle_peer_of(oracle, move->name),
                                          move_has(move, FIELD_TAG), move->values[FIELD_TAG],
                                          move->values[FIELD_IGNORE], .size = size});
        if (!slot)
            return false;
        *slots |= slot;
    }
    inbox->orphaned |= oracle->severed & BIT(move->name) ? *slots : 0;
    inbox->glancing |= move_peeks(move) && !move_has(move, FIELD_THEN) ? *slots : 0;
    inbox->bottomless |= move_has(move, FIELD_MULTI) && size == MULTI_BOTTOMLESS ? *slots : 0;
    if (!oracle_foresee(oracle))
        return false;
    bool is_unexpected = inbox_partners(inbox, *slots);
    oracle_note(oracle, is_unexpected, TRAIT_UNEXPECTED);
    oracle_note(oracle, is_unexpected && move_has(move, FIELD_IGNORE), TRAIT_MASKED_UNEXPECTED);
    oracle_note(oracle, move_has(move, FIELD_FROM) && follows_wildcard(oracle, move),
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
static bool claim(struct oracle *oracle, const struct move *move)
{
    const struct move *peek = oracle_referent(oracle, move, FIELD_CLAIM, oracle->claims);
    if (!peek || peek->values[FIELD_RANK] != move->values[FIELD_RANK] ||
        move_has(move, FIELD_DISCARD) == move_has(move, FIELD_SIZE))
        return false;
    struct inbox *inbox = own_inbox(oracle, move->name);
    uint64_t slot = oracle->slots[move->name] = oracle->slots[peek->name];
    oracle->claims &= ~BIT(peek->name);
    inbox->unclaimed &= ~slot;
    if (move_has(move, FIELD_DISCARD))
        note_discard(oracle, move->name);
    else
        inbox->receives[__builtin_ctzll(slot)].size = move->values[FIELD_SIZE];
    return true;
}

bool oracle_receive(struct oracle *oracle, struct move *move)
{
    uint64_t size = move->values[FIELD_SIZE];
    if (!oracle_post(oracle, move))
        return false;
    if (move_has(move, FIELD_CLAIM))
        return claim(oracle, move);
    bool is_multi = move_has(move, FIELD_MULTI);
    oracle_note(oracle, is_multi && size == MULTI_MIN_FREE, TRAIT_MULTI_RELEASE);
    return move_has(move, FIELD_SIZE) &&
           (!is_multi || (move->values[FIELD_MIN_FREE] == MULTI_MIN_FREE &&
                          (size == MULTI_MIN_FREE || size == MULTI_BOTTOMLESS))) &&
           join_the_line(oracle, move, size);
}

/* A peek that may find nothing looks once. The oracle cannot follow one that may or may not take a
 * message. */
static bool peek_once(struct oracle *oracle, struct move *move)
{
    struct inbox *inbox = own_inbox(oracle, move->name);
    bool may_find = inbox_partners(inbox, oracle->slots[move->name]);
    inbox_force_end(inbox, oracle->slots[move->name]);
    move_set(move, FIELD_WITHIN, 0);
    oracle_expect(oracle, BIT(move->name), OUTCOME_NO_MESSAGE | (may_find ? OUTCOME_OK : 0));
    oracle->settled |= BIT(move->name);
    return !may_find || !move_has(move, FIELD_THEN);
}

bool oracle_peek(struct oracle *oracle, struct move *move)
{
    struct inbox *inbox = own_inbox(oracle, move->name);
    if (!move_has(move, FIELD_TAG) || !oracle_is_running(oracle, move->values[FIELD_RANK]) ||
        !oracle_post(oracle, move) || oracle->severed & BIT(move->name) ||
        !join_the_line(oracle, move, UINT64_MAX))
        return false;
    if (oracle_outcomes(oracle, move->name) != OUTCOME_OK)
        return peek_once(oracle, move);
    oracle_settle(oracle, move->name);
    if (move_has(move, FIELD_THEN) && move->values[FIELD_THEN] == THEN_CLAIM) {
        oracle->claims |= BIT(move->name);
        inbox->unclaimed |= oracle->slots[move->name];
    } else if (move_has(move, FIELD_THEN)) {
        note_discard(oracle, move->name);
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
    return move_count(oracle->moves[name]) > 1;
}

/* An error may be read ahead of earlier successes, so a multi-receive buffer could seem to take a
 * message after its end. A wait for its messages therefore goes before the cancel. */
static bool drain_multi(struct oracle *oracle, struct move *cancel, uint32_t name)
{
    struct inbox *inbox = own_inbox(oracle, name);
    uint64_t messages = inbox_partners(inbox, oracle->slots[name]);
    uint64_t others = (UINT64_MAX >> (INBOX_SLOTS - inbox->receive_count)) & ~oracle->slots[name];
    if (!messages)
        return true;
    if (messages & (inbox_partners(inbox, others) | inbox->may_stay.taken | inbox->doomed |
                    inbox->retracted | oracle_stalled(oracle, oracle_rank_of(oracle, name))) ||
        (inbox->cancelled | inbox->orphaned) & oracle->slots[name])
        return false;
    oracle_note_overtaking(oracle, name);
    inbox_observe(inbox, (struct inbox_state){.taken = messages});
    struct move *next = &oracle->script->lines[oracle->script->count++];
    *next = *cancel;
    oracle->moves[next->name] = next;
    *cancel = move_with(STEP_WAIT, FIELD_FOR, BIT(name));
    move_set(cancel, FIELD_MESSAGES, (uint64_t)__builtin_popcountll(messages));
    return true;
}

bool oracle_cancel(struct oracle *oracle, struct move *move)
{
    if (move_has(move, FIELD_UNKNOWN))
        return true;
    uint32_t name = __builtin_ctzll(move->values[FIELD_FOR]);
    const struct move *target = oracle->moves[name];
    if (move_peeks(target) || move_has(target, FIELD_CLAIM) || move_has(target, FIELD_INJECT) ||
        oracle->abandoned & BIT(name) || context_may_be_another(oracle, name))
        return false;
    oracle_note(oracle, !move_takes_message(target), TRAIT_CANCEL_TRANSMIT);
    oracle_note(oracle, move_has(target, FIELD_FROM) && !move_has(target, FIELD_TAG),
                TRAIT_CANCEL_UNTAGGED_DIRECTED);
    if (oracle->settled & BIT(name))
        return true;
    if (move_has(target, FIELD_MULTI) &&
        own_inbox(oracle, name)->bottomless & oracle->slots[name] &&
        !drain_multi(oracle, move, name))
        return false;
    oracle->cancelled |= BIT(name);
    if (move_takes_message(target))
        own_inbox(oracle, name)->cancelled |= oracle->slots[name];
    else if (move_sends(target))
        oracle->inboxes[target->values[FIELD_TO]].retracted |= oracle->slots[name];
    else
        oracle->lingering |= BIT(name);
    return true;
}
