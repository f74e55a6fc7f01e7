#include "holding.h"

enum {
    COMPACT_BYTES = 64 * 1024,
    QUARANTINE_BYTES = 64 * 1024 * 1024,
    QUARANTINE_MOST = 1024,
    QUARANTINE_FEWEST = 4,
};

struct holding {
    struct list_link link;
    struct rank *rank;
    struct transfer transfer; /* as it was posted, with the arrays owned here */
    bool is_source;
    uint32_t payload; /* what it should hold while nothing may write to it */
    struct buffer *named;
    uint64_t origin;
    struct memory own;
    struct registration registration;
};

static struct phrase owner_text(const struct holding *holding)
{
    const struct transfer *transfer = &holding->transfer;
    return phrase("the %s", operation_text(transfer->kind, transfer->size, transfer->peer,
                                           transfer->tagged, transfer->tag)
                                .text);
}

static const struct memory *memory_of(const struct holding *holding)
{
    return holding->named ? &holding->named->memory : &holding->own;
}

static char *start_on_host(const struct holding *holding, const struct iovec *piece)
{
    return memory_on_host(memory_of(holding), piece->iov_base);
}

static const char *fetch(const struct holding *holding, const struct iovec *piece)
{
    memory_fetch(memory_of(holding), start_on_host(holding, piece), piece->iov_len);
    return start_on_host(holding, piece);
}

static void fill(struct holding *holding, uint32_t payload)
{
    uint64_t origin = holding->origin;
    holding->payload = payload;
    for (size_t i = 0; i < holding->transfer.piece_count; i++) {
        const struct iovec *piece = &holding->transfer.pieces[i];
        memory_fill(memory_of(holding), start_on_host(holding, piece), piece->iov_len, payload,
                    origin);
        origin += piece->iov_len;
    }
}

static void check_unchanged(const struct holding *holding, const char *when)
{
    uint64_t done = 0;
    for (size_t i = 0; i < holding->transfer.piece_count; i++) {
        const struct iovec *piece = &holding->transfer.pieces[i];
        size_t same = payload_match(fetch(holding, piece), piece->iov_len, holding->payload,
                                    holding->origin + done);
        if (same < piece->iov_len) {
            report_violation(holding->rank, FAILURE_CORRUPT, holding->transfer.line,
                             "the buffer of %s was changed %s, at byte %llu",
                             owner_text(holding).text, when, (unsigned long long)done + same);
            return;
        }
        done += piece->iov_len;
    }
}

static void check_guards(const struct holding *holding)
{
    for (size_t i = 0; i < holding->transfer.piece_count; i++) {
        const struct iovec *piece = &holding->transfer.pieces[i];
        if (!guards_intact(piece->iov_base, piece->iov_len))
            guards_check(holding->rank, piece->iov_base, piece->iov_len, holding->transfer.line,
                         owner_text(holding).text);
    }
}

/* Pieces of an own buffer have a guard between them, so that treating them as one shows. */
static void cut_pieces(struct holding *holding, char *start, bool descending)
{
    struct transfer *transfer = &holding->transfer;
    size_t count = transfer->piece_count;
    for (size_t place = 0; place < count; place++) {
        size_t index = descending ? count - 1 - place : place;
        size_t size = transfer->size / count + (index == count - 1 ? transfer->size % count : 0);
        transfer->pieces[index] = (struct iovec){start, size};
        if (!holding->named)
            guards_arm(start, size);
        start += size + (holding->named ? 0 : GUARD_BYTES);
    }
}

static void find_descriptors(struct holding *holding, const struct post_command *command,
                             struct span span, struct trouble *trouble)
{
    static const uint32_t rights[OPERATION_KIND_COUNT] = {[OPERATION_SEND] = ACCESS_SEND,
                                                          [OPERATION_RECV] = ACCESS_RECV,
                                                          [OPERATION_READ] = ACCESS_READ,
                                                          [OPERATION_WRITE] = ACCESS_WRITE};
    struct rank *rank = holding->rank;
    if (command->withhold_registration || span.size == 0)
        return;
    const struct registration *registration =
        buffer_find_registration(rank, span.start, span.size, rights[command->kind]);
    if (!registration && (span.gpu || rank_demands(rank, FI_MR_LOCAL)) && !command->inject &&
        registration_open(rank, rank->recorder, span, rights[command->kind], &holding->registration,
                          trouble))
        registration = &holding->registration;
    for (size_t i = 0; registration && i < holding->transfer.piece_count; i++)
        holding->transfer.descriptors[i] = registration->descriptor;
}

