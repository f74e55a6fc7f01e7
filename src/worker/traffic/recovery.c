/* A stream that recovers, the way an application would on an endpoint that it cannot trust.
 * The receiver acknowledges how many messages it has in order. After silence or an error the
 * sender cancels, replaces its endpoint if that does not give its buffers back, and goes back to
 * the first message not acknowledged.
 *
 * Numbers travel in the tag, so that messages may be empty: a message has its own and how far that
 * is ahead of the acknowledged ones, which is how a restarted receiver finds its place. */
#include "lane.h"

#include "../completion/method.h"
#include "../lifecycle.h"
#include "fabdiag/util/clock.h"

enum {
    SEQUENCE_BITS = 21,
    SEQUENCE_MASK = (1 << SEQUENCE_BITS) - 1,
    HORIZON = 2 * MAX_STREAM_WINDOW,
};

#define NUMBER_MASK ((UINT64_C(1) << LANE_NUMBER_BITS) - 1)

struct recovery {
    struct ring *ring; /* the newest; a receiver adds one for each incarnation of its peer */
    uint64_t acknowledged;
    uint64_t duplicates;
    /* The receiver's. */
    uint32_t peer_incarnation;
    bool has_place;
    bool owes_acknowledgement;
    bool held[HORIZON];
    /* The sender's. */
    uint64_t next;
    uint64_t first_unsent;
    uint64_t dropped;
    uint64_t resent;
    uint64_t reopens;
    int timeouts_in_a_row;
    bool is_draining;
    bool has_error;
    int64_t start_ns;
    int64_t quiet_since_ns;
    int64_t outage_start_ns;
    int64_t recovery_ns;
};

/* Enough that no acknowledgement is unexpected, even of a window and its duplicates. */
static size_t acknowledgement_receives(const struct lane *lane)
{
    return SMALLER(2 * lane->command->window, 64);
}

/* The lane's operations: first those for acknowledgements, then one for each slot of each ring. */
static struct operation *slot_operation(const struct lane *lane, size_t ring, size_t slot)
{
    return lane->operations
        .items[acknowledgement_receives(lane) + ring * lane->command->window + slot];
}

static bool add_ring(struct lane *lane, struct recovery *self)
{
    self->ring =
        lane_ring(lane, lane->command->memory, lane->command->size, lane->command->window, false);
    for (size_t slot = 0; self->ring && slot < lane->command->window; slot++)
        lane_operation(lane);
    return self->ring != NULL;
}

static bool start(struct lane *lane)
{
    struct recovery *self = lane->state = NEW(struct recovery);
    self->has_place = !lane->command->resumes;
    self->peer_incarnation = lane->rank->peers.items[lane->command->peer].incarnation;
    self->start_ns = self->quiet_since_ns = clock_now_ns();
    for (size_t i = 0; i < acknowledgement_receives(lane); i++)
        lane_operation(lane)->is_acknowledgement = true;
    return add_ring(lane, self);
}

/* Errors are what this stream is there to survive, so they do not fail the lane. */
static bool collect(struct lane *lane, struct operation *operation)
{
    bool ok = lane_collect(lane, operation);
    lane->trouble = (struct trouble){0};
    return ok;
}

static bool post_receive(struct lane *lane, struct operation *operation, int channel, size_t slot)
{
    const struct recovery *self = lane->state;
    lane_prepare(lane, operation, OPERATION_RECV, channel, self->ring, slot,
                 channel == LANE_CHANNEL_DATA ? lane->command->size : 0);
    operation->transfer.ignore = NUMBER_MASK;
    return lane_post(lane, operation) && !operation_has_ended(operation);
}

static void take_message(struct lane *lane, struct recovery *self, const struct ring *ring,
                         size_t slot, uint64_t tag)
{
    uint64_t sequence = tag & SEQUENCE_MASK;
    if (lane->command->verify && !lane_verify(lane, ring, slot, lane->command->size, sequence, 0))
        return;
    if (!self->has_place)
        self->acknowledged = (sequence - ((tag & NUMBER_MASK) >> SEQUENCE_BITS)) & SEQUENCE_MASK;
    self->has_place = self->owes_acknowledgement = true;
    if (((sequence - self->acknowledged) & SEQUENCE_MASK) >= HORIZON ||
        self->held[sequence % HORIZON]) {
        self->duplicates++;
        page_count(lane->recorder, COUNTER_DUPLICATES, lane->command->peer, 1);
        return;
    }
    self->held[sequence % HORIZON] = true;
    for (; self->held[self->acknowledged % HORIZON]; self->acknowledged++)
        self->held[self->acknowledged % HORIZON] = false;
}

