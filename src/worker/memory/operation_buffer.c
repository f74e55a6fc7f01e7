#include "operation_buffer.h"

#include <string.h>

enum {
    COMPACT_BYTES = 64 * 1024,
    QUARANTINE_BYTES = 64 * 1024 * 1024,
    QUARANTINE_MOST = 1024,
    QUARANTINE_FEWEST = 4,
};

struct operation_buffer {
    struct list_link link;
    struct rank *rank;
    struct transfer transfer; /* as it was posted, with the arrays owned here */
    bool is_source;
    uint32_t payload;  /* what it should hold while nothing may write to it */
    bool has_operands; /* instead: `element`, over and over */
    struct atomic_value element;
    size_t element_size; /* 1 unless it is an atomic's */
    struct buffer *named;
    uint64_t origin;
    struct memory own;
    struct registration registration;
};

static struct phrase owner_text(const struct operation_buffer *buffer)
{
    const struct transfer *transfer = &buffer->transfer;
    return phrase("the %s", operation_text(transfer->form.kind, transfer->size, transfer->peer,
                                           transfer->form.tagged, transfer->tag)
                                .text);
}

static const struct memory *memory_of(const struct operation_buffer *buffer)
{
    return buffer->named ? &buffer->named->memory : &buffer->own;
}

static char *start_on_host(const struct operation_buffer *buffer, const struct iovec *piece)
{
    return memory_on_host(memory_of(buffer), piece->iov_base);
}

static const char *fetch(const struct operation_buffer *buffer, const struct iovec *piece)
{
    memory_fetch(memory_of(buffer), start_on_host(buffer, piece), piece->iov_len);
    return start_on_host(buffer, piece);
}

static void fill(struct operation_buffer *buffer, uint32_t payload)
{
    uint64_t origin = buffer->origin;
    buffer->payload = payload;
    buffer->has_operands = false;
    for (size_t i = 0; i < buffer->transfer.piece_count; i++) {
        const struct iovec *piece = &buffer->transfer.pieces[i];
        memory_fill(memory_of(buffer), start_on_host(buffer, piece), piece->iov_len, payload,
                    origin);
        origin += piece->iov_len;
    }
}

static void fill_with_operands(struct operation_buffer *buffer, const struct atomic_value *element)
{
    buffer->has_operands = true;
    buffer->element = *element;
    for (size_t i = 0; i < buffer->transfer.piece_count; i++)
        for (size_t at = 0; at < buffer->transfer.pieces[i].iov_len; at += buffer->element_size)
            memcpy((char *)buffer->transfer.pieces[i].iov_base + at, element, buffer->element_size);
}

/* How many leading bytes of a piece are as they were filled. `origin` is its offset in the payload.
 */
static size_t count_unchanged(const struct operation_buffer *buffer, const struct iovec *piece,
                              uint64_t origin)
{
    const char *bytes = fetch(buffer, piece);
    if (!buffer->has_operands)
        return payload_match(bytes, piece->iov_len, buffer->payload, origin);
    size_t same = 0;
    while (same < piece->iov_len &&
           (uint8_t)bytes[same] == buffer->element.bytes[same % buffer->element_size])
        same++;
    return same;
}

static void check_unchanged(const struct operation_buffer *buffer, const char *when)
{
    uint64_t done = 0;
    for (size_t i = 0; i < buffer->transfer.piece_count; i++) {
        const struct iovec *piece = &buffer->transfer.pieces[i];
        size_t same = count_unchanged(buffer, piece, buffer->origin + done);
        if (same < piece->iov_len) {
            report_violation(buffer->rank, FAILURE_CORRUPT, buffer->transfer.line,
                             "the buffer of %s was changed %s, at byte %llu",
                             owner_text(buffer).text, when, (unsigned long long)done + same);
            return;
        }
        done += piece->iov_len;
    }
}

