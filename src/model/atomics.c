#include "atomics.h"

#include "fabdiag/model/atomic_order.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Units of search: a few tenths of a second for dead ends, besides what each atomic needs. */
    DEAD_END_BUDGET = 3 * 1000 * 1000,
    BUDGET_PER_EVENT = 16,
    /* Over all elements, since the agent does nothing else meanwhile. */
    MOST_EVENTS = 1000 * 1000,
};

/* One judgement of a history. */
struct review {
    struct model *model;
    const struct buffer *buffer;
    const struct atomic_history *history;
    const char *held;                   /* the range's bytes, or NULL */
    struct atomic_arguments final_read; /* the inspection that gave them, as an atomic */
    uint8_t *before;
    bool *was_known;                   /* for each of those bytes */
    ARRAY(struct atomic_event) events; /* on the element at hand */
    int64_t budget;
};

static struct memory_range range_of(const struct batch *batch)
{
    return (struct memory_range){.at = batch->region->range.at + batch->post.region_offset,
                                 .size = batch->post.memory.size};
}

static void add_batch(struct atomic_history *history, struct batch *batch)
{
    struct memory_range range = range_of(batch);
    uint64_t end = LARGER(history->range.at + history->range.size, range.at + range.size);
    history->range.at = SMALLER(history->range.at, range.at);
    history->range.size = end - history->range.at;
    history->unfinished += !batch_is_over(batch);
    batch->history = history;
    ARRAY_PUSH(history->batches, batch);
}

static void drop_history(struct buffer *buffer, struct atomic_history *history)
{
    for (size_t i = buffer->histories.count; i-- > 0;)
        if (buffer->histories.items[i] == history)
            ARRAY_REMOVE(buffer->histories, i);
    ARRAY_EACH(batch, history->batches)
        if ((*batch)->history == history)
            (*batch)->history = NULL;
    free(history->before.parts.items);
    free(history->batches.items);
    free(history);
}

/* The one history that the range overlaps, after joining them or starting one. */
static struct atomic_history *history_for(struct buffer *buffer, struct memory_range range)
{
    struct atomic_history *joined = NULL;
    for (size_t i = buffer->histories.count; i-- > 0;) {
        struct atomic_history *other = buffer->histories.items[i];
        if (!ranges_overlap(other->range, range))
            continue;
        if (!joined) {
            joined = other;
            continue;
        }
        ARRAY_EACH(batch, other->batches)
            add_batch(joined, *batch);
        ARRAY_EACH(extent, other->before.parts)
            ARRAY_PUSH(joined->before.parts, *extent);
        drop_history(buffer, other);
    }
    if (!joined) {
        joined = NEW(struct atomic_history);
        joined->range = range;
        ARRAY_PUSH(buffer->histories, joined);
    }
    return joined;
}

void atomics_begin(struct buffer *buffer, struct batch *batch, struct memory_range range)
{
    struct atomic_history *history = history_for(buffer, range);
    size_t first_new = history->before.parts.count;
    extents_copy(&buffer->contents, range, false, &history->before);
    for (size_t i = first_new; i < history->before.parts.count; i++)
        history->before.parts.items[i].at += range.at;
    extents_forget(&buffer->contents, range);
    buffer->version++;
    add_batch(history, batch);
}

/* Whether its success shows that it has been applied. */
static bool is_applied_at_end(const struct batch *batch)
{
    return operation_fetches(batch->post.kind) || batch->post.completion == COMPLETION_DELIVERY;
}

bool atomics_are_applied(const struct atomic_history *history)
{
    /* From the latest, where one that is not will mostly be. */
    for (size_t i = history->batches.count; i-- > 0;) {
        const struct batch *batch = history->batches.items[i];
        if (batch->ended < batch->post.count || batch->failed ||
            !(is_applied_at_end(batch) || batch->applied_by))
            return false;
    }
    return true;
}

static bool ended_before(const struct batch *batch, uint64_t time)
{
    for (uint32_t i = 0; i < batch->post.count; i++)
        if (batch->records[i].status != STATUS_OK || batch->records[i].is_severed ||
            batch->records[i].atomic.at > time)
            return false;
    return true;
}

bool atomics_take_message(struct model *model, struct atomic_history *history,
                          const struct batch *send)
{
    bool has_news = false;
    ARRAY_EACH(entry, history->batches) {
        struct batch *batch = *entry;
        if (!batch->applied_by && !is_applied_at_end(batch) && batch->rank == send->rank &&
            batch->post.peer == send->post.peer && ended_before(batch, send->posted_at)) {
            batch->applied_by = ++model->log.clock;
            has_news = true;
        }
    }
    return has_news;
}

