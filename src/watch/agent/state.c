/* A process's state as it travels to the hub. Names and tags are their 64 bits, as integers. */
#include "processes.h"

#include "fabdiag/supervise/details.h"
#include "fabdiag/util/clock.h"
#include "fabdiag/util/sockets.h"
#include "mpi_state.h"
#include "performance_state.h"

#include <inttypes.h>

enum {
    MOST_OPERATIONS = 256,
    MOST_SENDINGS = 64,
};

struct phrase process_key(const struct process *process)
{
    return phrase("%.200s %d %" PRId64, host_name().text, (int)process->id, process->started_ns);
}

struct phrase name_key(uint64_t name)
{
    return phrase("%" PRIx64, name);
}

static json_t *describe_operation(const struct process *process,
                                  const struct watched_operation *operation)
{
    return json_pack("{sisbsIsIsbsIsIsIsIsIsb}", "kind", watched_kind(operation), "any_peer",
                     operation->peer == ANY_PEER, "peer",
                     (json_int_t)watch_page_name_of(process->watched, operation->peer), "own",
                     (json_int_t)operation->own_name, "tagged", operation->is_tagged, "tag",
                     (json_int_t)operation->tag, "ignore", (json_int_t)operation->ignore, "size",
                     (json_int_t)(operation->size & INT64_MAX), "age_ms",
                     (json_int_t)page_age_ms(process->now_ms, operation->since_ms), "count",
                     (json_int_t)operation->count, "multi", operation->is_multi);
}

static void add_outstanding(const struct process *process, json_t *state)
{
    const struct watch_page *watched = process->watched;
    json_t *list = json_child_array(state, "outstanding");
    int64_t unlisted = (int64_t)(watched->unlisted & INT32_MAX);
    for (size_t part = 0; part < PAGE_THREADS; part++) {
        const struct watched_attempt *attempt = &watched->threads[part].attempt;
        if (!attempt->operation.count ||
            page_age_ms(process->now_ms, attempt->last_ms) > WATCH_ATTEMPT_MS)
            continue;
        json_t *entry = describe_operation(process, &attempt->operation);
        json_object_set_new(
            entry, "refused",
            json_boolean(!operation_only_probes(watched_kind(&attempt->operation))));
        json_array_append_new(list, entry);
    }
    for (size_t place = 0; place < WATCH_OPERATIONS; place++) {
        const struct watched_operation *operation = &watched->operations[place];
        /* A peek lasts a moment, and shows among the attempts. */
        if (!page_load(&watched->contexts[place]) || !operation->count ||
            operation_only_probes(watched_kind(operation)))
            continue;
        if (operation->is_vague || watched->has_lost_track ||
            json_array_size(list) >= MOST_OPERATIONS)
            unlisted += operation->count;
        else
            json_array_append_new(list, describe_operation(process, operation));
    }
    json_set_integer(state, "unlisted", unlisted);
    json_object_set_new(state, "unreported_receives",
                        json_boolean(watched->has_unreported_receives));
    json_set_integer(state, "unreported", (int64_t)(watched->unreported & INT64_MAX));
}

static int latest_first(const void *left, const void *right)
{
    return (int32_t)(((const struct watched_sending *)right)->last_ms -
                     ((const struct watched_sending *)left)->last_ms);
}

static void add_message_counts(const struct process *process, json_t *state)
{
    const struct watch_page *watched = process->watched;
    ARRAY(struct watched_sending) sendings = {0};
    for (size_t i = 0; i < WATCH_SENDINGS; i++)
        if (watched->sendings[i].count)
            ARRAY_PUSH(sendings, watched->sendings[i]);
    if (sendings.count)
        qsort(sendings.items, sendings.count, sizeof *sendings.items, latest_first);
    for (size_t i = 0; i < SMALLER(sendings.count, MOST_SENDINGS); i++) {
        const struct watched_sending *sending = &sendings.items[i];
        json_t *entry =
            describe_operation(process, &(struct watched_operation){.kind = OPERATION_SEND,
                                                                    .is_tagged = sending->is_tagged,
                                                                    .peer = sending->peer,
                                                                    .since_ms = sending->last_ms,
                                                                    .own_name = sending->own_name,
                                                                    .size = sending->size,
                                                                    .tag = sending->tag});
        json_set_integer(entry, "count", (int64_t)(sending->count & INT64_MAX));
        json_array_append_new(json_child_array(state, "sent"), entry);
    }
    free(sendings.items);
    if (watched->has_uncounted_receipts || watched->has_lost_track)
        return;
    json_t *receipts = json_child_object(state, "receipts");
    for (size_t slot = 0; slot < WATCH_RECEIPTS; slot++)
        if (watched->receipts[slot])
            json_set_integer(receipts, phrase("%zu", slot).text,
                             (int64_t)(watched->receipts[slot] & INT64_MAX));
}

static void add_calls(const struct process *process, json_t *state)
{
    const struct page *page = &process->watched->page;
    int64_t quiet_ms = INT32_MAX;
    PAGE_EACH_THREAD(thread, page) {
        size_t part = thread - page->threads;
        uint64_t call = page_load(&thread->call);
        int64_t age_ms = call == process->observer.calls[part]
                             ? page_age_ms(process->now_ms, process->observer.call_since_ms[part])
                             : 0;
        quiet_ms = SMALLER(quiet_ms, page_call_name(call) ? 0 : age_ms);
        if (!page_call_name(call) || age_ms < json_get_integer(state, "call_ms"))
            continue;
        json_set_text(state, "call", page_call_name(call));
        json_set_integer(state, "call_ms", age_ms);
        json_object_set_new(state, "blocks", json_boolean(thread->allowance_ns != 0));
    }
    json_set_integer(state, "quiet_ms", quiet_ms);
    json_set_integer(
        state, "calls_per_s",
        per_second(page_call_count(page) - process->calls_before[0],
                   page_age_ms(process->now_ms, process->counted_ms[0]) * MILLISECOND));
}

json_t *process_state(const struct process *process, bool in_full)
{
    const struct watch_page *watched = process->watched;
    uint64_t progress = page_total(&watched->page, COUNTER_COMPLETED) +
                        page_total(&watched->page, COUNTER_ERRORS) + watched->other_progress +
                        mpi_state_returns(watched);
    json_t *state = json_pack(
        "{sososisssisisIsosos[]}", "key", json_text(process_key(process).text), "host",
        json_text(host_name().text), "pid", (int)process->id, "status",
        watched_status_names[process->status], "signal", process->signal_number, "launched_rank",
        (int)watched->launched_rank, "progress", (json_int_t)(progress & INT64_MAX), "provider",
        json_text(phrase("%.*s", (int)sizeof watched->provider, watched->provider).text),
        "libfabric",
        json_text(phrase("%u.%u", watched->libfabric >> 16, watched->libfabric & UINT16_MAX).text),
        "names");
    for (size_t i = 0; i < SMALLER(watched->name_count, WATCH_NAMES); i++)
        json_array_append_new(json_object_get(state, "names"),
                              json_integer((json_int_t)watched->names[i]));
    if (process->status == PROCESS_DIED)
        json_set_integer(state, "dead_for_ms", (clock_now_ns() - process->gone_ns) / MILLISECOND);
    mpi_state_add(process, state);
    if (!in_full)
        return state;
    json_object_set_new(state, "performance", performance_state(process));
    mpi_state_add_peers(watched, state);
    json_set_integer(state, "tag_layout", watched->tag_layout);
    add_calls(process, state);
    add_outstanding(process, state);
    add_message_counts(process, state);
    return state;
}
