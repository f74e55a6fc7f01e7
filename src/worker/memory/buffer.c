#include "buffer.h"

#include "fabdiag/util/clock.h"
#include "fabdiag/util/proc.h"
#include "hits.h"

struct buffer *buffer_find(const struct rank *rank, int32_t number)
{
    return rank->process->buffers.items[number];
}

struct span buffer_span(const struct buffer *buffer, struct memory_range range)
{
    return memory_span(&buffer->memory, buffer->memory.data + range.at, range.size);
}

static void fill_range(struct buffer *buffer, struct memory_range range, uint32_t payload)
{
    memory_fill(&buffer->memory, buffer->memory.data + range.at, range.size, payload, range.at);
}

static struct source_range *find_source_range(const struct buffer *buffer,
                                              struct memory_range range)
{
    ARRAY_EACH(source, buffer->sources)
        if (source->range.at == range.at && source->range.size == range.size)
            return source;
    return NULL;
}

void buffer_begin_send(struct buffer *buffer, struct memory_range range, uint32_t payload)
{
    struct source_range *source = find_source_range(buffer, range);
    if (source) {
        source->operations++;
        return;
    }
    ARRAY_PUSH(buffer->sources, (struct source_range){range, 1});
    fill_range(buffer, range, payload);
}

void buffer_end_send(struct buffer *buffer, struct memory_range range, uint32_t payload)
{
    struct source_range *source = find_source_range(buffer, range);
    if (!source || --source->operations > 0)
        return;
    ARRAY_REMOVE(buffer->sources, source - buffer->sources.items);
    ARRAY_EACH(other, buffer->sources)
        if (ranges_overlap(other->range, range))
            return;
    fill_range(buffer, range, payload_spent(payload));
}

const struct registration *buffer_find_registration(const struct rank *rank, const char *start,
                                                    size_t size, uint32_t access)
{
    ARRAY_EACH(entry, rank->process->regions) {
        const struct registration *candidate = *entry;
        if (candidate && candidate->region && candidate->rank->domain == rank->domain &&
            (candidate->rank == rank || !rank_demands(rank, FI_MR_ENDPOINT)) &&
            candidate->access & access && candidate->start <= start &&
            start + size <= candidate->start + candidate->size)
            return candidate;
    }
    return NULL;
}

static void check_guards(struct rank *rank, const struct buffer *buffer)
{
    const struct memory *memory = &buffer->memory;
    memory_fetch(memory, memory->data - GUARD_BYTES, GUARD_BYTES);
    memory_fetch(memory, memory->data + memory->request.size, GUARD_BYTES);
    guards_check(rank, memory->data, memory->request.size, buffer->line, "this alloc");
}

void buffers_check_guards(struct rank *rank)
{
    ARRAY_EACH(buffer, rank->process->buffers)
        if (*buffer)
            check_guards(rank, *buffer);
}

void buffer_allocate(struct rank *rank, const struct command *command)
{
    const struct memory_command *order = &command->memory;
    struct buffer *buffer = NEW(struct buffer);
    buffer->line = command->line;
    struct process *process = rank->process;
    process->buffers.count = LARGER(process->buffers.count, (size_t)order->range.buffer + 1);
    ARRAY_RESERVE(process->buffers, process->buffers.count);
    struct memory_request request = {order->kind, order->range.size, order->misalignment,
                                     .on_break = order->on_break && order->kind == MEMORY_HEAP,
                                     .gpu = process->gpu};
    struct trouble trouble = {0};
    if (memory_create(&buffer->memory, request, &trouble)) {
        fill_range(buffer, order->range, order->payload);
        process->buffers.items[order->range.buffer] = buffer;
    } else {
        free(buffer);
    }
    report_done(rank, command->ticket, &trouble);
}

