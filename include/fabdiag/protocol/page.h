/* page.h - a rank's state in shared memory, which its agent reads without the rank's help.
 * Each thread writes a part of its own with plain stores. The provider may scribble on any of it,
 * so readers trust nothing. */
#ifndef FABDIAG_PROTOCOL_PAGE_H
#define FABDIAG_PROTOCOL_PAGE_H

#include "fabdiag/protocol/command.h"
#include "fabdiag/util/histogram.h"
#include "fabdiag/util/json.h"

#include <stdatomic.h>

// clang-format off
#define WATCHED_CALLS(X) \
    X(fi_getinfo) X(fi_fabric) X(fi_domain) X(fi_endpoint) X(fi_cq_open) X(fi_av_open) \
    X(fi_ep_bind) X(fi_enable) X(fi_getname) X(fi_setname) X(fi_setopt) X(fi_av_insert) \
    X(fi_av_remove) X(fi_close) X(fi_mr_reg) X(fi_mr_bind) X(fi_mr_enable) X(fi_mr_raw_attr) \
    X(fi_mr_map_raw) X(fi_mr_unmap_key) X(fi_send) X(fi_senddata) X(fi_sendv) X(fi_sendmsg) \
    X(fi_inject) X(fi_injectdata) X(fi_tsend) X(fi_tsenddata) X(fi_tsendv) X(fi_tsendmsg) \
    X(fi_tinject) X(fi_tinjectdata) X(fi_recv) X(fi_recvv) X(fi_recvmsg) X(fi_trecv) \
    X(fi_trecvv) X(fi_trecvmsg) X(fi_read) X(fi_readmsg) X(fi_writemsg) X(fi_inject_write) \
    X(fi_cancel) X(fi_cq_read) X(fi_cq_sread) X(fi_cq_readerr) X(free) X(remap) X(fork) \
    X(fi_mr_regattr) X(fi_open_ops) X(set_val) X(get_val) X(flush_cache) X(cuInit) \
    X(fi_control) X(fi_mr_regv) X(fi_readv) X(fi_write) X(fi_writev) X(fi_writedata) \
    X(fi_inject_writedata) X(fi_atomic) X(fi_inject_atomic) X(fi_fetch_atomic) \
    X(fi_compare_atomic) X(fi_cq_readfrom) X(fi_cq_sreadfrom) X(fi_cntr_open) X(fi_cntr_read) \
    X(fi_cntr_wait) X(fi_atomicv) X(fi_atomicmsg) X(fi_fetch_atomicv) X(fi_fetch_atomicmsg) \
    X(fi_compare_atomicv) X(fi_compare_atomicmsg) X(fi_atomicvalid) X(fi_fetch_atomicvalid) \
    X(fi_compare_atomicvalid)
// clang-format on

enum call {
    CALL_NONE,
#define X(name) CALL_##name,
    WATCHED_CALLS(X)
#undef X
    CALL_COUNT,
};

enum counter {
    /* Kept per peer too. */
    COUNTER_POSTED,
    COUNTER_COMPLETED,
    COUNTER_ERRORS,
    COUNTER_ABANDONED, /* outstanding when the endpoint closed */
    COUNTER_RETRIES,
    COUNTER_BYTES_SENT,
    COUNTER_BYTES_RECEIVED,
    COUNTER_BYTES_READ, /* the part of those that no peer counts as sent */
    COUNTER_DROPPED,
    COUNTER_RESENT,
    COUNTER_DUPLICATES,
    PEER_COUNTER_COUNT,
    COUNTER_CANCELS = PEER_COUNTER_COUNT,
    COUNTER_REGISTRATIONS,
    COUNTER_CACHE_HITS,
    COUNTER_COUNT,
};

enum page_event_kind {
    PAGE_EVENT_POSTED,
    PAGE_EVENT_REFUSED, /* the first FI_EAGAIN */
    PAGE_EVENT_ENDED,
    PAGE_EVENT_CANCELLED,
    PAGE_EVENT_KIND_COUNT,
};

