/* A stream: messages cut into pieces, which pass through a ring of slots on each side.
 * The receiver grants how many pieces it will take. That bounds what the provider has to buffer,
 * and lets it end a timed stream with no receive left over. With RMA, one side moves the pieces
 * and the other only fills or checks its slots. */
#include "flow_control.h"

#include "../completion/method.h"
#include "fabdiag/util/clock.h"

enum {
    PASSES_PER_TURN = 64,
    WINDOWS_GRANTED = 8,
    FEWEST_GRANTED = 64,
};

struct stream {
    struct ring *slots; /* what libfabric sees */
    struct ring *own;   /* where the bytes are filled or checked: the same, without `bounce` */
    struct flow_control flow_control;
    struct statement statement;
    uint64_t window;
    uint64_t piece_size;
    uint64_t pieces_per_message;
    uint64_t lead; /* how far grants run ahead */
    uint64_t posted;
    uint64_t done;
    bool is_resolved;
    struct fi_rma_iov remote;
    int64_t start_ns;
    int64_t end_ns;
    struct operation *operations[];
};

static bool moves_pieces(const struct traffic_command *command)
{
    return command->via == VIA_SEND || command->is_source == (command->via == VIA_WRITE);
}

static uint64_t origin_of(const struct stream *self, uint64_t piece)
{
    return piece % self->pieces_per_message * self->piece_size;
}

static size_t size_of(const struct lane *lane, const struct stream *self, uint64_t piece)
{
    return SMALLER(self->piece_size, lane->command->size - origin_of(self, piece));
}

/* Called as soon as a slot is free, so the next piece is also what overwrites the last. */
static void fill_piece(struct lane *lane, struct stream *self, uint64_t piece)
{
    size_t slot = piece % self->window;
    if (lane->command->verify)
        ring_fill(self->own, slot, size_of(lane, self, piece),
                  lane_payload(lane, piece / self->pieces_per_message), origin_of(self, piece));
    if (self->own != self->slots)
        memory_read(&self->own->memory, ring_slot(self->own, slot), size_of(lane, self, piece),
                    ring_slot(self->slots, slot));
}

static bool check_piece(struct lane *lane, struct stream *self, uint64_t piece)
{
    size_t slot = piece % self->window;
    size_t size = size_of(lane, self, piece);
    if (self->own != self->slots)
        memory_write(&self->own->memory, ring_slot(self->own, slot), size,
                     ring_slot(self->slots, slot));
    return !lane->command->verify ||
           lane_verify(lane, self->slots, slot, size, piece / self->pieces_per_message,
                       origin_of(self, piece));
}

static bool start(struct lane *lane)
{
    const struct traffic_command *command = lane->command;
    uint64_t window = command->bounce ? SMALLER(command->bounce, command->window) : command->window;
    struct stream *self = lane->state =
        allocate(1, sizeof *self + window * sizeof *self->operations);
    self->window = window;
    self->piece_size = command->chunk ? SMALLER(command->chunk, command->size) : command->size;
    self->pieces_per_message = command->size ? (command->size - 1) / self->piece_size + 1 : 1;
    self->lead = LARGER(WINDOWS_GRANTED * window, FEWEST_GRANTED);
    /* Bounce buffers stage device memory through the host's. */
    bool stages = command->bounce && command->memory == MEMORY_DEVICE;
    self->slots = lane_ring(lane, stages ? MEMORY_MMAP : command->memory, self->piece_size, window,
                            command->bounce || !moves_pieces(command));
    self->own = command->bounce ? lane_ring(lane, command->memory, self->piece_size, window, false)
                                : self->slots;
    if (!self->slots || !self->own || !lane_register(lane, self->slots) ||
        !flow_control_start(lane, &self->flow_control))
        return false;
    self->statement.region = self->slots->registration.remote;
    for (uint64_t piece = 0; piece < window; piece++) {
        self->operations[piece] = lane_operation(lane);
        if (command->is_source)
            fill_piece(lane, self, piece);
    }
    return true;
}

static bool post_piece(struct lane *lane, struct stream *self)
{
    static const enum operation_kind kinds[] = {
        [VIA_SEND] = OPERATION_SEND, [VIA_READ] = OPERATION_READ, [VIA_WRITE] = OPERATION_WRITE};
    const struct traffic_command *command = lane->command;
    size_t slot = self->posted % self->window;
    size_t size = size_of(lane, self, self->posted);
    struct operation *operation = self->operations[slot];
    bool receives = command->via == VIA_SEND && !command->is_source;
    /* A slot's operation is the same every time, unless pieces differ in size. */
    if (self->posted >= self->window && operation->transfer.size == size)
        return lane_post(lane, operation);
    lane_prepare(lane, operation, receives ? OPERATION_RECV : kinds[command->via],
                 LANE_CHANNEL_DATA, self->slots, slot, size);
    if (command->via != VIA_SEND) {
        if (!self->is_resolved &&
            !registration_resolve(lane->rank, lane->recorder, &self->flow_control.heard.region,
                                  &self->remote.addr, &self->remote.key, &lane->trouble))
            return false;
        self->is_resolved = true;
        operation->transfer.remote = (struct fi_rma_iov){
            self->remote.addr + slot * self->slots->stride, size, self->remote.key};
    }
    return lane_post(lane, operation);
}

