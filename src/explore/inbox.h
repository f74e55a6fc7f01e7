/* inbox.h - every way in which one rank's messages and receives may pair up.
 * model/matching.h judges a match that has happened; this foresees those that can. It assumes
 * nothing about time: a match may happen at any moment at which no earlier message of that sender
 * would suit the receive, and no earlier receive the message (TAG-1, ORDER-1). A cancel may take
 * effect at any moment too. Messages and receives are numbered in order, and sets are words. */
#ifndef FABDIAG_EXPLORE_INBOX_H
#define FABDIAG_EXPLORE_INBOX_H

#include "plan.h"

enum {
    INBOX_SLOTS = 64,
    INBOX_MOST_STATES = 256,
};

_Static_assert(INBOX_SLOTS <= 64, "a set of messages or of receives is one word");

struct inbox_message {
    int32_t source;
    bool tagged;
    uint64_t tag;
    uint64_t size;
};

struct inbox_receive {
    int32_t source; /* or ANY_PEER */
    bool tagged;
    uint64_t tag;
    uint64_t ignore;
    uint64_t size;
    uint64_t allowed;  /* the messages that suit it */
    uint64_t partners; /* those that it may get */
};

struct inbox_state {
    uint64_t taken; /* messages */
    uint64_t ended; /* receives */
};

struct inbox {
    size_t message_count;
    size_t receive_count;
    struct inbox_message messages[INBOX_SLOTS];
    struct inbox_receive receives[INBOX_SLOTS];
    uint64_t sent_by[MOST_PLAN_RANKS];

    /* Messages. */
    uint64_t disconnected; /* an end of their connection was lost, so anything may become of them */
    uint64_t retracted;    /* their send was cancelled, so they may vanish */
    /* Receives. */
    uint64_t cancelled;
    uint64_t source_lost; /* the source that they name was lost */
    uint64_t plain_peeks; /* peeks that leave the message */
    uint64_t unclaimed;   /* peeks that hold one, for which no receive has come */
    uint64_t never_full;  /* multi-receive buffers that never fill */

    size_t state_count;
    struct inbox_state states[INBOX_MOST_STATES];

    /* What inbox_foresee has found. */
    uint64_t may_be_cancelled;   /* receives */
    struct inbox_state may_stay; /* those that may never be taken, or never end */
};

void inbox_init(struct inbox *inbox);
/* These return the new one as a set, which is empty if there is no room. */
uint64_t inbox_add_message(struct inbox *inbox, struct inbox_message message);
uint64_t inbox_add_receive(struct inbox *inbox, struct inbox_receive receive);

/* To be called after any change. The messages in `stalled` need not progress. False if
 * there are too many possibilities. */
bool inbox_foresee(struct inbox *inbox, uint64_t stalled);
/* A wait has seen these messages taken, and these receives end. */
void inbox_observe(struct inbox *inbox, struct inbox_state seen);
/* These receives are over, whatever they had or had not matched. */
void inbox_force_end(struct inbox *inbox, uint64_t receives);

uint64_t inbox_partners(const struct inbox *inbox, uint64_t receives);
/* The messages that may go to a receive that is too short. */
uint64_t inbox_truncated(const struct inbox *inbox, uint64_t receives);
uint64_t inbox_longer_than(const struct inbox *inbox, uint64_t size);
/* The messages that are known to have been taken by now. */
uint64_t inbox_surely_taken(const struct inbox *inbox);

#endif