static void check_guards(const struct operation_buffer *buffer)
{
    for (size_t i = 0; i < buffer->transfer.piece_count; i++) {
        const struct iovec *piece = &buffer->transfer.pieces[i];
        if (!guards_intact(piece->iov_base, piece->iov_len))
            guards_check(buffer->rank, piece->iov_base, piece->iov_len, buffer->transfer.line,
                         owner_text(buffer).text);
    }
}

/* Pieces of an own buffer have a guard between them, so that treating them as one shows. */
static void cut_pieces(struct operation_buffer *buffer, char *start, bool descending)
{
    struct transfer *transfer = &buffer->transfer;
    size_t count = transfer->piece_count;
    size_t share = transfer->size / buffer->element_size / count * buffer->element_size;
    for (size_t place = 0; place < count; place++) {
        size_t index = descending ? count - 1 - place : place;
        size_t size = share + (index == count - 1 ? transfer->size - count * share : 0);
        transfer->pieces[index] = (struct iovec){start, size};
        if (!buffer->named)
            guards_arm(start, size);
        start += size + (buffer->named ? 0 : GUARD_BYTES);
    }
}

static void find_descriptors(struct operation_buffer *buffer, const struct post_command *command,
                             struct span span, struct trouble *trouble)
{
    const struct operation_row *row = operation_row(command->kind);
    uint32_t right = buffer->is_source ? row->source_right : row->destination_right;
    struct rank *rank = buffer->rank;
    if (command->withhold_registration || span.size == 0)
        return;
    const struct registration *registration =
        buffer_find_registration(rank, span.start, span.size, right);
    if (!registration && (span.gpu || rank_demands(rank, FI_MR_LOCAL)) && !command->inject &&
        registration_open(rank, rank->recorder, span, right, &buffer->registration, trouble))
        registration = &buffer->registration;
    for (size_t i = 0; registration && i < buffer->transfer.piece_count; i++)
        buffer->transfer.descriptors[i] = registration->descriptor;
}

struct operation_buffer *operation_buffer_create(struct rank *rank, const struct transfer *transfer,
                                                 const struct post_command *command,
                                                 enum buffer_role role, uint32_t payload,
                                                 struct trouble *trouble)
{
    struct operation_buffer *buffer = NEW(struct operation_buffer);
    size_t count = LARGER(command->pieces, 1);
    size_t span = command->memory.size;
    if (command->memory.buffer != NONE) {
        buffer->named = buffer_find(rank, command->memory.buffer);
        buffer->origin = command->memory.at;
    } else {
        span += (count - 1) * GUARD_BYTES;
        bool compact = span < COMPACT_BYTES;
        struct memory_request request = {compact ? MEMORY_HEAP : MEMORY_MMAP, span,
                                         .compact = compact};
        if (!memory_create(&buffer->own, request, trouble)) {
            free(buffer);
            return NULL;
        }
    }
    bool is_atomic = operation_is_atomic(command->kind);
    buffer->rank = rank;
    buffer->transfer = *transfer;
    buffer->transfer.piece_count = count;
    buffer->transfer.pieces = allocate(count, sizeof(struct iovec));
    buffer->transfer.descriptors = allocate(count, sizeof(void *));
    buffer->element_size = is_atomic ? atomic_type_size(command->atomic.type) : 1;
    buffer->is_source = role != BUFFER_DESTINATION;
    buffer->payload = buffer->is_source ? payload : PAYLOAD_BLANK;

    struct span whole =
        memory_span(memory_of(buffer), memory_of(buffer)->data + buffer->origin, span);
    cut_pieces(buffer, whole.start, command->descending);
    if (buffer->named && buffer->is_source)
        buffer_begin_send(buffer->named, command->memory, payload);
    else if (is_atomic && buffer->is_source)
        fill_with_operands(buffer, role == BUFFER_COMPARE ? &command->atomic.compare
                                                          : &command->atomic.operand);
    else
        fill(buffer, buffer->payload);
    find_descriptors(buffer, command, whole, trouble);
    page_add(&rank->page->bytes_outstanding, buffer->transfer.size);
    return buffer;
}