/* In place of a step's line, in a program that is watched. */
#define NO_LINE UINT32_MAX

struct page_event {
    uint8_t kind;
    uint8_t operation; /* enum operation_kind */
    uint8_t tagged;
    int32_t peer;
    int32_t status;
    uint32_t line; /* of the step */
    uint64_t size;
    uint64_t tag;
};

enum page_operation_state {
    PAGE_OPERATION_NONE,
    PAGE_OPERATION_POSTED,
    PAGE_OPERATION_REFUSED, /* so far with FI_EAGAIN */
};

/* An outstanding operation. Any thread may end it. */
struct page_operation {
    _Atomic uint8_t state;
    uint8_t kind; /* enum operation_kind */
    uint8_t tagged;
    uint8_t is_acknowledgement;
    int32_t peer;
    uint32_t line;
    uint32_t since_ms;
    uint64_t size;
    uint64_t tag;
};

enum direction {
    DIRECTION_TRANSMIT,
    DIRECTION_RECEIVE,
    DIRECTION_COUNT,
};

struct page_peer {
    _Atomic int32_t key;                            /* its rank plus one; 0 while unused */
    _Atomic uint32_t succeeded_ms[DIRECTION_COUNT]; /* when an operation last did */
    _Atomic uint64_t counters[PEER_COUNTER_COUNT];
};

enum latency_kind {
    LATENCY_PINGPONG,   /* half a round trip */
    LATENCY_COMPLETION, /* from posting a send, read or write to reading its completion */
    LATENCY_KIND_COUNT,
};

enum endpoint_state {
    ENDPOINT_UNOPENED,
    ENDPOINT_OPEN,
    ENDPOINT_CLOSED,
};

enum {
    PAGE_THREADS = 1 + MAX_STREAM_THREADS,
    PAGE_EVENTS = 64,
    PAGE_OPERATIONS = 128,
    PAGE_PEERS = 256,
    PAGE_LATENCY_FINE_BITS = 4,
    PAGE_LATENCY_BUCKETS = 36 << PAGE_LATENCY_FINE_BITS, /* up to nine minutes */
};

struct page_thread {
    _Alignas(64) _Atomic int32_t thread_id; /* 0 while unused */
    /* The process's age, which the agent writes at every tick so that the rank reads no clock. */
    _Atomic uint32_t now_ms;
    _Atomic uint32_t received_ms; /* when a receive last succeeded */
    uint32_t next_operation;
    uint64_t transmits;
    /* The call in progress in the low byte, and above it how many calls there have been. */
    _Atomic uint64_t call;
    /* How long calls may take on top of the watchdog: a timeout given to them, or set-up. */
    _Atomic int64_t allowance_ns;
    _Atomic uint64_t counters[COUNTER_COUNT];
    _Atomic uint64_t event_count;
    struct page_event events[PAGE_EVENTS];
    struct page_operation operations[PAGE_OPERATIONS];
    _Atomic uint64_t latencies[LATENCY_KIND_COUNT][PAGE_LATENCY_BUCKETS];
    _Atomic uint8_t has_uncounted_peers;
    struct page_peer peers[PAGE_PEERS]; /* hashed by rank */
};

struct page {
    _Atomic uint64_t bytes_outstanding; /* which one call might have to copy */
    _Atomic uint64_t shows_cache_hits; /* until a registration has pinned memory, none would show */
    _Atomic uint8_t endpoint_state;
    _Atomic uint8_t is_paused;
    char domain[64];
    struct page_thread threads[PAGE_THREADS];
};

/* The parts in use. */
// NOLINTBEGIN(bugprone-macro-parentheses): `thread` is the name being declared
#define PAGE_EACH_THREAD(thread, page)                             \
    for (__typeof__((page)->threads + 0) thread = (page)->threads; \
         thread < (page)->threads + PAGE_THREADS && thread->thread_id; thread++)
// NOLINTEND(bugprone-macro-parentheses)

/* Writing: only by the thread that owns the part. */

