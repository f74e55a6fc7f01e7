/* annex.h - what the page of a watched program has besides a worker's. The preloaded library writes
 * it, and the agent reads it and trusts nothing. No payload is ever in it.
 *
 * The program knows no ranks. An endpoint's *name* is a hash of its address, and 0 is no name. In
 * the page proper, a peer is its place in `peers`. */
#ifndef FABDIAG_PROTOCOL_ANNEX_H
#define FABDIAG_PROTOCOL_ANNEX_H

#include "fabdiag/protocol/page.h"

/* The abstract socket to which a process sends its page. */
#define ANNEX_SOCKET_VARIABLE "FABDIAG_WATCH_SOCKET"

enum {
    ANNEX_WAYS = 8, /* places that one context can have */
    ANNEX_OPERATIONS = 8192,
    ANNEX_PEERS = 16384,
    ANNEX_NAMES = 64,
    ANNEX_SENDINGS = 1024,
    ANNEX_RECEIPTS = 4096,
    ANNEX_ATTEMPT_MS = 1000, /* after which one that is not repeated has been given up */
};

enum tag_layout {
    TAGS_RAW,
    TAGS_OPEN_MPI,
    TAGS_MPICH,
};

struct annex_operation {
    _Atomic uint32_t count; /* of those that share the context; 0 while unused */
    uint8_t kind;           /* enum operation_kind */
    uint8_t is_tagged;
    uint8_t is_multi;
    uint8_t discards;
    uint8_t is_vague; /* those that share it differ, so the rest may be of one that has ended */
    int32_t peer;
    uint32_t since_ms;
    uint32_t endpoint; /* its serial number */
    uint64_t own_name;
    uint64_t size;
    uint64_t tag;
    uint64_t ignore;
};

/* What a thread tries again and again: a post that gets FI_EAGAIN, or a peek that finds nothing. */
struct annex_attempt {
    struct annex_operation operation;
    uint32_t last_ms;
};

struct annex_peer {
    _Atomic uint64_t key; /* of its address vector and its fi_addr_t */
    uint64_t name;
};

/* Small sends complete without a receive, so only counting shows that one was never received.
 * Senders count by peer and tag, and forget on a collision. Receivers count by source and tag, and
 * add up on a collision. So where more were sent than received, that is certain. */
struct annex_sending {
    int32_t peer;
    uint8_t is_tagged;
    uint32_t last_ms;
    uint64_t count;
    uint64_t own_name;
    uint64_t tag;
    uint64_t size; /* of the last */
};

struct watched_page {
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
    uint64_t names[ANNEX_NAMES]; /* the latest */
    struct annex_attempt attempts[PAGE_THREADS];
    _Alignas(64) _Atomic uint64_t contexts[ANNEX_OPERATIONS]; /* salted; 0 while unused */
    struct annex_operation operations[ANNEX_OPERATIONS];
    struct annex_peer peers[ANNEX_PEERS];
    struct annex_sending sendings[ANNEX_SENDINGS];
    _Atomic uint64_t receipts[ANNEX_RECEIPTS];
};

static inline uint32_t annex_hash(uint64_t value)
{
    return (uint32_t)((value ^ value >> 29) * UINT64_C(0x9e3779b97f4a7c15) >> 40);
}

/* `source` is a name, or 0 where the receive did not give one. */
static inline uint32_t annex_receipt_slot(uint64_t source, bool is_tagged, uint64_t tag)
{
    return annex_hash(source + (is_tagged ? tag * 2 + 1 : 0)) % ANNEX_RECEIPTS;
}

static inline uint64_t annex_name_of(const struct watched_page *watched, int32_t peer)
{
    return peer >= 0 && peer < ANNEX_PEERS ? watched->peers[peer].name : 0;
}

#endif
