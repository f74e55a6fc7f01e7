#include "lane.h"

#include "fabdiag/model/tags.h"

#include "../endpoint/discovery.h"
#include "fabdiag/util/clock.h"

#include <inttypes.h>

enum {
    LANE_INDEX_BITS = 4,
    TRAFFIC_NUMBER_BITS = 6,
    LANE_TAG_BITS = LANE_NUMBER_BITS + 1 + LANE_INDEX_BITS + TRAFFIC_NUMBER_BITS + 1,
    MESSAGE_BITS = 21, /* of a payload's serial; the rest tells lanes apart */
    SLOT_ALIGNMENT = 64,
};
_Static_assert(MAX_STREAM_THREADS <= 1 << LANE_INDEX_BITS, "every lane needs its own tags");

/* Narrow tags lose the bits of the lane's own number, which only a recovering stream and a
 * pattern need. */
static int number_bits(const struct lane *lane)
{
    int usable = __builtin_popcountll(lane->tag_mask);
    return usable >= LANE_TAG_BITS ? LANE_NUMBER_BITS : 0;
}

bool lane_init(struct lane *lane)
{
    uint64_t mask = lane->tag_mask = discovery_tag_mask(lane->rank->domain->info);
    if (lane->command->recover_ns || lane->command->route
            ? !number_bits(lane)
            : __builtin_popcountll(mask) < LANE_TAG_BITS - LANE_NUMBER_BITS)
        return trouble_unsupported(&lane->trouble, "the provider's tags have too few bits");
    uint64_t name =
        lane->command->number % (1 << TRAFFIC_NUMBER_BITS) << LANE_INDEX_BITS | lane->index;
    lane->first_tag = (mask ^ mask >> 1) | name << (number_bits(lane) + 1) | lane->command->route;
    return true;
}

bool lane_is_time_up(const struct lane *lane, int64_t start_ns)
{
    return lane->is_told_to_end || clock_now_ns() - start_ns >= lane->command->duration_ns;
}

bool lane_is_in_use(const struct lane *lane)
{
    ARRAY_EACH(operation, lane->operations)
        if ((*operation)->state == OPERATION_POSTED)
            return true;
    return false;
}

void lane_destroy(struct lane *lane)
{
    ARRAY_EACH(operation, lane->operations)
        operation_return(lane->rank, *operation);
    ARRAY_EACH(entry, lane->rings) {
        struct ring *ring = *entry;
        struct trouble trouble = {0};
        if (!registration_close(&ring->registration, &trouble))
            report_violation(lane->rank, FAILURE_WRONG_RESULT, lane->line, "%s", trouble.text);
        page_add(&lane->rank->page->bytes_outstanding, -ring->memory.request.size);
        page_set_call(lane->rank->recorder, CALL_free);
        memory_destroy(&ring->memory);
        page_set_call(lane->rank->recorder, CALL_NONE);
        free(ring);
    }
    free(lane->operations.items);
    free(lane->rings.items);
    free(lane->state);
}

struct operation *lane_operation(struct lane *lane)
{
    struct operation *operation = operation_take(lane->rank);
    ARRAY_PUSH(lane->operations, operation);
    return operation;
}

bool lane_register(struct lane *lane, struct ring *ring)
{
    bool needed = ring->always_registered || memory_is_on_device(&ring->memory) ||
                  rank_demands(lane->rank, FI_MR_LOCAL);
    uint32_t access = lane->command->via == VIA_SEND ? ACCESS_SEND | ACCESS_RECV : ACCESS_ALL;
    return !needed || ring->registration.region ||
           registration_open(
               lane->rank, lane->recorder,
               memory_span(&ring->memory, ring->memory.data, ring->memory.request.size), access,
               &ring->registration, &lane->trouble);
}

struct ring *lane_ring(struct lane *lane, enum memory_kind kind, size_t slot_size,
                       size_t slot_count, bool always_registered)
{
    size_t stride =
        (slot_size + 2 * GUARD_BYTES + SLOT_ALIGNMENT - 1) / SLOT_ALIGNMENT * SLOT_ALIGNMENT;
    if (!memory_fits((double)stride * (double)slot_count, &lane->trouble))
        return NULL;
    struct ring *ring = NEW(struct ring);
    *ring = (struct ring){.slot_size = slot_size,
                          .slot_count = slot_count,
                          .stride = stride,
                          .always_registered = always_registered};
    struct memory_request request = {kind, stride * slot_count, .gpu = lane->rank->process->gpu};
    if (!memory_create(&ring->memory, request, &lane->trouble)) {
        free(ring);
        return NULL;
    }
    ARRAY_PUSH(lane->rings, ring);
    page_add(&lane->rank->page->bytes_outstanding, request.size);
    for (size_t slot = 0; slot < slot_count; slot++) {
        payload_fill(ring_slot(ring, slot), slot_size, PAYLOAD_BLANK, 0);
        guards_arm(ring_slot(ring, slot), slot_size);
    }
    memory_publish(&ring->memory, ring->memory.data - GUARD_BYTES, request.size + GUARD_BYTES);
    return ring;
}

