#include "fabdiag/protocol/page.h"

#include "fabdiag/util/memory.h"

#include <inttypes.h>

static const char *const call_names[CALL_COUNT] = {
#define X(name) [CALL_##name] = #name,
    WATCHED_CALLS(X)
#undef X
};

static const char *const counter_names[COUNTER_COUNT] = {
    [COUNTER_POSTED] = "posted",
    [COUNTER_COMPLETED] = "completed",
    [COUNTER_ERRORS] = "errors",
    [COUNTER_ABANDONED] = "abandoned",
    [COUNTER_RETRIES] = "retries",
    [COUNTER_BYTES_SENT] = "bytes_sent",
    [COUNTER_BYTES_RECEIVED] = "bytes_received",
    [COUNTER_BYTES_READ] = "bytes_read",
    [COUNTER_DROPPED] = "dropped",
    [COUNTER_RESENT] = "resent",
    [COUNTER_DUPLICATES] = "duplicates",
    [COUNTER_CANCELS] = "cancels",
    [COUNTER_REGISTRATIONS] = "registrations",
    [COUNTER_CACHE_HITS] = "cache_hits",
};

const char *page_call_name(uint64_t call)
{
    call &= UINT8_MAX;
    return call < CALL_COUNT ? call_names[call] : NULL;
}

uint64_t page_call_count(const struct page *page)
{
    uint64_t count = 0;
    PAGE_EACH_THREAD(thread, page)
        count += page_load(&thread->call) / (UINT8_MAX + 1) / 2;
    return count;
}

uint64_t page_peer_total(const struct page *page, enum counter counter, int32_t peer)
{
    uint64_t total = 0;
    PAGE_EACH_THREAD(thread, page) {
        const struct page_peer *entry = peer == ANY_PEER ? NULL : page_find_peer(thread, peer);
        if (entry || peer == ANY_PEER)
            total += page_load(entry ? &entry->counters[counter] : &thread->counters[counter]);
    }
    return total;
}

static uint64_t pending(const struct page *page, int32_t peer)
{
    uint64_t ended = page_peer_total(page, COUNTER_COMPLETED, peer) +
                     page_peer_total(page, COUNTER_ERRORS, peer) +
                     page_peer_total(page, COUNTER_ABANDONED, peer);
    uint64_t posted = page_peer_total(page, COUNTER_POSTED, peer);
    return posted > ended ? (posted - ended) & INT64_MAX : 0;
}

uint64_t page_pending(const struct page *page)
{
    return pending(page, ANY_PEER);
}

uint64_t page_total(const struct page *page, enum counter counter)
{
    return page_peer_total(page, counter, ANY_PEER);
}

json_t *page_counters(const struct page *page, int32_t peer)
{
    json_t *counters = json_object();
    PAGE_EACH_THREAD(thread, page)
        if (peer != ANY_PEER && thread->has_uncounted_peers && !page_find_peer(thread, peer))
            return counters;
    for (int i = 0; i < (peer == ANY_PEER ? COUNTER_COUNT : PEER_COUNTER_COUNT); i++)
        json_set_integer(counters, counter_names[i],
                         (int64_t)(page_peer_total(page, i, peer) & INT64_MAX));
    if (peer == ANY_PEER && !page_load(&page->shows_cache_hits))
        json_object_set_new(counters, counter_names[COUNTER_CACHE_HITS], json_null());
    json_set_integer(counters, "pending", (int64_t)pending(page, peer));
    return counters;
}

static struct phrase event_text(struct page_event event)
{
    static const char *const verbs[PAGE_EVENT_KIND_COUNT] = {
        [PAGE_EVENT_POSTED] = "posted",
        [PAGE_EVENT_REFUSED] = "refused with FI_EAGAIN",
        [PAGE_EVENT_ENDED] = "ended with ",
        [PAGE_EVENT_CANCELLED] = "fi_cancel returned ",
    };
    if (event.kind >= PAGE_EVENT_KIND_COUNT || event.operation >= OPERATION_KIND_COUNT)
        return phrase("(overwritten)");
    struct phrase operation =
        operation_text(event.operation, event.size, event.peer, event.tagged, event.tag);
    struct phrase place = event.line == NO_LINE ? (struct phrase){""}
                          : event.line          ? phrase("line %" PRIu32 ": ", event.line)
                                                : phrase("set-up: ");
    return phrase("%s%s: %s%s", place.text, operation.text, verbs[event.kind],
                  event.kind >= PAGE_EVENT_ENDED ? status_name(event.status).text : "");
}

json_t *page_last_events(const struct page *page, size_t most)
{
    json_t *events = json_array();
    for (size_t i = 0; i < PAGE_THREADS && page->threads[i].thread_id; i++) {
        const struct page_thread *thread = &page->threads[i];
        uint64_t count = page_load(&thread->event_count);
        for (uint64_t age = SMALLER(count, SMALLER(most, PAGE_EVENTS)); age > 0; age--) {
            struct phrase text = event_text(thread->events[(count - age) % PAGE_EVENTS]);
            json_array_append_new(
                events, json_text(i ? phrase("thread %zu, %s", i, text.text).text : text.text));
        }
    }
    return events;
}
