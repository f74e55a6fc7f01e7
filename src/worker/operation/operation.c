#include "operation.h"

#include "fabdiag/util/clock.h"

enum {
    FIRST_CHUNK = 64,
    /* Reading the clock for every operation would slow a stream of small messages. The period is a
     * prime, so that it does not fall into step with a window. */
    ALWAYS_TIMED = 256,
    TIMING_PERIOD = 61,
};

static size_t chunk_length(size_t chunk)
{
    return (size_t)FIRST_CHUNK << chunk;
}

struct operation *operation_take(struct rank *rank)
{
    struct operation_pool *pool = &rank->pool;
    struct operation *operation = (struct operation *)list_take_first(&pool->returned);
    if (operation) {
        *operation = (struct operation){0};
        return operation;
    }
    size_t count = pool->chunk_count;
    if (count == 0 || pool->used_in_last_chunk == chunk_length(count - 1)) {
        pool->chunks[count] = allocate(chunk_length(count), sizeof(struct operation));
        pool->used_in_last_chunk = 0;
        pool->chunk_count = ++count;
    }
    return &pool->chunks[count - 1][pool->used_in_last_chunk++];
}

static void unlist(struct operation *operation)
{
    if (operation->listing)
        atomic_store_explicit(&operation->listing->state, PAGE_OPERATION_NONE,
                              memory_order_relaxed);
    operation->listing = NULL;
    operation->timed_from_ns = 0;
}

void operation_return(struct rank *rank, struct operation *operation)
{
    unlist(operation);
    prefix_release(operation);
    list_append(&rank->pool.returned, &operation->link);
}

struct operation *operation_from_context(struct rank *rank, const void *context)
{
    for (size_t chunk = rank->pool.chunk_count; chunk-- > 0;) {
        struct operation *first = rank->pool.chunks[chunk];
        uintptr_t offset = (uintptr_t)context - (uintptr_t)&first->context;
        if (offset < chunk_length(chunk) * sizeof *first)
            return offset % sizeof *first ? NULL : first + offset / sizeof *first;
    }
    return NULL;
}

size_t operation_pool_bytes(const struct rank *rank)
{
    return (chunk_length(rank->pool.chunk_count) - FIRST_CHUNK) * sizeof(struct operation);
}

struct phrase operation_describe(const struct operation *operation)
{
    const struct transfer *transfer = &operation->transfer;
    return operation_text(transfer->form.kind, transfer->size, transfer->peer,
                          transfer->form.tagged, transfer->tag);
}

void operation_record(struct page_thread *recorder, const struct operation *operation,
                      enum page_event_kind kind, int status)
{
    const struct transfer *transfer = &operation->transfer;
    page_record(recorder, (struct page_event){kind, transfer->form.kind, transfer->form.tagged,
                                              transfer->peer, status, transfer->line,
                                              transfer->size, transfer->tag});
}

void operation_list(struct page_thread *recorder, struct operation *operation)
{
    const struct transfer *transfer = &operation->transfer;
    if (operation->listing)
        return;
    if (!operation_is_receiving(transfer->form.kind) &&
        (recorder->transmits++ < ALWAYS_TIMED || recorder->transmits % TIMING_PERIOD == 0))
        operation->timed_from_ns = clock_now_ns();
    struct page_operation *entry = operation->listing = page_free_operation(recorder);
    if (!entry)
        return;
    entry->kind = transfer->form.kind;
    /* The tags of traffic are fabdiag's own, and would tell a reader nothing. */
    entry->tagged = transfer->form.tagged && operation->posting;
    entry->is_acknowledgement = operation->is_acknowledgement;
    entry->peer = transfer->counterpart;
    entry->line = transfer->line;
    entry->since_ms = page_now_ms(recorder);
    entry->size = transfer->size;
    entry->tag = transfer->tag;
    atomic_store_explicit(&entry->state, PAGE_OPERATION_POSTED, memory_order_release);
}

void operation_count_start(struct page_thread *recorder, const struct operation *operation)
{
    page_count(recorder, COUNTER_POSTED, operation->transfer.counterpart, 1);
}

static void count_success(struct page_thread *recorder, const struct operation *operation)
{
    const struct transfer *transfer = &operation->transfer;
    if (operation_reads_local(transfer->form.kind))
        page_count(recorder, COUNTER_BYTES_SENT, transfer->counterpart, transfer->size);
    if (operation_reads_remote(transfer->form.kind)) {
        page_count(recorder, COUNTER_BYTES_RECEIVED, transfer->counterpart, transfer->size);
        page_count(recorder, COUNTER_BYTES_READ, transfer->counterpart, transfer->size);
    }
    page_note_success(recorder,
                      operation_is_receiving(transfer->form.kind) ? DIRECTION_RECEIVE
                                                                  : DIRECTION_TRANSMIT,
                      transfer->counterpart);
    /* The greetings of set-up, on line 0, pay for the connection. */
    if (operation->timed_from_ns && transfer->line && !transfer->form.inject)
        page_note_latency(recorder, LATENCY_COMPLETION,
                          (uint64_t)(clock_now_ns() - operation->timed_from_ns));
}

void operation_count_end(struct page_thread *recorder, struct operation *operation, int status)
{
    page_count(recorder,
               !status                  ? COUNTER_COMPLETED
               : operation->is_leftover ? COUNTER_ABANDONED
                                        : COUNTER_ERRORS,
               operation->transfer.counterpart, 1);
    if (!status)
        count_success(recorder, operation);
    unlist(operation);
    operation_record(recorder, operation, PAGE_EVENT_ENDED, status);
}

void operation_count_abandoned(struct page_thread *recorder, struct operation *operation)
{
    page_count(recorder, COUNTER_ABANDONED, operation->transfer.counterpart, 1);
    unlist(operation);
}

ssize_t operation_cancel(struct rank *rank, struct page_thread *recorder,
                         struct operation *operation)
{
    ssize_t result = WATCHED(recorder, fi_cancel, &rank->endpoint->fid, &operation->context);
    page_count(recorder, COUNTER_CANCELS, ANY_PEER, 1);
    operation_record(recorder, operation, PAGE_EVENT_CANCELLED, (int)result);
    return result;
}
