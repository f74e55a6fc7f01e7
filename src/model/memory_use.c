#include "memory_use.h"

#include "atomics.h"
#include "explain.h"
#include "fabdiag/model/inspection.h"
#include <stdlib.h>

bool memory_contest(struct buffer *buffer, const struct use *newcomer)
{
    bool any = false;
    ARRAY_EACH(use, buffer->uses) {
        bool shares_source = !use->is_remote && !newcomer->is_remote && newcomer->batch &&
                             use->range.at == newcomer->range.at &&
                             use->range.size == newcomer->range.size;
        bool both_read_remotely =
            use->is_remote && newcomer->is_remote && !use->writes && !newcomer->writes;
        if (ranges_overlap(use->range, newcomer->range) && !shares_source && !both_read_remotely &&
            !(use->is_atomic && newcomer->is_atomic))
            any = use->is_contested = true;
    }
    return any;
}

bool memory_payload_in_flight(const struct model *model, int32_t buffer, uint32_t *payload)
{
    if (buffer == NONE)
        return false;
    ARRAY_EACH(use, model->memory.buffers.items[buffer]->uses) {
        if (!use->is_remote && !use->writes) {
            *payload = use->batch->post.payload;
            return true;
        }
    }
    return false;
}

static bool overwrites_source(const struct use *writer, const struct use *source)
{
    return writer->is_remote && writer->writes && !source->is_remote && !source->writes &&
           ranges_overlap(writer->range, source->range);
}

static void forget_payload(struct batch *batch)
{
    for (uint32_t i = 0;
         !batch->is_overwritten && operation_is_message(batch->post.kind) && i < batch->post.count;
         i++)
        batch->records[i].message.has_unknown_bytes = true;
    batch->is_overwritten = true;
}

/* Nothing is known of what is sent or written from memory that a remote access changes meanwhile.
 */
static void note_overwritten_sources(const struct buffer *buffer, const struct use *newcomer)
{
    ARRAY_EACH(use, buffer->uses) {
        if (overwrites_source(newcomer, use))
            forget_payload(use->batch);
        if (overwrites_source(use, newcomer))
            forget_payload(newcomer->batch);
    }
}

static void add_use(struct model *model, struct buffer *buffer, struct use use)
{
    bool changes_bytes = use.writes || !use.is_remote; /* a send fills and overwrites its buffer */
    use.is_contested |= use.is_atomic && (memory_contest(buffer, &use) ||
                                          extents_has_landing(&buffer->contents, use.range));
    use.is_atomic &= !use.is_contested;
    if (changes_bytes && !use.is_atomic)
        atomics_abandon(model, buffer, use.range);
    use.is_contested |=
        memory_contest(buffer, &use) || extents_has_landing(&buffer->contents, use.range);
    note_overwritten_sources(buffer, &use);
    use.batch->follows_remap |= buffer->was_remapped;
    if (use.is_atomic) {
        atomics_begin(buffer, use.batch, use.range);
    } else if (changes_bytes) {
        buffer->version++;
        extents_forget(&buffer->contents, use.range);
    } else {
        extents_copy(&buffer->contents, use.range, false, &use.expected);
    }
    ARRAY_PUSH(buffer->uses, use);
}

/* An access without the right must leave the target alone, so it gets a use of no bytes. Of one
 * that is out of bounds, the part within them may go either way. */
static void begin_remote_use(struct model *model, struct batch *batch)
{
    const struct region *region = batch->region;
    const struct post_command *post = &batch->post;
    bool writes = operation_writes_remote(post->kind);
    uint64_t offset = SMALLER(post->region_offset, region->range.size);
    uint64_t within = SMALLER(post->memory.size, region->range.size - offset);
    /* fi_mr(3) lets a cache keep a closed region's key alive. */
    bool key_may_work = region->is_open || region->is_lost || model->caches_registrations;
    bool has_access = !(operation_row(post->kind)->remote_rights & ~region->access);
    bool is_entitled = region->is_open && has_access && within == post->memory.size;
    if (!is_entitled)
        model->ranks[batch->rank].may_be_disabled = model->ranks[region->rank].may_be_disabled =
            true;
    /* fi_mr(3) asks only FI_REMOTE_WRITE of an atomic, though most providers want more of a fetch.
     */
    bool may_be_let_in =
        has_access || (operation_is_atomic(post->kind) && (region->access & ACCESS_REMOTE_WRITE));
    struct memory_range range = {.at = region->range.at + offset,
                                 .size = key_may_work && may_be_let_in ? within : 0};
    add_use(model, region->buffer,
            (struct use){batch, range, true, writes, .is_contested = !is_entitled,
                         .is_atomic = operation_is_atomic(post->kind)});
    if (is_entitled && operation_is_atomic(post->kind) && !batch->history)
        model_leave_unchecked(model, "atomics that raced with another use of their memory");
}

void memory_begin_use(struct model *model, struct batch *batch)
{
    const struct post_command *post = &batch->post;
    if (post->count && post->memory.buffer != NONE)
        add_use(model, model->memory.buffers.items[post->memory.buffer],
                (struct use){batch, post->memory, .writes = operation_writes_local(post->kind)});
    if (post->count && batch->region)
        begin_remote_use(model, batch);
}

