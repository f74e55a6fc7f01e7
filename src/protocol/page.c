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

static uint64_t sum(const struct page *page, enum counter counter, int32_t peer)
{
    uint64_t total = 0;
    for (size_t i = 0; i < PAGE_THREADS && page->threads[i].thread_id; i++)
        total += page_load(peer == ANY_PEER ? &page->threads[i].counters[counter]
                                            : &page->threads[i].peer_counters[peer][counter]);
    return total;
}

uint64_t page_total(const struct page *page, enum counter counter)
{
    return sum(page, counter, ANY_PEER);
}

json_t *page_counters(const struct page *page, int32_t peer)
{
    json_t *counters = json_object();
    for (int i = 0; i < (peer == ANY_PEER ? COUNTER_COUNT : PEER_COUNTER_COUNT); i++)
        json_set_integer(counters, counter_names[i], (int64_t)(sum(page, i, peer) & INT64_MAX));
    if (peer == ANY_PEER && !page_load(&page->shows_cache_hits))
        json_object_set_new(counters, counter_names[COUNTER_CACHE_HITS], json_null());
    uint64_t ended = sum(page, COUNTER_COMPLETED, peer) + sum(page, COUNTER_ERRORS, peer) +
                     sum(page, COUNTER_ABANDONED, peer);
    uint64_t posted = sum(page, COUNTER_POSTED, peer);
    json_set_integer(counters, "pending",
                     posted > ended ? (int64_t)((posted - ended) & INT64_MAX) : 0);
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
    return phrase("%s: %s: %s%s", event.line ? phrase("line %" PRIu32, event.line).text : "set-up",
                  operation.text, verbs[event.kind],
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
