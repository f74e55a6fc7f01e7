/* watch_page.h - the shared page of a watched program: a worker's page, plus outstanding operations
 * and peers. fabdiag-watch.so writes it, and the agent reads it without trusting it. It never holds
 * a payload.
 *
 * The program knows no ranks. An endpoint's *name* is a hash of its address, and 0 is no name. In
 * the page proper, a peer is its place in `peers`. */
#ifndef FABDIAG_PROTOCOL_WATCH_PAGE_H
#define FABDIAG_PROTOCOL_WATCH_PAGE_H

#include "fabdiag/protocol/page.h"

/* The abstract socket to which a process sends its page. */
#define WATCH_SOCKET_VARIABLE "FABDIAG_WATCH_SOCKET"

enum {
    WATCH_WAYS = 8, /* slots in which a context may be stored */
    WATCH_OPERATIONS = 8192,
    WATCH_PEERS = 16384,
    WATCH_NAMES = 64,
    WATCH_SENDINGS = 1024,
    WATCH_RECEIPTS = 4096,
    WATCH_ATTEMPT_MS = 1000, /* an attempt not repeated within this time has been given up */
};

enum tag_layout {
    TAGS_RAW,
    TAGS_OPEN_MPI,
    TAGS_MPICH,
};

struct watched_operation {
    _Atomic uint32_t count; /* of those that share the context; 0 while unused */
    uint8_t kind;           /* enum operation_kind */
    uint8_t is_tagged;
    uint8_t is_multi;
    uint8_t discards;
    uint8_t is_vague; /* they differ, so the other fields may describe one that has ended */
    int32_t peer;
    uint32_t since_ms;
    uint32_t endpoint; /* its serial number */
    uint64_t own_name;
    uint64_t size;
    uint64_t tag;
    uint64_t ignore;
};

/* What a thread tries again and again: a post that gets FI_EAGAIN, or a peek that finds nothing. */
struct watched_attempt {
    struct watched_operation operation;
    uint32_t last_ms;
};

struct watched_peer {
    _Atomic uint64_t key; /* of its address vector and its fi_addr_t */
    uint64_t name;
};

/* Small sends complete without a receive, so only counting shows that one was never received.
 * Senders count by peer and tag, and forget on a collision. Receivers count by source and tag, and
 * add up on a collision. So where more were sent than received, that is certain. */
struct watched_sending {
    int32_t peer;
    uint8_t is_tagged;
    uint32_t last_ms;
    uint64_t count;
    uint64_t own_name;
    uint64_t tag;
    uint64_t size; /* of the last */
};

struct watch_page {
    struct page page;
    char provider[64];
    uint32_t libfabric; /* as fi_version gives it */
    int32_t launched_rank;
    uint32_t tag_layout;
    _Atomic uint32_t open_endpoints;
    _Atomic uint32_t serials;
    _Atomic uint8_t has_exited;
    _Atomic uint8_t has_lost_track; /* completions have gone unseen, so `operations` is not true */
    _Atomic uint8_t has_uncounted_threads;
    _Atomic uint8_t has_uncounted_receipts;
    _Atomic uint8_t has_unreported_receives;
    _Atomic uint64_t other_progress; /* that no counter of the page shows */
    _Atomic uint64_t unreported;     /* operations that get no entry in a queue */
    _Atomic uint64_t unlisted;       /* outstanding, but the table had no place */
    _Atomic uint32_t name_count;
    uint64_t names[WATCH_NAMES]; /* the latest */
    struct watched_attempt attempts[PAGE_THREADS];
    _Alignas(64) _Atomic uint64_t contexts[WATCH_OPERATIONS]; /* salted; 0 while unused */
    struct watched_operation operations[WATCH_OPERATIONS];
    struct watched_peer peers[WATCH_PEERS];
    struct watched_sending sendings[WATCH_SENDINGS];
    _Atomic uint64_t receipts[WATCH_RECEIPTS];
};

static inline enum operation_kind watched_kind(const struct watched_operation *operation)
{
    return operation->kind % OPERATION_KIND_COUNT;
}

/* Whether it looks for a message without taking it, as a peek does. */
static inline bool operation_only_probes(enum operation_kind kind)
{
    return operation_is_receiving(kind) && !operation_takes_message(kind);
}

static inline uint32_t watch_page_hash(uint64_t value)
{
    return (uint32_t)((value ^ value >> 29) * UINT64_C(0x9e3779b97f4a7c15) >> 40);
}

/* `source` is a name, or 0 where the receive did not give one. */
static inline uint32_t watch_page_receipt_slot(uint64_t source, bool is_tagged, uint64_t tag)
{
    return watch_page_hash(source + (is_tagged ? tag * 2 + 1 : 0)) % WATCH_RECEIPTS;
}

static inline uint64_t watch_page_name_of(const struct watch_page *watched, int32_t peer)
{
    return peer >= 0 && peer < WATCH_PEERS ? watched->peers[peer].name : 0;
}

#endif