static void acknowledge(struct lane *lane, struct recovery *self)
{
    struct operation *operation = lane->operations.items[0];
    if (operation_has_ended(operation))
        collect(lane, operation);
    if (!self->owes_acknowledgement || operation->state != OPERATION_IDLE)
        return;
    lane_prepare(lane, operation, OPERATION_SEND, LANE_CHANNEL_CONTROL, self->ring, 0, 0);
    operation->transfer.tag |= self->acknowledged & SEQUENCE_MASK;
    operation->transfer.form.inject = true;
    self->owes_acknowledgement = !lane_post(lane, operation);
}

static bool advance_sink(struct lane *lane, struct recovery *self)
{
    /* A receive that matched a send of the peer's old endpoint may never end. */
    uint32_t incarnation = lane->rank->peers.items[lane->command->peer].incarnation;
    if (incarnation != self->peer_incarnation &&
        !(add_ring(lane, self) && lane_register(lane, self->ring)))
        return false;
    self->peer_incarnation = incarnation;
    bool moved = false;
    for (size_t ring = 0; ring < lane->rings.count; ring++) {
        for (size_t slot = 0; slot < lane->command->window && !lane_has_failed(lane); slot++) {
            struct operation *operation = slot_operation(lane, ring, slot);
            if (operation_has_ended(operation) && collect(lane, operation)) {
                take_message(lane, self, lane->rings.items[ring], slot, operation->outcome.tag);
                moved = true;
            }
            if (operation->state == OPERATION_IDLE && lane->rings.items[ring] == self->ring)
                moved |= post_receive(lane, operation, LANE_CHANNEL_DATA, slot);
        }
    }
    acknowledge(lane, self);
    return moved;
}

static void take_acknowledgement(struct recovery *self, uint64_t tag)
{
    uint64_t gained = (tag - self->acknowledged) & SEQUENCE_MASK;
    if (gained == 0 || gained > self->first_unsent - self->acknowledged)
        return;
    self->acknowledged += gained;
    self->next = LARGER(self->next, self->acknowledged);
    self->quiet_since_ns = clock_now_ns();
    if (self->timeouts_in_a_row)
        self->recovery_ns += self->quiet_since_ns - self->outage_start_ns;
    self->timeouts_in_a_row = 0;
}

static bool read_acknowledgements(struct lane *lane, struct recovery *self)
{
    uint64_t before = self->acknowledged;
    for (size_t i = 0; i < acknowledgement_receives(lane); i++) {
        struct operation *operation = lane->operations.items[i];
        if (operation_has_ended(operation) && collect(lane, operation))
            take_acknowledgement(self, operation->outcome.tag);
        if (operation->state == OPERATION_IDLE)
            post_receive(lane, operation, LANE_CHANNEL_CONTROL, 0);
    }
    return self->acknowledged != before;
}

/* Returns how many sends libfabric still has. */
static size_t collect_sends(struct lane *lane, struct recovery *self)
{
    size_t outstanding = 0;
    for (size_t slot = 0; slot < lane->command->window; slot++) {
        struct operation *operation = slot_operation(lane, 0, slot);
        if (operation_has_ended(operation)) {
            self->has_error |= !collect(lane, operation) && !self->is_draining;
            if (lane->command->verify)
                ring_fill(self->ring, slot, lane->command->size, PAYLOAD_SPENT_TRAFFIC, 0);
        }
        outstanding += operation->state != OPERATION_IDLE;
    }
    return outstanding;
}

static uint64_t message_limit(const struct lane *lane, const struct recovery *self)
{
    if (!lane->command->duration_ns)
        return lane->command->count;
    return lane_is_time_up(lane, self->start_ns) ? self->first_unsent : UINT64_MAX;
}

