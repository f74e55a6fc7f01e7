#include "inbox.h"

#include "fabdiag/model/tags.h"

void inbox_init(struct inbox *inbox)
{
    *inbox = (struct inbox){.state_count = 1};
}

static bool allows(const struct inbox_receive *receive, const struct inbox_message *message)
{
    return (receive->source == ANY_PEER || receive->source == message->source) &&
           receive->tagged == message->tagged &&
           (!receive->tagged ||
            tag_matches(receive->tag, receive->ignore, message->tag, UINT64_MAX));
}

uint64_t inbox_add_message(struct inbox *inbox, struct inbox_message message)
{
    if (inbox->message_count == INBOX_SLOTS)
        return 0;
    uint64_t added = BIT(inbox->message_count);
    inbox->messages[inbox->message_count++] = message;
    inbox->sent_by[message.source] |= added;
    for (size_t i = 0; i < inbox->receive_count; i++)
        inbox->receives[i].allowed |= allows(&inbox->receives[i], &message) ? added : 0;
    return added;
}

uint64_t inbox_add_receive(struct inbox *inbox, struct inbox_receive receive)
{
    if (inbox->receive_count == INBOX_SLOTS)
        return 0;
    for (size_t i = 0; i < inbox->message_count; i++)
        receive.allowed |= allows(&receive, &inbox->messages[i]) ? BIT(i) : 0;
    inbox->receives[inbox->receive_count] = receive;
    return BIT(inbox->receive_count++);
}

struct lookahead {
    struct inbox *inbox;
    uint64_t stalled;
    struct inbox_state state;
    bool must_progress; /* the provider may not leave things in this state */
    bool has_overflowed;
};

static void reach(struct lookahead *lookahead, uint64_t taken, uint64_t ended)
{
    struct inbox *inbox = lookahead->inbox;
    struct inbox_state next = {lookahead->state.taken | taken, lookahead->state.ended | ended};
    for (size_t i = inbox->state_count; i-- > 0;)
        if (inbox->states[i].taken == next.taken && inbox->states[i].ended == next.ended)
            return;
    if (inbox->state_count < INBOX_MOST_STATES)
        inbox->states[inbox->state_count++] = next;
    else
        lookahead->has_overflowed = true;
}

/* `reserved` are the messages that suit an earlier receive. */
static void try_matches(struct lookahead *lookahead, size_t number, uint64_t reserved)
{
    struct inbox *inbox = lookahead->inbox;
    struct inbox_receive *receive = &inbox->receives[number];
    uint64_t self = BIT(number);
    uint64_t suitable = receive->allowed & ~lookahead->state.taken;
    EACH_BIT(message, suitable & (~reserved | inbox->disconnected)) {
        bool is_disconnected = inbox->disconnected & BIT(message);
        uint64_t ahead = inbox->sent_by[inbox->messages[message].source] & (BIT(message) - 1);
        if (!is_disconnected && ahead & suitable & ~inbox->disconnected)
            continue;
        receive->partners |= BIT(message);
        lookahead->must_progress |= !is_disconnected && !(lookahead->stalled & BIT(message)) &&
                                    !(inbox->source_lost & self);
        reach(lookahead, inbox->plain_peeks & self ? 0 : BIT(message), self & ~inbox->never_full);
    }
}

static void try_events(struct lookahead *lookahead)
{
    struct inbox *inbox = lookahead->inbox;
    uint64_t reserved = 0;
    for (size_t number = 0; number < inbox->receive_count; number++) {
        uint64_t self = BIT(number);
        if (lookahead->state.ended & self)
            continue;
        if ((inbox->cancelled | inbox->source_lost) & self)
            reach(lookahead, 0, self);
        inbox->may_be_cancelled |= inbox->cancelled & self;
        lookahead->must_progress |= (inbox->cancelled & self) != 0;
        try_matches(lookahead, number, reserved);
        reserved |= inbox->source_lost & self ? 0 : inbox->receives[number].allowed;
    }
    EACH_BIT(message, inbox->retracted & ~lookahead->state.taken)
        reach(lookahead, BIT(message), 0);
}

bool inbox_foresee(struct inbox *inbox, uint64_t stalled)
{
    inbox->may_stay = (struct inbox_state){0};
    for (size_t i = 0; i < inbox->state_count; i++) {
        struct lookahead lookahead = {inbox, stalled, .state = inbox->states[i]};
        try_events(&lookahead);
        if (lookahead.has_overflowed)
            return false;
        if (lookahead.must_progress)
            continue;
        inbox->may_stay.taken |= ~lookahead.state.taken;
        inbox->may_stay.ended |= ~lookahead.state.ended;
    }
    return true;
}

void inbox_observe(struct inbox *inbox, struct inbox_state seen)
{
    size_t kept = 0;
    for (size_t i = 0; i < inbox->state_count; i++)
        if (!(seen.taken & ~inbox->states[i].taken) && !(seen.ended & ~inbox->states[i].ended))
            inbox->states[kept++] = inbox->states[i];
    inbox->state_count = kept;
}

void inbox_force_end(struct inbox *inbox, uint64_t receives)
{
    size_t count = inbox->state_count;
    inbox->state_count = 0;
    for (size_t i = 0; i < count; i++)
        reach(&(struct lookahead){inbox, .state = inbox->states[i]}, 0, receives);
}

uint64_t inbox_partners(const struct inbox *inbox, uint64_t receives)
{
    uint64_t partners = 0;
    EACH_BIT(number, receives)
        partners |= inbox->receives[number].partners;
    return partners;
}

uint64_t inbox_longer_than(const struct inbox *inbox, uint64_t size)
{
    uint64_t longer = 0;
    for (size_t i = 0; i < inbox->message_count; i++)
        longer |= inbox->messages[i].size > size ? BIT(i) : 0;
    return longer;
}

uint64_t inbox_truncated(const struct inbox *inbox, uint64_t receives)
{
    uint64_t truncated = 0;
    for (size_t i = 0; i < inbox->receive_count; i++) {
        const struct inbox_receive *receive = &inbox->receives[i];
        EACH_BIT(message, receives & BIT(i) ? receive->partners : 0)
            truncated |= inbox->messages[message].size > receive->size ? BIT(message) : 0;
    }
    return truncated;
}

uint64_t inbox_surely_taken(const struct inbox *inbox)
{
    uint64_t taken = UINT64_MAX;
    for (size_t i = 0; i < inbox->state_count; i++)
        taken &= inbox->states[i].taken;
    return taken;
}