void buffer_free(struct rank *rank, const struct command *command)
{
    struct buffer *buffer = buffer_find(rank, command->memory.range.buffer);
    check_guards(rank, buffer);
    hits_doubt(rank->process,
               buffer_span(buffer, (struct memory_range){.size = buffer->memory.request.size}));
    rank->process->buffers.items[command->memory.range.buffer] = NULL;
    page_set_call(rank->recorder, CALL_free);
    memory_destroy(&buffer->memory);
    page_set_call(rank->recorder, CALL_NONE);
    free(buffer->sources.items);
    free(buffer);
    report_done(rank, command->ticket, NULL);
}

void buffer_remap(struct rank *rank, const struct command *command)
{
    const struct memory_command *order = &command->memory;
    struct buffer *buffer = buffer_find(rank, order->range.buffer);
    check_guards(rank, buffer);
    struct trouble trouble = {0};
    hits_doubt(rank->process, buffer_span(buffer, order->range));
    /* The first touch of the new pages is watched too: a monitor may never answer its fault. */
    page_add(&rank->page->bytes_outstanding, buffer->memory.request.size);
    page_set_call(rank->recorder, CALL_remap);
    if (memory_remap(&buffer->memory, order, &trouble))
        fill_range(buffer, (struct memory_range){.size = buffer->memory.request.size},
                   order->payload);
    else
        rank->process->buffers.items[order->range.buffer] = NULL; /* it may be unmapped */
    page_set_call(rank->recorder, CALL_NONE);
    page_add(&rank->page->bytes_outstanding, -buffer->memory.request.size);
    report_done(rank, command->ticket, &trouble);
}

void buffer_register(struct rank *rank, const struct command *command)
{
    const struct memory_command *order = &command->memory;
    struct process *process = rank->process;
    struct buffer *buffer = buffer_find(rank, order->range.buffer);
    struct registration *registration = NEW(struct registration);
    process->regions.count = LARGER(process->regions.count, (size_t)order->region + 1);
    ARRAY_RESERVE(process->regions, process->regions.count);
    process->regions.items[order->region] = registration;
    fill_range(buffer, order->range, order->payload);

    struct trouble trouble = {0};
    int64_t pinned_before = proc_own_status("VmPin");
    int64_t start = clock_now_ns();
    if (!(order->reuses_key ? registration_open_with_freed_key : registration_open)(
            rank, rank->recorder, buffer_span(buffer, order->range), order->access, registration,
            &trouble)) {
        report_done(rank, command->ticket, &trouble);
        return;
    }
    int64_t elapsed = clock_now_ns() - start;
    enum hit hit = hits_judge(registration, proc_own_status("VmPin") - pinned_before);
    page_count(rank->recorder, COUNTER_CACHE_HITS, ANY_PEER, hit == HIT_YES);
    json_t *results = json_object();
    json_set_real(results, "us", (double)elapsed / MICROSECOND);
    rank->page->shows_cache_hits = rank->domain->past_registrations.count > 0;
    if (hit != HIT_UNKNOWN)
        json_set_integer(results, "hit", hit == HIT_YES);
    report_answer(rank, command->ticket, (struct answer){.region = registration->remote}, results);
}

void buffer_deregister(struct rank *rank, const struct command *command)
{
    struct registration **entry = &rank->process->regions.items[command->memory.region];
    struct trouble trouble = {0};
    registration_close(*entry, &trouble);
    free(*entry);
    *entry = NULL;
    report_done(rank, command->ticket, &trouble);
}

void buffer_inspect(struct rank *rank, const struct command *command)
{
    const struct memory_range *range = &command->memory.range;
    const struct buffer *buffer = buffer_find(rank, range->buffer);
    char *start = buffer->memory.data + range->at;
    check_guards(rank, buffer);
    memory_fetch(&buffer->memory, start, range->size);
    if (command->kind == COMMAND_DUMP) {
        report_bytes(rank, command->ticket, (struct bytes){start, range->size});
        return;
    }
    struct contents contents = {0};
    contents_describe(&contents, start, range->size);
    report_bytes(rank, command->ticket, contents_bytes(&contents));
}
