#include "strand.h"

#include "broken_node.h"
#include "fabdiag/util/fiber.h"

enum {
    /* The second round lets each rank see what the others did in the first. */
    SYNC_ROUNDS = 2
};

struct request {
    struct list_link link;
    uint32_t ticket;
    enum command_kind kind;
    const struct position *position;
    struct strand *strand; /* which counts it as outstanding */
    struct reply *reply;
    answer_handler *handler;
    void *context;
    bool is_disowned;
};

static void enter(void *argument)
{
    struct strand *strand = argument;
    strand->function(strand);
}

struct strand *strand_create(struct trial *trial, void (*function)(struct strand *strand),
                             const void *argument)
{
    struct strand *strand = NEW(struct strand);
    *strand = (struct strand){.trial = trial,
                              fiber_create(enter, strand),
                              function,
                              argument,
                              .position = trial->position};
    list_append(&trial->strands, &strand->link);
    return strand;
}

bool strand_resume(struct strand *strand)
{
    return fiber_resume(strand->fiber);
}

void strand_free(struct strand *strand)
{
    if (!strand)
        return;
    list_remove(&strand->trial->strands, &strand->link);
    fiber_free(strand->fiber);
    free(strand);
}

bool strand_yield(struct strand *strand)
{
    if (!strand->trial->outcome)
        fiber_yield(strand->fiber);
    return !strand->trial->outcome;
}

bool strand_yield_until(struct strand *strand, int64_t deadline_ns)
{
    struct trial *trial = strand->trial;
    int64_t left = SMALLER(deadline_ns - trial->clock_ns, SECOND);
    if (!hand_stops_clock(trial))
        trial->wake_ns =
            SMALLER(trial->wake_ns, trial->last_real_ns + LARGER(left, 50 * MICROSECOND));
    return strand_yield(strand);
}

bool strand_sleep(struct strand *strand, int64_t time_ns)
{
    int64_t deadline = strand->trial->clock_ns + SMALLER(time_ns, INT64_MAX / 4);
    while (strand->trial->clock_ns < deadline)
        if (!strand_yield_until(strand, deadline))
            return false;
    return true;
}

static void forget(struct trial *trial, uint32_t rank, struct request *request)
{
    list_remove(&trial->members[rank].requests, &request->link);
    /* With the verdict the strands unwind, and take their replies with them. */
    if (request->strand && !trial->outcome)
        request->strand->outstanding--;
    free(request->context);
    free(request);
}

void requests_drop(struct trial *trial, uint32_t rank)
{
    LIST_EACH(struct request, request, trial->members[rank].requests) {
        if (request->reply && !trial->outcome)
            request->reply->has_arrived = request->reply->is_lost = true;
        if (request->handler && !trial->outcome)
            request->handler(trial, NULL, NULL, request->context);
        forget(trial, rank, request);
    }
}

void requests_disown(struct trial *trial, int rank, const struct reply *reply)
{
    LIST_EACH(struct request, request, trial->members[rank].requests) {
        if (request->reply == reply) {
            request->reply = NULL;
            request->is_disowned = true;
        }
    }
}

static void send_command(struct trial *trial, int rank, struct command command,
                         struct request details)
{
    struct request *request = NEW(struct request);
    *request = details;
    request->ticket = command.ticket = trial->next_ticket++;
    request->kind = command.kind;
    command.rank = rank;
    command.line = text_equal(trial->stage, STAGE_SET_UP) ? 0 : (uint32_t)request->position->line;
    trial->seats.items[trial->members[rank].seat].steps_sent += command.kind != COMMAND_SYNC;
    list_append(&trial->members[rank].requests, &request->link);
    trial_tell_seat(trial, trial->members[rank].seat, FRAME_COMMAND, &command, sizeof command);
}

void requests_send(struct trial *trial, int rank, struct command command, answer_handler *handler,
                   void *context)
{
    send_command(
        trial, rank, command,
        (struct request){.position = trial->position, .handler = handler, .context = context});
}

static struct command with_jitter(struct strand *strand, struct command command)
{
    command.jitter_ns = strand->jitter_ns;
    strand->jitter_ns = 0;
    return command;
}

void strand_tell(struct strand *strand, int rank, struct command command)
{
    strand->outstanding++;
    strand->outstanding_rank = rank;
    send_command(strand->trial, rank, with_jitter(strand, command),
                 (struct request){.position = strand->position, .strand = strand});
}

void strand_request(struct strand *strand, int rank, struct command command, struct reply *reply)
{
    *reply = (struct reply){.contents = reply->contents};
    send_command(strand->trial, rank, with_jitter(strand, command),
                 (struct request){.position = strand->position, .reply = reply});
}

bool strand_settle(struct strand *strand)
{
    while (strand->outstanding)
        if (!strand_yield(strand))
            return false;
    return !strand->trial->outcome;
}

bool strand_order(struct strand *strand, int rank, struct command command)
{
    strand_tell(strand, rank, command);
    return strand_settle(strand);
}

bool strand_await(struct strand *strand, const struct reply *reply)
{
    while (!reply->has_arrived)
        if (!strand_yield(strand))
            return false;
    return !strand->trial->outcome;
}

bool strand_ask(struct strand *strand, int rank, struct command command, struct reply *reply)
{
    strand_request(strand, rank, command, reply);
    return strand_await(strand, reply);
}

bool strand_synchronise(struct strand *strand)
{
    struct trial *trial = strand->trial;
    for (int round = 0; round < SYNC_ROUNDS; round++) {
        for (uint32_t rank = 0; rank < trial->rank_count; rank++)
            if (!(trial->members[rank].states & RANK_INACTIVE))
                strand_tell(strand, (int)rank, (struct command){.kind = COMMAND_SYNC});
        if (!strand_settle(strand))
            return false;
    }
    return true;
}

static bool deliver(struct trial *trial, const struct request *request, const struct answer *answer,
                    const struct frame *frame)
{
    struct contents contents;
    contents.count = 0;
    if (request->kind == COMMAND_INSPECT && !contents_load(&contents, frame->body + sizeof *answer,
                                                           frame->header.size - sizeof *answer))
        return false;
    if (answer->is_node_broken) {
        broken_node_report(trial, answer->rank, answer->text);
    } else if (answer->unsupported) {
        trial_take_unsupported(trial, answer->status, answer->text);
    } else if (request->handler) {
        request->handler(trial, answer, &contents, request->context);
    } else if (request->reply) {
        request->reply->has_arrived = true;
        request->reply->answer = *answer;
        if (request->reply->contents)
            *request->reply->contents = contents;
        else
            request->reply->results = frame_json(frame, sizeof *answer);
    } else if (answer->status && !request->is_disowned) {
        trial_fail(
            trial, FAILURE_WRONG_RESULT,
            (struct blame){request->position, answer->rank, "ok", status_name(answer->status).text},
            "on rank %d, %s", answer->rank, answer->text);
    }
    return true;
}

bool requests_take_answer(struct trial *trial, struct answer *answer, const struct frame *frame)
{
    answer->text[sizeof answer->text - 1] = '\0';
    answer->address.size = SMALLER(answer->address.size, sizeof answer->address.bytes);
    LIST_EACH(struct request, request, trial->members[answer->rank].requests) {
        if (request->ticket != answer->ticket)
            continue;
        bool ok = deliver(trial, request, answer, frame);
        forget(trial, answer->rank, request);
        return ok;
    }
    return false;
}
