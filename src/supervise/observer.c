#include "fabdiag/supervise/observer.h"

#include "fabdiag/supervise/details.h"
#include "fabdiag/util/clock.h"
#include "fabdiag/util/memory.h"

enum {
    MOST_LINKS = 64
};

int64_t per_second(uint64_t amount, int64_t span_ns)
{
    return (int64_t)SMALLER((double)amount * SECOND / (double)LARGER(span_ns, MILLISECOND) + 0.5,
                            1e15);
}

void traffic_totals_store(struct traffic_totals totals, int64_t span_ns, json_t *sample)
{
    json_t *sums = json_object_get(sample, "totals");
    json_set_integer(sums, "bytes_per_s", per_second(totals.bytes, span_ns));
    json_set_integer(sums, "operations_per_s", per_second(totals.operations, span_ns));
}

void observer_tick(struct observer *observer, struct page *page, uint32_t now_ms)
{
    page->threads[0].now_ms = now_ms;
    PAGE_EACH_THREAD(thread, page) {
        size_t index = thread - page->threads;
        uint64_t call = page_load(&thread->call);
        if (call != observer->calls[index])
            observer->call_since_ms[index] = now_ms;
        observer->calls[index] = call;
        thread->now_ms = now_ms;
    }
}

void observer_clear(struct observer *observer)
{
    json_decref(observer->link_bytes);
}

/* Of its threads' calls, the oldest. Returns whether that one should have returned by now. */
static bool describe_call(const struct observer *observer, const struct page *page,
                          struct observation_terms terms, json_t *row)
{
    bool is_stuck = false;
    PAGE_EACH_THREAD(thread, page) {
        size_t index = thread - page->threads;
        uint64_t call = page_load(&thread->call);
        int64_t age = call == observer->calls[index]
                          ? page_age_ms(terms.now_ms, observer->call_since_ms[index])
                          : 0;
        if (!page_call_name(call) || age < row_integer(row, ROW_CALL_MS))
            continue;
        row_set(row, ROW_CALL, json_string(page_call_name(call)));
        row_set(row, ROW_CALL_MS, json_integer(age));
        is_stuck = age - terms.stall_ms >= thread->allowance_ns / MILLISECOND;
    }
    return is_stuck;
}

/* An old operation is no stall while others of its kind succeed with the same peer: the queue is
 * moving. */
static int64_t waited_ms(const struct page *page, const struct outstanding *operation,
                         uint32_t now_ms)
{
    enum direction direction =
        operation_is_receiving(operation->kind) ? DIRECTION_RECEIVE : DIRECTION_TRANSMIT;
    int64_t waited = operation->age_ms;
    PAGE_EACH_THREAD(thread, page) {
        const struct page_peer *peer =
            operation->peer == ANY_PEER ? NULL : page_find_peer(thread, operation->peer);
        if (peer || operation->peer == ANY_PEER)
            waited = SMALLER(waited, page_age_ms(now_ms, peer ? peer->succeeded_ms[direction]
                                                              : thread->received_ms));
    }
    return waited;
}

static void describe_wait(const struct page *page, struct observation_terms terms, json_t *row)
{
    struct outstanding_list list = {0};
    details_list_outstanding(page, terms.now_ms, &list);
    const struct outstanding *longest = NULL;
    int64_t longest_ms = -1;
    ARRAY_EACH(operation, list.all) {
        int64_t waited = waited_ms(page, operation, terms.now_ms);
        longest = waited > longest_ms ? operation : longest;
        longest_ms = LARGER(waited, longest_ms);
    }
    if (longest && longest_ms >= terms.stall_ms) {
        row_set(row, ROW_WAITS_FOR, json_text(outstanding_text(longest).text));
        row_set(row, ROW_WAITS_ON, longest->peer < 0 ? NULL : json_integer(longest->peer));
        row_set(row, ROW_WAITED_MS, json_integer(longest_ms));
    }
    free(list.all.items);
}

struct link {
    int32_t from;
    int32_t to;
    uint64_t growth;
    uint64_t bytes;
};

static int busiest_first(const void *left, const void *right)
{
    const struct link *a = left;
    const struct link *b = right;
    return a->growth != b->growth ? COMPARE(b->growth, a->growth) : COMPARE(b->bytes, a->bytes);
}

static uint64_t growth(uint64_t *last, uint64_t now)
{
    uint64_t amount = now > *last ? now - *last : 0;
    *last = now;
    return amount;
}

static struct link measure_link(struct observer *observer, struct link link)
{
    struct phrase key = phrase("%d %d", link.from, link.to);
    uint64_t last = (uint64_t)json_get_integer(observer->link_bytes, key.text);
    link.growth = growth(&last, link.bytes);
    json_set_integer(observer->link_bytes, key.text, (int64_t)last);
    return link;
}

