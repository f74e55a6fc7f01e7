#include "fabdiag/supervise/details.h"

#include "fabdiag/host/nics.h"
#include "fabdiag/util/clock.h"

#include <inttypes.h>

/* Some drivers ask the firmware for each counter. */
#define NIC_INTERVAL_NS SECOND

enum {
    MOST_OPERATIONS = 32,
    MOST_PEERS = 32,
    MOST_EVENTS = 12,
};

static int oldest_first(const void *left, const void *right)
{
    const struct outstanding *a = left;
    const struct outstanding *b = right;
    return a->age_ms != b->age_ms ? COMPARE(b->age_ms, a->age_ms) : COMPARE(a->line, b->line);
}

void details_list_outstanding(const struct page *page, uint32_t now_ms,
                              struct outstanding_list *list)
{
    PAGE_EACH_THREAD(thread, page) {
        for (const struct page_operation *entry = thread->operations;
             entry < thread->operations + PAGE_OPERATIONS; entry++) {
            uint8_t state = entry->state;
            if (state != PAGE_OPERATION_NONE)
                ARRAY_PUSH(list->all,
                           (struct outstanding){
                               entry->kind % OPERATION_KIND_COUNT, entry->tagged != 0,
                               entry->is_acknowledgement != 0, state == PAGE_OPERATION_REFUSED,
                               LARGER(entry->peer, UNKNOWN_PEER), entry->line, entry->size,
                               entry->tag, page_age_ms(now_ms, entry->since_ms)});
        }
    }
    if (list->all.count)
        qsort(list->all.items, list->all.count, sizeof *list->all.items, oldest_first);
}

static int ascending(const void *left, const void *right)
{
    return COMPARE(*(const int32_t *)left, *(const int32_t *)right);
}

void details_list_peers(const struct page *page, struct peer_list *list)
{
    PAGE_EACH_THREAD(thread, page) {
        for (size_t i = 0; i < PAGE_PEERS; i++) {
            int32_t key = thread->peers[i].key;
            if (key > 0)
                ARRAY_PUSH(list->all, key - 1);
        }
    }
    if (!list->all.count)
        return;
    qsort(list->all.items, list->all.count, sizeof *list->all.items, ascending);
    size_t kept = 1;
    ARRAY_EACH(peer, list->all)
        if (*peer != list->all.items[kept - 1])
            list->all.items[kept++] = *peer;
    list->all.count = kept;
}

struct phrase outstanding_text(const struct outstanding *operation)
{
    struct phrase text = operation_text(operation->kind, operation->size, operation->peer,
                                        operation->tagged, operation->tag);
    if (operation->is_acknowledgement)
        text = phrase("acknowledgement %s rank %d", operation_row(operation->kind)->preposition,
                      operation->peer);
    if (operation->peer == ANY_PEER)
        text_append(text.text, sizeof text.text, ", from any rank");
    if (operation->is_refused)
        text_append(text.text, sizeof text.text, ", refused with FI_EAGAIN");
    if (operation->line == NO_LINE)
        return text;
    return operation->line ? phrase("%s (line %" PRIu32 ")", text.text, operation->line)
                           : phrase("%s (set-up)", text.text);
}

/* Operations that read alike are one entry, with the age of the oldest. */
static json_t *describe_outstanding(const struct page *page, uint32_t now_ms)
{
    struct outstanding_list list = {0};
    details_list_outstanding(page, now_ms, &list);
    json_t *entries = json_array();
    json_t *by_text = json_object();
    ARRAY_EACH(operation, list.all) {
        struct phrase text = outstanding_text(operation);
        if (!json_object_get(by_text, text.text) && json_array_size(entries) < MOST_OPERATIONS) {
            json_t *entry =
                json_pack("{sssI}", "what", text.text, "age_ms", (json_int_t)operation->age_ms);
            json_object_set(by_text, text.text, entry);
            json_array_append_new(entries, entry);
        }
        json_add_integer(json_object_get(by_text, text.text), "count", 1);
    }
    json_decref(by_text);
    free(list.all.items);
    return entries;
}

static json_t *describe_peers(const struct page *page, const struct peer_list *list)
{
    json_t *peers = json_array();
    for (size_t i = 0; i < SMALLER(list->all.count, MOST_PEERS); i++) {
        json_t *counters = page_counters(page, list->all.items[i]);
        json_set_integer(counters, "peer", list->all.items[i]);
        json_array_append_new(peers, counters);
    }
    return peers;
}

json_t *details_of_page(const struct page *page, uint32_t now_ms)
{
    struct peer_list peers = {0};
    details_list_peers(page, &peers);
    json_t *details = json_pack(
        "{sosososIso}", "domain",
        json_text(phrase("%.*s", (int)sizeof page->domain, page->domain).text), "outstanding",
        describe_outstanding(page, now_ms), "peers", describe_peers(page, &peers), "peer_count",
        (json_int_t)peers.all.count, "events", page_last_events(page, MOST_EVENTS));
    free(peers.all.items);
    return details;
}

void details_add_latencies(const struct page *page, json_t *sampled_case)
{
    static const char *const names[LATENCY_KIND_COUNT] = {
        [LATENCY_PINGPONG] = "pingpong_ns",
        [LATENCY_COMPLETION] = "completion_ns",
    };
    PAGE_EACH_THREAD(thread, page) {
        for (int kind = 0; kind < LATENCY_KIND_COUNT; kind++) {
            for (int bucket = 0; bucket < PAGE_LATENCY_BUCKETS; bucket++) {
                int64_t count = (int64_t)(page_load(&thread->latencies[kind][bucket]) & INT64_MAX);
                if (count)
                    json_add_integer(
                        json_child_object(sampled_case, names[kind]),
                        phrase("%" PRIu64, histogram_bucket_middle(bucket, PAGE_LATENCY_FINE_BITS))
                            .text,
                        count);
            }
        }
    }
}

json_t *details_nics(json_t **readings, const struct params *params, const struct page *page)
{
    json_t *name = json_text(phrase("%.*s", (int)sizeof page->domain, page->domain).text);
    const char *domain = json_string_value(name);
    *readings = *readings ? *readings : json_object();
    json_t *last = json_child_object(*readings, domain);
    int64_t age_ns = clock_now_ns() - json_get_integer(last, "time_ns");
    if (*domain && age_ns >= NIC_INTERVAL_NS) {
        json_t *nics = nics_read(params_text(params, PARAM_HOST_SYSFS), domain);
        nics_compare(nics, json_object_get(last, "nics"), (double)age_ns / SECOND);
        json_object_set_new(last, "nics", nics);
        json_set_integer(last, "time_ns", clock_now_ns());
    }
    json_decref(name);
    return json_object_get(last, "nics");
}
