/* page.h - a rank's state in shared memory, which its agent reads without the rank's help.
 * Each thread writes a part of its own with plain stores. The provider may scribble on any of it,
 * so readers trust nothing. */
#ifndef FABDIAG_PROTOCOL_PAGE_H
#define FABDIAG_PROTOCOL_PAGE_H

#include "fabdiag/protocol/command.h"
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
    X(fi_cancel) X(fi_cq_read) X(fi_cq_sread) X(fi_cq_readerr) X(free) X(remap) X(fork)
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

enum {
    PAGE_THREADS = 1 + MAX_STREAM_THREADS,
    PAGE_EVENTS = 64,
    PAGE_PEERS = 256,
};

struct page_thread {
    _Alignas(64) _Atomic int32_t thread_id; /* 0 while unused */
    /* The call in progress in the low byte, and above it how many calls there have been. */
    _Atomic uint64_t call;
    /* How long calls may take on top of the watchdog: a timeout given to them, or set-up. */
    _Atomic int64_t allowance_ns;
    _Atomic uint64_t counters[COUNTER_COUNT];
    _Atomic uint64_t event_count;
    struct page_event events[PAGE_EVENTS];
    _Atomic uint64_t peer_counters[PAGE_PEERS][PEER_COUNTER_COUNT];
};

struct page {
    _Atomic uint64_t bytes_outstanding; /* which one call might have to copy */
    _Atomic uint64_t shows_cache_hits; /* until a registration has pinned memory, none would show */
    struct page_thread threads[PAGE_THREADS];
};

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

static inline void page_count(struct page_thread *thread, enum counter counter, int32_t peer,
                              uint64_t amount)
{
    page_add(&thread->counters[counter], amount);
    if (counter < PEER_COUNTER_COUNT && peer >= 0 && peer < PAGE_PEERS)
        page_add(&thread->peer_counters[peer][counter], amount);
}

static inline void page_record(struct page_thread *thread, struct page_event event)
{
    thread->events[page_load(&thread->event_count) % PAGE_EVENTS] = event;
    page_add(&thread->event_count, 1);
}

/* Reading. */

/* The name of the call in a thread's `call` word, or NULL if it is in none. */
const char *page_call_name(uint64_t call);
uint64_t page_total(const struct page *page, enum counter counter);
/* Counters by name, with "pending": for one peer below PAGE_PEERS, or for ANY_PEER. */
json_t *page_counters(const struct page *page, int32_t peer);
/* The last events, oldest first, as an array of sentences. */
json_t *page_last_events(const struct page *page, size_t most);

#endif