static bool find_use(const struct buffer *buffer, const struct batch *batch, bool is_remote,
                     size_t *index)
{
    for (*index = 0; *index < buffer->uses.count; ++*index)
        if (buffer->uses.items[*index].batch == batch &&
            buffer->uses.items[*index].is_remote == is_remote)
            return true;
    return false;
}

static struct use take_use(struct buffer *buffer, const struct batch *batch, bool is_remote)
{
    size_t index = 0;
    if (!find_use(buffer, batch, is_remote, &index))
        return (struct use){.is_contested = true};
    struct use use = buffer->uses.items[index];
    ARRAY_REMOVE(buffer->uses, index);
    free(use.expected.parts.items);
    return use;
}

static void end_local_use(struct buffer *buffer, const struct batch *batch)
{
    struct use use = take_use(buffer, batch, false);
    struct memory_range range = use.range;
    const struct record *record = batch->records;
    ARRAY_EACH(other, buffer->uses)
        use.is_contested |= ranges_overlap(other->range, range);
    if (use.is_contested || batch->abandoned)
        return;
    if (!use.writes) {
        extents_set(&buffer->contents,
                    (struct extent){range.at, .run = {range.size, range.at,
                                                      payload_spent(batch->post.payload)}});
    } else if (operation_takes_message(batch->post.kind) && !batch->post.multi &&
               (record->status == STATUS_OK ||
                (record->is_cancelled && !record->receive.message))) {
        extents_set(&buffer->contents,
                    (struct extent){range.at, .run = {range.size, range.at, PAYLOAD_BLANK}});
        if (record->receive.message) {
            struct run bytes = record->receive.message->bytes;
            bytes.size = SMALLER(bytes.size, range.size);
            extents_set(&buffer->contents, (struct extent){range.at, .run = bytes});
            if (record->receive.message->has_unknown_bytes)
                extents_forget(&buffer->contents, range);
        }
    }
}

static void end_remote_use(struct model *model, struct batch *batch)
{
    const struct post_command *post = &batch->post;
    struct buffer *buffer = batch->region->buffer;
    struct use use = take_use(buffer, batch, true);
    if (batch->history && --batch->history->unfinished == 0 && atomics_are_applied(batch->history))
        inspection_add_due_for_atomics(model, batch, buffer, batch->history);
    if (use.is_atomic || !operation_writes_remote(post->kind) || buffer->is_gone)
        return;
    bool has_landed = post->completion == COMPLETION_DELIVERY || operation_fetches(post->kind);
    if (batch->failed || batch->abandoned || batch->is_overwritten)
        use.is_contested = true;
    if (!use.is_contested)
        extents_set(&buffer->contents,
                    (struct extent){use.range.at,
                                    {use.range.size, post->memory.at, post->payload},
                                    !has_landed,
                                    batch->rank});
    else if (use.range.size && (!has_landed || batch->failed || batch->abandoned))
        /* It may land at any time from now on, so these bytes are never again certain. */
        ARRAY_PUSH(buffer->uses, (struct use){batch, use.range, true, true, .is_contested = true});
    inspection_add_due(model, batch, buffer,
                       use.is_contested ? (struct memory_range){.size = buffer->size} : use.range);
}

void memory_end_use(struct model *model, struct batch *batch)
{
    if (batch->post.memory.buffer != NONE)
        end_local_use(model->memory.buffers.items[batch->post.memory.buffer], batch);
    if (batch->region)
        end_remote_use(model, batch);
}

void memory_take_message(struct model *model, struct batch *receive, const struct batch *send)
{
    ARRAY_EACH(buffer, model->memory.buffers)
        ARRAY_EACH(history, (*buffer)->histories)
            if (atomics_take_message(model, *history, send) && atomics_are_applied(*history))
                inspection_add_due_for_atomics(model, receive, *buffer, *history);
}

void memory_check_read(struct model *model, const struct record *record,
                       const struct contents *contents)
{
    const struct batch *batch = record->batch;
    const struct buffer *buffer = batch->region->buffer;
    size_t index = 0;
    struct extent wrong;
    if (!find_use(buffer, batch, true, &index) || buffer->uses.items[index].is_contested ||
        extents_agree(&buffer->uses.items[index].expected, contents, &wrong))
        return;
    explain_fail_bytes(
        model, (struct blame){batch->position, batch->rank, NULL, NULL},
        phrase("on rank %d, the %s returned wrong data", batch->rank, record_text(record).text)
            .text,
        contents, wrong.at, wrong.run, batch->follows_remap);
}

void memory_lose_endpoint(struct model *model, int rank)
{
    ARRAY_EACH(entry, model->memory.regions) {
        struct region *region = *entry;
        /* A write that was on its way, from or to that endpoint, is no longer owed. */
        extents_forget_landings(&region->buffer->contents, region->range,
                                region->rank == rank ? NONE : rank);
        if (region->rank != rank || !region->is_open)
            continue;
        region->is_open = false;
        region->is_lost = true;
        ARRAY_EACH(use, region->buffer->uses)
            use->is_contested |= use->is_remote && use->writes;
    }
}
