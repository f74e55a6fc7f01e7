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

struct outlook {
    struct inbox *inbox;
    uint64_t stalled;
    struct inbox_state state;
    bool must_move; /* the provider may not leave things in this state */
    bool has_overflowed;
};

static void reach(struct outlook *outlook, uint64_t taken, uint64_t ended)
{
    struct inbox *inbox = outlook->inbox;
    struct inbox_state next = {outlook->state.taken | taken, outlook->state.ended | ended};
    for (size_t i = inbox->state_count; i-- > 0;)
        if (inbox->states[i].taken == next.taken && inbox->states[i].ended == next.ended)
            return;
    if (inbox->state_count < INBOX_MOST_STATES)
        inbox->states[inbox->state_count++] = next;
    else
        outlook->has_overflowed = true;
}

/* `spoken_for` are the messages that suit an earlier receive. */
static void try_matches(struct outlook *outlook, size_t number, uint64_t spoken_for)
{
    struct inbox *inbox = outlook->inbox;
    struct inbox_receive *receive = &inbox->receives[number];
    uint64_t self = BIT(number);
    uint64_t suitable = receive->allowed & ~outlook->state.taken;
    EACH_BIT(message, suitable & (~spoken_for | inbox->doomed)) {
        bool is_doomed = inbox->doomed & BIT(message);
        uint64_t ahead = inbox->sent_by[inbox->messages[message].source] & (BIT(message) - 1);
        if (!is_doomed && ahead & suitable & ~inbox->doomed)
            continue;
        receive->partners |= BIT(message);
        outlook->must_move |=
            !is_doomed && !(outlook->stalled & BIT(message)) && !(inbox->orphaned & self);
        reach(outlook, inbox->glancing & self ? 0 : BIT(message), self & ~inbox->bottomless);
    }
}

static void try_events(struct outlook *outlook)
{
    struct inbox *inbox = outlook->inbox;
    uint64_t spoken_for = 0;
    for (size_t number = 0; number < inbox->receive_count; number++) {
        uint64_t self = BIT(number);
        if (outlook->state.ended & self)
            continue;
        if ((inbox->cancelled | inbox->orphaned) & self)
            reach(outlook, 0, self);
        inbox->may_be_cancelled |= inbox->cancelled & self;
        outlook->must_move |= (inbox->cancelled & self) != 0;
        try_matches(outlook, number, spoken_for);
        spoken_for |= inbox->orphaned & self ? 0 : inbox->receives[number].allowed;
    }
    EACH_BIT(message, inbox->retracted & ~outlook->state.taken)
        reach(outlook, BIT(message), 0);
}

bool inbox_foresee(struct inbox *inbox, uint64_t stalled)
{
    inbox->may_stay = (struct inbox_state){0};
    for (size_t i = 0; i < inbox->state_count; i++) {
        struct outlook outlook = {inbox, stalled, .state = inbox->states[i]};
        try_events(&outlook);
        if (outlook.has_overflowed)
            return false;
        if (outlook.must_move)
            continue;
        inbox->may_stay.taken |= ~outlook.state.taken;
        inbox->may_stay.ended |= ~outlook.state.ended;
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
        reach(&(struct outlook){inbox, .state = inbox->states[i]}, 0, receives);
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