static bool finish_piece(struct lane *lane, struct stream *self)
{
    if (lane->command->is_source)
        fill_piece(lane, self, self->done + self->window);
    else if (!check_piece(lane, self, self->done))
        return false;
    self->done++;
    return true;
}

/* Posts up to `allowed` pieces, and finishes in order those that have ended. */
static bool move_pieces(struct lane *lane, struct stream *self, uint64_t allowed)
{
    uint64_t before = self->posted + self->done;
    while (self->done < self->posted) {
        struct operation *oldest = self->operations[self->done % self->window];
        if (!operation_has_ended(oldest) || !lane_collect(lane, oldest) ||
            !finish_piece(lane, self))
            break;
        /* Back to the provider at once, so that it has work while the next slot is seen to. */
        if (self->posted < allowed && post_piece(lane, self))
            self->posted++;
    }
    while (self->posted < SMALLER(allowed, self->done + self->window) && !lane_has_failed(lane) &&
           post_piece(lane, self))
        self->posted++;
    return self->posted + self->done != before;
}

/* For the side that RMA reaches: the peer has said how far it has got. */
static bool follow_peer(struct lane *lane, struct stream *self)
{
    uint64_t before = self->done;
    while (self->done < self->flow_control.heard.done && finish_piece(lane, self))
        continue;
    return self->done != before;
}

static bool advance_source(struct lane *lane, struct stream *self, bool *finished)
{
    enum stream_transport via = lane->command->via;
    const struct statement *heard = &self->flow_control.heard;
    bool moved = flow_control_listen(lane, &self->flow_control);
    if (!self->flow_control.has_heard)
        return moved;
    if (!self->start_ns)
        self->start_ns = clock_now_ns();
    uint64_t allowed =
        via == VIA_SEND ? heard->limit : SMALLER(heard->limit, heard->done + self->window);
    moved |= via == VIA_READ ? follow_peer(lane, self) : move_pieces(lane, self, allowed);
    if (via != VIA_SEND) {
        self->statement.done = via == VIA_READ ? allowed : self->done;
        self->statement.is_last = heard->limit_is_final && self->statement.done == heard->limit;
        moved |= flow_control_say(lane, &self->flow_control, &self->statement);
    }
    *finished = heard->is_last && self->done == heard->limit &&
                (via == VIA_SEND || flow_control_has_said_all(lane, &self->flow_control));
    return moved;
}

static void grant(const struct lane *lane, struct stream *self)
{
    const struct traffic_command *command = lane->command;
    struct statement *statement = &self->statement;
    /* A sender needs a new grant only now and then; RMA needs to know of every free slot. */
    bool is_due = !self->flow_control.has_spoken || command->via != VIA_SEND ||
                  self->done - statement->done >= self->lead / 4 || self->done == statement->limit;
    if (!is_due)
        return;
    statement->done = self->done;
    if (!statement->limit_is_final) {
        uint64_t messages = (self->done + self->lead) / self->pieces_per_message + 1;
        uint64_t share = (command->count + command->threads - 1 - lane->index) / command->threads;
        statement->limit_is_final =
            command->duration_ns ? lane_is_time_up(lane, self->start_ns) : messages >= share;
        statement->limit =
            (command->duration_ns ? messages : SMALLER(messages, share)) * self->pieces_per_message;
    }
    statement->is_last = statement->limit_is_final && self->done == statement->limit;
}

static bool advance_sink(struct lane *lane, struct stream *self, bool *finished)
{
    enum stream_transport via = lane->command->via;
    const struct statement *heard = &self->flow_control.heard;
    /* A duration runs from the first piece, however late the source starts. */
    if (!self->done)
        self->start_ns = clock_now_ns();
    grant(lane, self);
    bool moved = via != VIA_SEND && flow_control_listen(lane, &self->flow_control);
    moved |= via == VIA_WRITE
                 ? follow_peer(lane, self)
                 : move_pieces(lane, self, via == VIA_READ ? heard->done : self->statement.limit);
    moved |= flow_control_say(lane, &self->flow_control, &self->statement);
    *finished =
        (via == VIA_SEND || heard->is_last) && flow_control_has_said_all(lane, &self->flow_control);
    return moved;
}

static enum lane_progress advance(struct lane *lane)
{
    struct stream *self = lane->state;
    bool busy = false;
    for (int pass = 0; pass < PASSES_PER_TURN && !lane_has_failed(lane); pass++) {
        bool finished = false;
        busy |= completion_poll(lane->rank, lane->recorder);
        busy |= (lane->command->is_source ? advance_source : advance_sink)(lane, self, &finished);
        if (finished) {
            self->end_ns = clock_now_ns();
            return LANE_FINISHED;
        }
        if (!busy)
            break;
    }
    return busy ? LANE_BUSY : LANE_IDLE;
}

static void add_results(const struct lane *lane, json_t *results)
{
    const struct stream *self = lane->state;
    if (!lane->command->is_source || !self->end_ns)
        return;
    double seconds = (double)(self->end_ns - self->start_ns) / SECOND;
    json_set_integer(results, "messages",
                     json_get_integer(results, "messages") +
                         (int64_t)(self->done / self->pieces_per_message));
    json_set_real(results, "seconds", LARGER(seconds, json_get_real(results, "seconds")));
}

const struct lane_kind stream_kind = {start, advance, add_results, .survives_closing = false};