/* One that has ended well must show in the final look at the memory, if both of its ranks run. */
static uint64_t applied_by(const struct review *review, const struct record *record)
{
    const struct batch *batch = record->batch;
    if (record->status != STATUS_OK)
        return MAY_NEVER_APPLY;
    if (is_applied_at_end(batch))
        return record->atomic.at;
    if (batch->applied_by)
        return batch->applied_by;
    bool must_show = review->held && !record->is_severed &&
                     model_rank_is_running(review->model, batch->rank) &&
                     model_rank_is_running(review->model, batch->post.peer);
    return must_show ? review->model->log.clock + 1 : MAY_NEVER_APPLY;
}

static void list_events(struct review *review, uint64_t at)
{
    enum atomic_type type = review->final_read.type;
    review->events.count = 0;
    ARRAY_EACH(entry, review->history->batches) {
        const struct batch *batch = *entry;
        uint64_t offset = at - range_of(batch).at;
        for (uint32_t i = 0; offset < batch->post.memory.size && i < batch->post.count; i++) {
            const struct record *record = &batch->records[i];
            struct atomic_event event = {&batch->post.atomic, record->atomic.fetched != NULL,
                                         .posted_at = batch->posted_at, applied_by(review, record),
                                         record};
            if (event.has_fetched)
                event.fetched = atomic_value_load(type, record->atomic.fetched + offset);
            if (review->held && record->status == STATUS_OK && event.applied_by == MAY_NEVER_APPLY)
                model_leave_unchecked(review->model,
                                      "atomics that a lost or stopped endpoint need not apply");
            if (!record->atomic.was_refused)
                ARRAY_PUSH(review->events, event);
        }
    }
    uint64_t now = review->model->log.clock;
    if (review->held)
        ARRAY_PUSH(review->events,
                   (struct atomic_event){
                       &review->final_read, true,
                       atomic_value_load(type, review->held + (at - review->history->range.at)),
                       now + 2, now + 3, NULL});
}

static struct order_result search_element(struct review *review, uint64_t at)
{
    enum atomic_type type = review->final_read.type;
    size_t offset = at - review->history->range.at;
    struct atomic_value initial = atomic_value_load(type, review->before + offset);
    bool is_known = !memchr(review->was_known + offset, false, atomic_type_size(type));
    list_events(review, at);
    review->budget = LARGER(review->budget, 0) + BUDGET_PER_EVENT * (int64_t)review->events.count;
    return atomic_order_find(is_known ? &initial : NULL, review->events.items, review->events.count,
                             &review->budget);
}

static void fail_element(const struct review *review, uint64_t at,
                         const struct order_result *result)
{
    const struct record *record = result->stuck_at->owner;
    const struct buffer *buffer = review->buffer;
    enum atomic_type type = review->final_read.type;
    struct phrase expected = atomic_value_text(type, &result->held);
    struct phrase got = atomic_value_text(type, &result->stuck_at->fetched);
    size_t count = review->events.count - (review->held != NULL);
    if (!record) {
        const struct batch *last =
            review->history->batches.items[review->history->batches.count - 1];
        finding_fail_operation(
            review->model->finding, last->id, FAILURE_CORRUPT,
            (struct blame){last->position, buffer->rank, expected.text, got.text},
            "on rank %d, '%s' holds %s at byte %" PRIu64
            ", which no order of its %zu atomic%s on %s leaves there; one leaves %s",
            buffer->rank, buffer->name, got.text, at, count, count == 1 ? "" : "s",
            atomic_type_names[type], expected.text);
        return;
    }
    const struct batch *batch = record->batch;
    uint64_t offset = at - range_of(batch).at;
    size_t alignment = atomic_type_alignment(type);
    bool is_blank = alignment >= 4 && payload_match(record->atomic.fetched + offset, alignment,
                                                    PAYLOAD_BLANK, offset) == alignment;
    struct phrase why = is_blank
                            ? phrase("its result was never written")
                            : phrase("no order of the %zu atomic%s there gives that; the one that "
                                     "gets furthest has %s after %zu",
                                     count, count == 1 ? "" : "s", expected.text, result->applied);
    finding_fail_operation(review->model->finding, batch->id, FAILURE_CORRUPT,
                           (struct blame){batch->position, batch->rank, expected.text, got.text},
                           "on rank %d, the %s fetched %s from byte %" PRIu64 " of '%s': %s",
                           batch->rank, record_text(record).text, got.text, at, buffer->name,
                           why.text);
}