struct holding *holding_create(struct rank *rank, struct operation *operation,
                               const struct post_command *command, uint32_t payload,
                               struct trouble *trouble)
{
    struct holding *holding = NEW(struct holding);
    size_t count = LARGER(command->pieces, 1);
    size_t span = command->memory.size;
    if (command->memory.buffer != NONE) {
        holding->named = buffer_find(rank, command->memory.buffer);
        holding->origin = command->memory.at;
    } else {
        span += (count - 1) * GUARD_BYTES;
        bool compact = span < COMPACT_BYTES;
        struct memory_request request = {compact ? MEMORY_HEAP : MEMORY_MMAP, span,
                                         .compact = compact};
        if (!memory_create(&holding->own, request, trouble)) {
            free(holding);
            return NULL;
        }
    }
    operation->transfer.piece_count = count;
    operation->transfer.pieces = allocate(count, sizeof(struct iovec));
    operation->transfer.descriptors = allocate(count, sizeof(void *));
    holding->rank = rank;
    holding->transfer = operation->transfer;
    holding->is_source = command->kind == OPERATION_SEND || command->kind == OPERATION_WRITE;
    holding->payload = holding->is_source ? payload : PAYLOAD_BLANK;

    struct span whole =
        memory_span(memory_of(holding), memory_of(holding)->data + holding->origin, span);
    cut_pieces(holding, whole.start, command->descending);
    if (holding->named && holding->is_source)
        buffer_lend(holding->named, command->memory, payload);
    else
        fill(holding, holding->payload);
    find_descriptors(holding, command, whole, trouble);
    page_add(&rank->page->bytes_outstanding, holding->transfer.size);
    return holding;
}

void holding_take_part(struct holding *holding, size_t at, size_t size, struct contents *contents)
{
    struct iovec part = {(char *)holding->transfer.pieces->iov_base + at, size};
    contents_describe(contents, fetch(holding, &part), size);
    memory_fill(memory_of(holding), start_on_host(holding, &part), size, PAYLOAD_BLANK,
                holding->origin + at);
}

void holding_check_blank(const struct holding *holding)
{
    check_unchanged(holding, "outside the messages that were reported");
}

void holding_describe(const struct holding *holding, struct contents *contents)
{
    for (size_t i = 0; i < holding->transfer.piece_count; i++)
        contents_describe(contents, fetch(holding, &holding->transfer.pieces[i]),
                          holding->transfer.pieces[i].iov_len);
}

static void destroy(struct holding *holding)
{
    page_set_call(holding->rank->recorder, CALL_free);
    memory_destroy(&holding->own);
    page_set_call(holding->rank->recorder, CALL_NONE);
    free(holding->transfer.pieces);
    free(holding->transfer.descriptors);
    free(holding);
}

static void discharge_oldest(struct process *process)
{
    struct holding *holding = (struct holding *)list_take_first(&process->quarantine);
    if (!holding)
        return;
    process->quarantined_bytes -= holding->transfer.size;
    process->quarantined_count--;
    check_unchanged(holding, "after the operation had ended");
    check_guards(holding);
    destroy(holding);
}

static void quarantine(struct process *process, struct holding *holding)
{
    fill(holding, holding->is_source ? payload_spent(holding->payload) : PAYLOAD_BLANK);
    list_append(&process->quarantine, &holding->link);
    process->quarantined_bytes += holding->transfer.size;
    process->quarantined_count++;
    while (process->quarantined_count > QUARANTINE_MOST ||
           (process->quarantined_count > QUARANTINE_FEWEST &&
            process->quarantined_bytes > QUARANTINE_BYTES))
        discharge_oldest(process);
}

void holding_release(struct rank *rank, struct holding *holding)
{
    if (!holding)
        return;
    page_add(&rank->page->bytes_outstanding, -holding->transfer.size);
    struct trouble trouble = {0};
    if (!registration_close(&holding->registration, &trouble))
        report_violation(rank, FAILURE_WRONG_RESULT, holding->transfer.line, "%s", trouble.text);
    if (holding->named) {
        if (holding->is_source)
            buffer_end_loan(
                holding->named,
                (struct memory_range){.at = holding->origin, .size = holding->transfer.size},
                holding->payload);
        destroy(holding);
        return;
    }
    check_guards(holding);
    if (holding->is_source)
        check_unchanged(holding, "while libfabric had it");
    quarantine(rank->process, holding);
}

void holdings_flush(struct rank *rank)
{
    while (rank->process->quarantine.first)
        discharge_oldest(rank->process);
}