const struct transfer *operation_buffer_transfer(const struct operation_buffer *buffer)
{
    return &buffer->transfer;
}

struct bytes operation_buffer_gather(const struct operation_buffer *buffer)
{
    struct bytes all = {allocate(buffer->transfer.size + 1, 1), 0};
    for (size_t i = 0; i < buffer->transfer.piece_count; i++) {
        const struct iovec *piece = &buffer->transfer.pieces[i];
        memcpy(all.data + all.size, fetch(buffer, piece), piece->iov_len);
        all.size += piece->iov_len;
    }
    return all;
}

void operation_buffer_take_part(struct operation_buffer *buffer, size_t at, size_t size,
                                struct contents *contents)
{
    struct iovec part = {(char *)buffer->transfer.pieces->iov_base + at, size};
    contents_describe(contents, fetch(buffer, &part), size);
    memory_fill(memory_of(buffer), start_on_host(buffer, &part), size, PAYLOAD_BLANK,
                buffer->origin + at);
}

void operation_buffer_check_blank(const struct operation_buffer *buffer)
{
    check_unchanged(buffer, "outside the messages that were reported");
}

void operation_buffer_describe(const struct operation_buffer *buffer, struct contents *contents)
{
    for (size_t i = 0; i < buffer->transfer.piece_count; i++)
        contents_describe(contents, fetch(buffer, &buffer->transfer.pieces[i]),
                          buffer->transfer.pieces[i].iov_len);
}

static void destroy(struct operation_buffer *buffer)
{
    page_set_call(buffer->rank->recorder, CALL_free);
    memory_destroy(&buffer->own);
    page_set_call(buffer->rank->recorder, CALL_NONE);
    free(buffer->transfer.pieces);
    free(buffer->transfer.descriptors);
    free(buffer);
}

static void discharge_oldest(struct process *process)
{
    struct operation_buffer *buffer =
        (struct operation_buffer *)list_take_first(&process->quarantine);
    if (!buffer)
        return;
    process->quarantined_bytes -= buffer->transfer.size;
    process->quarantined_count--;
    check_unchanged(buffer, "after the operation had ended");
    check_guards(buffer);
    destroy(buffer);
}

static void quarantine(struct process *process, struct operation_buffer *buffer)
{
    fill(buffer, buffer->is_source ? payload_spent(buffer->payload) : PAYLOAD_BLANK);
    list_append(&process->quarantine, &buffer->link);
    process->quarantined_bytes += buffer->transfer.size;
    process->quarantined_count++;
    while (process->quarantined_count > QUARANTINE_MOST ||
           (process->quarantined_count > QUARANTINE_FEWEST &&
            process->quarantined_bytes > QUARANTINE_BYTES))
        discharge_oldest(process);
}

void operation_buffer_release(struct rank *rank, struct operation_buffer *buffer)
{
    if (!buffer)
        return;
    page_add(&rank->page->bytes_outstanding, -buffer->transfer.size);
    struct trouble trouble = {0};
    if (!registration_close(&buffer->registration, &trouble))
        report_violation(rank, FAILURE_WRONG_RESULT, buffer->transfer.line, "%s", trouble.text);
    if (buffer->named) {
        if (buffer->is_source)
            buffer_end_send(
                buffer->named,
                (struct memory_range){.at = buffer->origin, .size = buffer->transfer.size},
                buffer->payload);
        destroy(buffer);
        return;
    }
    check_guards(buffer);
    if (buffer->is_source)
        check_unchanged(buffer, "while libfabric had it");
    quarantine(rank->process, buffer);
}

void operation_buffers_flush(struct rank *rank)
{
    while (rank->process->quarantine.first)
        discharge_oldest(rank->process);
}