void lane_prepare(struct lane *lane, struct operation *operation, enum operation_kind kind,
                  int channel, const struct ring *ring, size_t slot, size_t size)
{
    operation->only_piece =
        (struct iovec){memory_span(&ring->memory, ring_slot(ring, slot), size).start, size};
    operation->only_descriptor = ring->registration.descriptor;
    /* The tag alone tells whose message it is, so no case needs FI_DIRECTED_RECV for traffic. */
    operation->transfer = (struct transfer){
        .form = {kind, .tagged = operation_row(kind)->matching != NOT_MATCHED,
                 .flags = call_level_flag(operation_row(kind)->default_level)},
        .peer = operation_is_receiving(kind) ? ANY_PEER : lane->command->peer,
        .counterpart = lane->command->peer,
        .line = lane->line,
        .tag = lane->first_tag | (channel ? UINT64_C(1) << number_bits(lane) : 0),
        .size = size,
        .piece_count = 1,
        .pieces = &operation->only_piece,
        .descriptors = &operation->only_descriptor,
    };
}

bool lane_post(struct lane *lane, struct operation *operation)
{
    /* An inject is over when its call returns, unless it is refused. */
    if (!operation->transfer.form.inject || operation->was_refused)
        operation_list(lane->recorder, operation);
    return lane_count_post(lane, operation, operation_post(lane->rank, lane->recorder, operation));
}

bool lane_count_post(struct lane *lane, struct operation *operation, ssize_t result)
{
    if (result == -FI_EAGAIN)
        return false;
    operation_count_start(lane->recorder, operation);
    if (result || (operation->transfer.form.inject && !operation->prefix)) {
        operation->outcome = (struct outcome){.status = (int)-result};
        atomic_store_explicit(&operation->state, OPERATION_ENDED, memory_order_relaxed);
        operation_count_end(lane->recorder, operation, (int)-result);
    }
    return true;
}

bool lane_collect(struct lane *lane, struct operation *operation)
{
    const struct transfer *transfer = &operation->transfer;
    const struct outcome *outcome = &operation->outcome;
    atomic_store_explicit(&operation->state, OPERATION_IDLE, memory_order_relaxed);
    if (outcome->status) {
        lane->trouble.status = outcome->status;
        TEXT_SET(
            lane->trouble.text,
            phrase(
                "its %s%s ended with %s", operation->is_acknowledgement ? "flow-control " : "",
                operation_text(transfer->form.kind, transfer->size, transfer->peer, false, 0).text,
                status_text(outcome->status).text)
                .text);
        return false;
    }
    if (!operation_is_receiving(transfer->form.kind))
        return true;
    if (outcome->length == transfer->size &&
        tag_matches(transfer->tag, transfer->ignore, outcome->tag, lane->tag_mask))
        return true;
    lane->has_violation = true;
    report_violation(lane->rank, FAILURE_WRONG_RESULT, lane->line,
                     "the %s completed with length %zu and tag %#" PRIx64,
                     operation_describe(operation).text, outcome->length, outcome->tag);
    return false;
}

uint32_t lane_payload(const struct lane *lane, uint64_t message)
{
    uint32_t salt = (lane->command->number * 7 + lane->index + lane->command->route % 251)
                    << MESSAGE_BITS;
    return PAYLOAD_TRAFFIC | ((salt | message % (1 << MESSAGE_BITS)) & PAYLOAD_SERIAL_MASK);
}

static struct phrase explain(const struct lane *lane, struct run found, uint64_t message,
                             uint64_t offset)
{
    uint32_t expected = lane_payload(lane, message);
    if (found.payload == PAYLOAD_BLANK)
        return phrase("was never written");
    if (found.payload == expected)
        return phrase("is shifted: it is the message's byte %" PRIu64 ", not %" PRIu64,
                      found.origin, offset);
    if (found.payload >> MESSAGE_BITS != expected >> MESSAGE_BITS)
        return payload_class((uint32_t)found.payload) == PAYLOAD_TRAFFIC
                   ? phrase("belongs to another stream")
                   : phrase("starts wrong bytes (%s)", run_bytes_text(found).text);
    uint32_t ahead = (found.payload - expected) % (1 << MESSAGE_BITS);
    if (ahead < 1 << (MESSAGE_BITS - 1))
        return phrase("is from %u messages later: out of order, or read after its send completed",
                      ahead);
    return phrase("is an earlier message's, from %u before: never written, or stale",
                  (1 << MESSAGE_BITS) - ahead);
}

bool lane_verify(struct lane *lane, const struct ring *ring, size_t slot, size_t size,
                 uint64_t message, uint64_t origin)
{
    char *bytes = ring_slot(ring, slot);
    memory_fetch(&ring->memory, bytes - GUARD_BYTES, ring->slot_size + 2 * GUARD_BYTES);
    size_t right = payload_match(bytes, size, lane_payload(lane, message), origin);
    if (right == size) {
        lane->has_violation |=
            !guards_check(lane->rank, bytes, ring->slot_size, lane->line, "a message");
        return !lane->has_violation;
    }
    struct contents contents = {0};
    contents_describe(&contents, bytes + right, SMALLER(size - right, 64));
    lane->has_violation = true;
    report_violation(lane->rank, FAILURE_CORRUPT, lane->line,
                     "in message %" PRIu64 " from rank %d, byte %" PRIu64 " %s", message,
                     lane->command->peer, origin + right,
                     explain(lane, contents.runs[0], message, origin + right).text);
    return false;
}
