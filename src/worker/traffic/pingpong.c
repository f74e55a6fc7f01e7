/* A ping-pong. The source times each round; both sides keep the next receive posted. */
#include "lane.h"

#include "../completion/method.h"
#include "fabdiag/util/clock.h"
#include "fabdiag/util/histogram.h"

enum {
    MOST_WARM_UP_ROUNDS = 100,
    PASSES_PER_TURN = 256,
    POLLS_PER_WAIT = 64,
    RECEIVE_SLOTS = 2,
    SEND_SLOT = RECEIVE_SLOTS,
};

struct pingpong {
    struct ring *ring;
    struct operation *send;
    struct operation *receives[RECEIVE_SLOTS];
    uint64_t warm_up;
    uint64_t rounds;
    uint64_t sent;
    uint64_t receives_posted;
    uint64_t received;
    int64_t round_start_ns;
    struct histogram round_trips;
};

/* Pings are the even messages and pongs the odd ones, so an echo cannot pass. */
static void fill_next_send(struct lane *lane, struct pingpong *self)
{
    if (lane->command->verify)
        ring_fill(self->ring, SEND_SLOT, lane->command->size,
                  lane_payload(lane, 2 * self->sent + !lane->command->is_source), 0);
}

static bool start(struct lane *lane)
{
    const struct traffic_command *command = lane->command;
    struct pingpong *self = lane->state = NEW(struct pingpong);
    self->ring = lane_ring(lane, command->memory, command->size, RECEIVE_SLOTS + 1, false);
    if (!self->ring || !lane_register(lane, self->ring))
        return false;
    self->warm_up = SMALLER(command->count / 10, MOST_WARM_UP_ROUNDS);
    self->rounds = command->count + self->warm_up;
    self->send = lane_operation(lane);
    /* Each direction has its own tag, since both ranks may be in one process. */
    lane_prepare(lane, self->send, OPERATION_SEND, command->is_source, self->ring, SEND_SLOT,
                 command->size);
    self->send->transfer.form.inject =
        command->memory != MEMORY_DEVICE &&
        command->size + prefix_size(lane->rank) <= lane->rank->domain->info->tx_attr->inject_size;
    for (size_t slot = 0; slot < RECEIVE_SLOTS; slot++) {
        self->receives[slot] = lane_operation(lane);
        lane_prepare(lane, self->receives[slot], OPERATION_RECV, !command->is_source, self->ring,
                     slot, command->size);
    }
    fill_next_send(lane, self);
    return true;
}

static bool take_receive(struct lane *lane, struct pingpong *self)
{
    const struct traffic_command *command = lane->command;
    size_t slot = self->received % RECEIVE_SLOTS;
    if (!operation_has_ended(self->receives[slot]) || !lane_collect(lane, self->receives[slot]) ||
        (command->verify && !lane_verify(lane, self->ring, slot, command->size,
                                         2 * self->received + command->is_source, 0)))
        return false;
    self->received++;
    return true;
}

/* One reading a round, taken while the next ping is in flight: the end of one round is the start
 * of the next. */
static void time_round(struct lane *lane, struct pingpong *self)
{
    int64_t now = clock_now_ns();
    uint64_t round_trip = (uint64_t)(now - self->round_start_ns);
    if (self->received > self->warm_up) {
        histogram_add(&self->round_trips, round_trip);
        page_note_latency(lane->recorder, LATENCY_PINGPONG, round_trip / 2);
    }
    self->round_start_ns = now;
}

static bool take_send(struct lane *lane, struct pingpong *self)
{
    if (!operation_has_ended(self->send) || !lane_collect(lane, self->send))
        return false;
    fill_next_send(lane, self);
    return true;
}

static bool post_send(struct lane *lane, struct pingpong *self)
{
    const struct operation *next = self->receives[self->received % RECEIVE_SLOTS];
    bool has_arrived = operation_has_ended(next) && !next->outcome.status;
    bool is_my_turn = self->sent < self->received + has_arrived + lane->command->is_source;
    if (!is_my_turn || self->sent == self->rounds || self->send->state != OPERATION_IDLE)
        return false;
    if (self->sent == 0)
        self->round_start_ns = clock_now_ns();
    bool accepted = lane_post(lane, self->send);
    self->sent += accepted;
    return accepted;
}

static bool post_receive(struct lane *lane, struct pingpong *self)
{
    bool accepted = self->receives_posted < SMALLER(self->received + RECEIVE_SLOTS, self->rounds) &&
                    lane_post(lane, self->receives[self->receives_posted % RECEIVE_SLOTS]);
    self->receives_posted += accepted;
    return accepted;
}

/* Whether the next message to arrive is to be answered by an inject that is ready. Any other send
 * takes long enough for the bookkeeping not to show. */
static bool has_answer_ready(const struct lane *lane, const struct pingpong *self)
{
    return self->send->transfer.form.inject && !prefix_size(lane->rank) &&
           self->send->state == OPERATION_IDLE &&
           self->sent == self->received + lane->command->is_source && self->sent < self->rounds;
}

static bool await_completion(struct lane *lane, struct pingpong *self)
{
    struct rank *rank = lane->rank;
    struct prompt_answer *answer = &rank->prompt_answer;
    if (has_answer_ready(lane, self))
        *answer = (struct prompt_answer){&self->receives[self->received % RECEIVE_SLOTS]->context,
                                         .operation = self->send};
    /* Waiting any longer would hold up a peer that lives in the same process. */
    bool has_completed = false;
    for (int polls = rank->process->rank_count == 1 ? POLLS_PER_WAIT : 1; polls && !has_completed;
         polls--)
        has_completed = completion_poll(rank, lane->recorder);
    if (answer->was_tried)
        self->sent += lane_count_post(lane, self->send, answer->result);
    *answer = (struct prompt_answer){0};
    return has_completed;
}

static enum lane_progress advance(struct lane *lane)
{
    struct pingpong *self = lane->state;
    bool busy = false;
    for (int pass = 0; pass < PASSES_PER_TURN && !lane_has_failed(lane); pass++) {
        /* The answer goes first; checking, reposting and refilling then overlap its flight. */
        bool moved = post_send(lane, self);
        bool has_received = take_receive(lane, self);
        moved |= has_received;
        if (has_received && lane->command->is_source)
            time_round(lane, self);
        moved |= take_send(lane, self);
        moved |= post_receive(lane, self);
        if (self->received == self->rounds && self->sent == self->rounds &&
            self->send->state == OPERATION_IDLE)
            return LANE_FINISHED;
        busy |= moved;
        if (!moved && !await_completion(lane, self))
            break;
    }
    return busy ? LANE_BUSY : LANE_IDLE;
}

static void add_results(const struct lane *lane, json_t *results)
{
    const struct histogram *times = &((const struct pingpong *)lane->state)->round_trips;
    if (!times->count)
        return;
    const double one_way_us = 0.5 / MICROSECOND;
    json_set_integer(results, "iterations", (int64_t)times->count);
    json_set_real(results, "seconds", (double)times->sum / SECOND);
    json_set_real(results, "mean_us", (double)times->sum / (double)times->count * one_way_us);
    json_set_real(results, "min_us", (double)times->lowest * one_way_us);
    json_set_real(results, "p50_us", histogram_percentile(times, 0.5) * one_way_us);
    json_set_real(results, "p99_us", histogram_percentile(times, 0.99) * one_way_us);
    json_set_real(results, "max_us", (double)times->highest * one_way_us);
}

const struct lane_kind pingpong_kind = {start, advance, add_results, .survives_closing = false};