static bool send_next(struct lane *lane, struct recovery *self)
{
    const struct traffic_command *command = lane->command;
    size_t slot = self->next % command->window;
    struct operation *operation = slot_operation(lane, 0, slot);
    if (operation->state != OPERATION_IDLE || self->next >= self->acknowledged + command->window ||
        self->next >= message_limit(lane, self))
        return false;
    if (command->verify)
        ring_fill(self->ring, slot, command->size, lane_payload(lane, self->next), 0);
    lane_prepare(lane, operation, OPERATION_SEND, LANE_CHANNEL_DATA, self->ring, slot,
                 command->size);
    operation->transfer.tag |=
        (self->next - self->acknowledged) << SEQUENCE_BITS | (self->next & SEQUENCE_MASK);
    if (!lane_post(lane, operation))
        return false;
    if (self->next++ < self->first_unsent) {
        self->resent++;
        page_count(lane->recorder, COUNTER_RESENT, command->peer, 1);
    }
    self->first_unsent = LARGER(self->first_unsent, self->next);
    return true;
}

static void time_out(struct lane *lane, struct recovery *self, size_t outstanding)
{
    /* A whole period has neither given the buffers back nor let anything be posted. */
    bool is_stuck = self->is_draining ? outstanding > 0
                                      : self->timeouts_in_a_row && self->next == self->acknowledged;
    if (self->timeouts_in_a_row++ == 0)
        self->outage_start_ns = self->quiet_since_ns;
    self->dropped += self->next - self->acknowledged;
    page_count(lane->recorder, COUNTER_DROPPED, lane->command->peer,
               self->next - self->acknowledged);
    self->next = self->acknowledged;
    self->is_draining = true;
    self->has_error = false;
    if (is_stuck) {
        self->reopens++;
        lifecycle_replace_endpoint(lane->rank, &lane->trouble);
    }
    for (size_t slot = 0; !is_stuck && slot < lane->command->window; slot++)
        if (slot_operation(lane, 0, slot)->state == OPERATION_POSTED)
            operation_cancel(lane->rank, lane->recorder, slot_operation(lane, 0, slot));
    self->quiet_since_ns = clock_now_ns();
}

static bool advance_source(struct lane *lane, struct recovery *self, bool *finished)
{
    bool moved = read_acknowledgements(lane, self);
    size_t outstanding = collect_sends(lane, self);
    *finished = self->acknowledged == message_limit(lane, self);
    self->is_draining &= outstanding > 0;
    /* Only the first error of an outage cuts the wait short, or a dead peer would cause a spin. */
    if (!*finished && ((self->has_error && !self->timeouts_in_a_row) ||
                       clock_now_ns() - self->quiet_since_ns > lane->command->recover_ns)) {
        time_out(lane, self, outstanding);
        return true;
    }
    while (!self->is_draining && !self->has_error && send_next(lane, self))
        moved = true;
    return moved;
}

static enum lane_progress advance(struct lane *lane)
{
    struct recovery *self = lane->state;
    if (!lane_register(lane, self->ring))
        return LANE_IDLE;
    bool finished = false;
    bool moved = completion_poll(lane->rank, lane->recorder);
    moved |=
        lane->command->is_source ? advance_source(lane, self, &finished) : advance_sink(lane, self);
    if (finished)
        return LANE_FINISHED;
    return moved ? LANE_BUSY : LANE_IDLE;
}

static void add_results(const struct lane *lane, json_t *results)
{
    const struct recovery *self = lane->state;
    if (!lane->command->is_source) {
        json_set_integer(results, "duplicates", (int64_t)self->duplicates);
        return;
    }
    json_set_integer(results, "messages", (int64_t)self->acknowledged);
    json_set_real(results, "seconds", (double)(clock_now_ns() - self->start_ns) / SECOND);
    json_set_integer(results, "dropped", (int64_t)self->dropped);
    json_set_integer(results, "resent", (int64_t)self->resent);
    json_set_integer(results, "reopens", (int64_t)self->reopens);
    json_set_real(results, "recovery_ms", (double)self->recovery_ns / MILLISECOND);
}

const struct lane_kind recovering_stream_kind = {start, advance, add_results,
                                                 .survives_closing = true};
