#include "requests.h"

#include "outcome.h"

#include <string.h>

struct request {
    struct list_link link;
    uint32_t ticket;
    enum command_kind kind;
    struct recipient to;
    bool is_disowned;
};

static void forget(struct case_run *run, uint32_t rank, struct request *request)
{
    list_remove(&run->ranks[rank].requests, &request->link);
    /* With the verdict the branches unwind, and take their replies with them. */
    if (request->to.outstanding && !run->finding->verdict)
        --*request->to.outstanding;
    free(request->to.context);
    free(request);
}

void requests_drop(struct case_run *run, uint32_t rank)
{
    LIST_EACH(struct request, request, run->ranks[rank].requests) {
        if (request->to.reply && !run->finding->verdict)
            request->to.reply->has_arrived = request->to.reply->is_lost = true;
        if (request->to.handler && !run->finding->verdict)
            request->to.handler(run, (struct bytes){0}, request->to.context);
        forget(run, rank, request);
    }
}

void requests_disown(struct case_run *run, int rank, const struct reply *reply)
{
    LIST_EACH(struct request, request, run->ranks[rank].requests) {
        if (request->to.reply == reply) {
            request->to.reply = NULL;
            request->is_disowned = true;
        }
    }
}

void requests_send_for(struct case_run *run, int rank, struct command command,
                       struct recipient recipient)
{
    struct request *request = NEW(struct request);
    request->to = recipient;
    if (recipient.outstanding)
        ++*recipient.outstanding;
    request->ticket = command.ticket = run->next_ticket++;
    request->kind = command.kind;
    command.rank = rank;
    command.line = run->stage == STAGE_SET_UP ? 0 : (uint32_t)request->to.position->line;
    run->processes.items[run->model->ranks[rank].process].steps_sent +=
        command.kind != COMMAND_SYNC;
    list_append(&run->ranks[rank].requests, &request->link);
    case_run_tell(run, run->model->ranks[rank].process, FRAME_COMMAND, &command, sizeof command);
}

void requests_send(struct case_run *run, int rank, struct command command, answer_handler *handler,
                   void *context)
{
    requests_send_for(run, rank, command,
                      (struct recipient){run->position, .handler = handler, .context = context});
}

static bool deliver(struct case_run *run, const struct request *request,
                    const struct answer *answer, const struct frame *frame)
{
    struct bytes rest = {(char *)frame->body + sizeof *answer, frame->header.size - sizeof *answer};
    struct contents runs;
    if (request->kind == COMMAND_INSPECT && !contents_load(&runs, rest.data, rest.size))
        return false;
    if (answer->unsupported) {
        outcome_take_unsupported(run, answer->rank, answer->status, answer->is_node_broken,
                                 answer->text);
    } else if (request->to.handler) {
        request->to.handler(run, rest, request->to.context);
    } else if (request->to.reply) {
        request->to.reply->has_arrived = true;
        request->to.reply->answer = *answer;
        if (request->kind == COMMAND_INSPECT || request->kind == COMMAND_DUMP)
            request->to.reply->memory =
                (struct bytes){memcpy(allocate(rest.size + 1, 1), rest.data, rest.size), rest.size};
        else
            request->to.reply->results = frame_json(frame, sizeof *answer);
    } else if (answer->status && !request->is_disowned) {
        finding_fail(run->finding, FAILURE_WRONG_RESULT,
                     (struct blame){request->to.position, answer->rank, "ok",
                                    status_name(answer->status).text},
                     "on rank %d, %s", answer->rank, answer->text);
    }
    return true;
}

bool requests_take_answer(struct case_run *run, struct answer *answer, const struct frame *frame)
{
    answer->text[sizeof answer->text - 1] = '\0';
    answer->address.size = SMALLER(answer->address.size, sizeof answer->address.bytes);
    LIST_EACH(struct request, request, run->ranks[answer->rank].requests) {
        if (request->ticket != answer->ticket)
            continue;
        bool ok = deliver(run, request, answer, frame);
        forget(run, answer->rank, request);
        return ok;
    }
    return false;
}