/* libfabric promises nothing of atomics that take the same bytes as different elements. */
static bool has_one_layout(const struct atomic_history *history)
{
    enum atomic_type type = history->batches.items[0]->post.atomic.type;
    ARRAY_EACH(batch, history->batches)
        if ((*batch)->post.atomic.type != type ||
            (range_of(*batch).at - history->range.at) % atomic_type_size(type))
            return false;
    return true;
}

static void spell_out_before(struct review *review)
{
    struct memory_range range = review->history->range;
    review->before = allocate(range.size, 1);
    review->was_known = allocate(range.size, sizeof(bool));
    ARRAY_EACH(extent, review->history->before.parts) {
        for (uint64_t i = 0; i < extent->run.size; i++) {
            review->before[extent->at - range.at + i] = run_byte(extent->run, i);
            review->was_known[extent->at - range.at + i] = true;
        }
    }
}

/* The distance between the elements to judge; 0 if none can be. */
static uint64_t choose_stride(struct model *model, const struct atomic_history *history)
{
    size_t size = atomic_type_size(history->batches.items[0]->post.atomic.type);
    uint64_t operations = 0;
    uint64_t events = 0;
    ARRAY_EACH(batch, history->batches) {
        operations += (*batch)->post.count;
        events += (*batch)->post.count * ((*batch)->post.memory.size / size);
    }
    const char *obstacle = !has_one_layout(history) ? "atomics that overlap in different layouts"
                           : history->range.size > MOST_HISTORY_BYTES
                               ? "atomics that overlap each other across more than 1 MiB"
                           : operations > MOST_EVENTS ? "more than a million atomics on one element"
                                                      : NULL;
    if (obstacle || events > MOST_EVENTS)
        model_leave_unchecked(model,
                              obstacle ? obstacle : "some elements of very many long atomics");
    return obstacle ? 0 : ((events - 1) / MOST_EVENTS + 1) * size;
}

/* False if some element has no order, which is a failure unless `may_wait`. */
static bool review_history(struct model *model, const struct buffer *buffer,
                           const struct atomic_history *history, const char *held, bool may_wait)
{
    struct memory_range range = history->range;
    enum atomic_type type = history->batches.items[0]->post.atomic.type;
    uint64_t stride = choose_stride(model, history);
    if (!stride)
        return true;
    struct review review = {
        model, buffer, history, held, {ATOMIC_READ, .type = type}, .budget = DEAD_END_BUDGET};
    spell_out_before(&review);
    bool is_possible = true;
    for (uint64_t at = range.at; is_possible && at < range.at + range.size; at += stride) {
        struct order_result result = search_element(&review, at);
        is_possible = result.verdict != ORDER_IMPOSSIBLE;
        if (!is_possible && !may_wait)
            fail_element(&review, at, &result);
        if (result.verdict == ORDER_FOUND_IN_PART)
            model_leave_unchecked(model, "atomics whose result is rounded or undefined");
        if (result.verdict == ORDER_NOT_SEARCHED)
            model_leave_unchecked(model, "atomics with too many orders to search");
    }
    free(review.events.items);
    free(review.was_known);
    free(review.before);
    return is_possible;
}

void atomics_abandon(struct model *model, struct buffer *buffer, struct memory_range range)
{
    for (size_t i = buffer->histories.count; i-- > 0;) {
        struct atomic_history *history = buffer->histories.items[i];
        if (!ranges_overlap(history->range, range))
            continue;
        review_history(model, buffer, history, NULL, false);
        if (!buffer->is_gone && !atomics_are_applied(history)) {
            model_leave_unchecked(model, "atomics that raced with another use of their memory");
            /* One may land at any time from now on, so these bytes are never again certain. */
            ARRAY_PUSH(buffer->uses, (struct use){.range = history->range,
                                                  .is_remote = true,
                                                  .writes = true,
                                                  .is_contested = true});
        }
        drop_history(buffer, history);
    }
}

static bool must_all_show(const struct review *review)
{
    ARRAY_EACH(batch, review->history->batches)
        for (uint32_t i = 0; i < (*batch)->post.count; i++)
            if (!(*batch)->records[i].atomic.was_refused &&
                applied_by(review, &(*batch)->records[i]) == MAY_NEVER_APPLY)
                return false;
    return true;
}

bool atomics_judge(struct model *model, struct buffer *buffer, struct atomic_history *history,
                   struct bytes held, bool may_wait)
{
    bool has_bytes = held.size == history->range.size;
    may_wait = may_wait && has_bytes && !atomics_are_applied(history);
    if (!review_history(model, buffer, history, has_bytes ? held.data : NULL, may_wait))
        return false;
    if (has_bytes && must_all_show(&(struct review){model, buffer, history, .held = held.data})) {
        extents_set_bytes(&buffer->contents, history->range.at, held);
        drop_history(buffer, history);
    }
    return true;
}