static inline uint64_t page_load(const _Atomic uint64_t *value)
{
    return atomic_load_explicit(value, memory_order_relaxed);
}

static inline void page_add(_Atomic uint64_t *value, uint64_t amount)
{
    atomic_store_explicit(value, page_load(value) + amount, memory_order_relaxed);
}

static inline void page_set_call(struct page_thread *thread, enum call call)
{
    uint64_t next = (page_load(&thread->call) | UINT8_MAX) + 1;
    atomic_store_explicit(&thread->call, next | call, memory_order_relaxed);
}

static inline uint32_t page_now_ms(const struct page_thread *thread)
{
    return atomic_load_explicit(&thread->now_ms, memory_order_relaxed);
}

struct page_peer *page_add_peer(struct page_thread *thread, int32_t peer);

/* NULL for ANY_PEER, and once the thread has met PAGE_PEERS others. */
static inline struct page_peer *page_peer(struct page_thread *thread, int32_t peer)
{
    if (peer < 0)
        return NULL;
    struct page_peer *likely = &thread->peers[peer % PAGE_PEERS];
    return atomic_load_explicit(&likely->key, memory_order_relaxed) == peer + 1
               ? likely
               : page_add_peer(thread, peer);
}

static inline void page_count(struct page_thread *thread, enum counter counter, int32_t peer,
                              uint64_t amount)
{
    page_add(&thread->counters[counter], amount);
    struct page_peer *entry = counter < PEER_COUNTER_COUNT ? page_peer(thread, peer) : NULL;
    if (entry)
        page_add(&entry->counters[counter], amount);
}

static inline void page_note_success(struct page_thread *thread, enum direction direction,
                                     int32_t peer)
{
    struct page_peer *entry = page_peer(thread, peer);
    if (entry)
        atomic_store_explicit(&entry->succeeded_ms[direction], page_now_ms(thread),
                              memory_order_relaxed);
    if (direction == DIRECTION_RECEIVE)
        atomic_store_explicit(&thread->received_ms, page_now_ms(thread), memory_order_relaxed);
}

static inline void page_note_latency(struct page_thread *thread, enum latency_kind kind,
                                     uint64_t time_ns)
{
    size_t bucket = histogram_bucket(time_ns, PAGE_LATENCY_FINE_BITS);
    page_add(
        &thread->latencies[kind][bucket < PAGE_LATENCY_BUCKETS ? bucket : PAGE_LATENCY_BUCKETS - 1],
        1);
}

/* A free entry for the caller to fill, or NULL. It looks at only a few, so a long queue costs no
 * more than a short one, and its oldest operations are the ones that are listed. */
static inline struct page_operation *page_free_operation(struct page_thread *thread)
{
    for (int tries = 0; tries < 4; tries++) {
        struct page_operation *entry =
            &thread->operations[thread->next_operation++ % PAGE_OPERATIONS];
        if (!atomic_load_explicit(&entry->state, memory_order_relaxed))
            return entry;
    }
    return NULL;
}

static inline void page_record(struct page_thread *thread, struct page_event event)
{
    thread->events[page_load(&thread->event_count) % PAGE_EVENTS] = event;
    page_add(&thread->event_count, 1);
}

/* Reading. */

/* The name of the call in a thread's `call` word, or NULL if it is in none. */
const char *page_call_name(uint64_t call);
uint64_t page_call_count(const struct page *page);
uint64_t page_total(const struct page *page, enum counter counter);
uint64_t page_peer_total(const struct page *page, enum counter counter, int32_t peer);
uint64_t page_pending(const struct page *page);
/* NULL if the thread has not met the peer. */
const struct page_peer *page_find_peer(const struct page_thread *thread, int32_t peer);
/* Counters by name, with "pending": for one peer, or for ANY_PEER. Empty for a peer that may have
 * gone uncounted. */
json_t *page_counters(const struct page *page, int32_t peer);
/* The last events, oldest first, as an array of sentences. */
json_t *page_last_events(const struct page *page, size_t most);

#endif