static json_t *describe_links(struct observer *observer, const struct page *page, int rank,
                              int64_t span_ns)
{
    struct peer_list peers = {0};
    ARRAY(struct link) links = {0};
    details_list_peers(page, &peers);
    observer->link_bytes = observer->link_bytes ? observer->link_bytes : json_object();
    ARRAY_EACH(peer, peers.all) {
        uint64_t sent = page_peer_total(page, COUNTER_BYTES_SENT, *peer) & INT64_MAX;
        uint64_t read = page_peer_total(page, COUNTER_BYTES_READ, *peer) & INT64_MAX;
        if (sent)
            ARRAY_PUSH(links, measure_link(observer, (struct link){rank, *peer, 0, sent}));
        if (read && *peer != rank)
            ARRAY_PUSH(links, measure_link(observer, (struct link){*peer, rank, 0, read}));
    }
    if (links.count)
        qsort(links.items, links.count, sizeof *links.items, busiest_first);
    json_t *numbers = json_array();
    for (size_t i = 0; i < SMALLER(links.count, MOST_LINKS); i++) {
        const struct link *link = &links.items[i];
        const int64_t fields[LINK_FIELD_COUNT] = {
            link->from, link->to, per_second(link->growth, span_ns), (int64_t)link->bytes};
        for (int field = 0; field < LINK_FIELD_COUNT; field++)
            json_array_append_new(numbers, json_integer(fields[field]));
    }
    free(links.items);
    free(peers.all.items);
    return numbers;
}

static void describe_counters(const struct page *page, json_t *row)
{
    static const struct {
        enum row_field field;
        enum counter counter;
    } counters[] = {
        {ROW_ERRORS, COUNTER_ERRORS},         {ROW_CANCELS, COUNTER_CANCELS},
        {ROW_RETRIES, COUNTER_RETRIES},       {ROW_DROPPED, COUNTER_DROPPED},
        {ROW_RESENT, COUNTER_RESENT},         {ROW_REGISTRATIONS, COUNTER_REGISTRATIONS},
        {ROW_CACHE_HITS, COUNTER_CACHE_HITS},
    };
    for (size_t i = 0; i < COUNT_OF(counters); i++)
        row_set(row, counters[i].field,
                json_integer((int64_t)(page_total(page, counters[i].counter) & INT64_MAX)));
    if (!page_load(&page->shows_cache_hits))
        row_set(row, ROW_CACHE_HITS, NULL);
    row_set(row, ROW_PENDING, json_integer((int64_t)page_pending(page)));
}

static void describe_rates(struct observer *observer, const struct page *page,
                           struct observation_terms terms, json_t *row,
                           struct traffic_totals *totals)
{
    uint64_t sent = page_total(page, COUNTER_BYTES_SENT);
    uint64_t operations = growth(&observer->operations, page_total(page, COUNTER_COMPLETED));
    uint64_t bytes = growth(&observer->bytes_seen, sent + page_total(page, COUNTER_BYTES_RECEIVED));
    totals->operations += operations;
    totals->bytes += growth(&observer->bytes_moved, sent + page_total(page, COUNTER_BYTES_READ));
    /* A rank that has ended must show no rate, so the interval is made endless. */
    int64_t span_ns = terms.state == STATE_ENDED
                          ? INT64_MAX
                          : page_age_ms(terms.now_ms, observer->described_ms) * MILLISECOND;
    observer->described_ms = terms.now_ms;
    row_set(row, ROW_OPERATIONS_PER_S, json_integer(per_second(operations, span_ns)));
    row_set(row, ROW_BYTES_PER_S, json_integer(per_second(bytes, span_ns)));
    row_set(row, ROW_LINKS, describe_links(observer, page, terms.rank, span_ns));
}

static enum row_state state_of(const struct page *page, const json_t *row, bool is_stuck)
{
    return is_stuck                                    ? STATE_STUCK
           : page->endpoint_state == ENDPOINT_UNOPENED ? STATE_STARTING
           : page->endpoint_state == ENDPOINT_CLOSED   ? STATE_CLOSED
           : page->is_paused                           ? STATE_PAUSED
           : row_has(row, ROW_WAITS_FOR)               ? STATE_STALLED
           : row_integer(row, ROW_OPERATIONS_PER_S)    ? STATE_RUNNING
           : row_integer(row, ROW_PENDING)             ? STATE_WAITING
                                                       : STATE_IDLE;
}

json_t *observer_describe(struct observer *observer, const struct page *page,
                          struct observation_terms terms, struct traffic_totals *totals)
{
    json_t *row = row_create();
    bool is_gone = terms.state == STATE_KILLED || terms.state == STATE_ENDED;
    bool is_stuck = !is_gone && describe_call(observer, page, terms, row);
    if (terms.state == STATE_COUNT || terms.state == STATE_STUCK)
        describe_wait(page, terms, row);
    describe_counters(page, row);
    describe_rates(observer, page, terms, row, totals);
    row_set(row, ROW_RANK, json_integer(terms.rank));
    row_set(row, ROW_STATE,
            json_string(row_state_names[terms.state == STATE_COUNT ? state_of(page, row, is_stuck)
                                                                   : terms.state]));
    return row;
}
