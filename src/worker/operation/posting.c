#include "posting.h"

#include "../completion/method.h"
#include "../endpoint/discovery.h"
#include "../endpoint/endpoint.h"
#include "atomic.h"
#include "fabdiag/util/clock.h"

#define REFUSAL_PATIENCE_NS (100 * MILLISECOND)

/* The operations of one command, until libfabric has accepted them or kept refusing. */
struct post_request {
    struct list_link link;
    uint32_t ticket;
    uint32_t first;
    uint32_t count;
    uint32_t waiting;
    int64_t last_progress_ns;
};

static struct list *line_of(struct rank *rank, const struct operation *operation)
{
    return operation_is_receiving(operation->transfer.form.kind)
               ? &rank->receives
               : &endpoint_peer(rank, operation->transfer.peer)->transmits;
}

void posting_enqueue(struct rank *rank, struct operation *operation)
{
    operation->state = OPERATION_IDLE;
    operation->posting->is_waiting = true;
    rank->waiting_count++;
    list_append(line_of(rank, operation), &operation->link);
}

static void dequeue(struct rank *rank, struct operation *operation)
{
    struct posting *posting = operation->posting;
    list_remove(line_of(rank, operation), &operation->link);
    rank->waiting_count--;
    posting->is_waiting = false;
    if (posting->request) {
        posting->request->waiting--;
        posting->request->last_progress_ns = clock_now_ns();
        posting->request = NULL;
    }
}

static void release(struct rank *rank, struct operation *operation)
{
    for (int role = 0; role < BUFFER_ROLE_COUNT; role++)
        operation_buffer_release(rank, operation->posting->buffers[role]);
    free(operation->transfer.atomic);
    prefix_release(operation);
    free(operation->posting);
    operation->posting = NULL;
    operation->state = OPERATION_ENDED;
    /* A peek's is kept for its claim. */
    if (rank->settings.options.reuses_contexts && !(operation->transfer.form.flags & FI_PEEK))
        operation_return(rank, operation);
}

void posting_finish(struct rank *rank, struct operation *operation, struct completion completion,
                    struct bytes found)
{
    completion.operation = operation->posting->number;
    completion.is_last = true;
    operation_count_end(rank->recorder, operation, completion.status);
    /* The buffer is overwritten before anyone can hear that the operation has ended. */
    release(rank, operation);
    report_completion(rank, completion, found);
}

static void fail_in_call(struct rank *rank, struct operation *operation, int status)
{
    bool level_refused = operation->posting->asks_completion_level &&
                         (status == FI_EINVAL || status == FI_EBADFLAGS);
    if (level_refused || status == FI_ENOSYS || status == FI_EOPNOTSUPP) {
        struct notice notice = {.kind = NOTICE_UNSUPPORTED, .status = status};
        TEXT_SET(notice.text, phrase("the provider refuses the %s at line %u with %s",
                                     operation_describe(operation).text, operation->transfer.line,
                                     status_name(status).text)
                                  .text);
        report_notice(rank, notice);
    }
    posting_finish(rank, operation, (struct completion){.status = status, .from_call = true},
                   (struct bytes){0});
}

static bool post_line(struct rank *rank, const struct list *line)
{
    bool accepted = false;
    for (struct operation *operation; (operation = (struct operation *)line->first);) {
        ssize_t result = operation_post(rank, rank->recorder, operation);
        if (result == -FI_EAGAIN)
            break;
        accepted = true;
        dequeue(rank, operation);
        if (operation->posting->was_reported_backlogged)
            report_notice(rank, (struct notice){.kind = NOTICE_ACCEPTED,
                                                .operation = operation->posting->number});
        operation->posting->was_reported_backlogged = false;
        if (result)
            fail_in_call(rank, operation, (int)-result);
        else if (operation->state == OPERATION_ENDED)
            posting_finish(rank, operation, (struct completion){0}, (struct bytes){0});
        else
            list_append(&rank->posted, &operation->link);
    }
    return accepted;
}

static void answer_request(struct rank *rank, struct post_request *request)
{
    for (uint32_t number = request->first;
         request->waiting && number < request->first + request->count; number++) {
        struct posting *posting = rank->numbered.items[number]->posting;
        if (!posting || posting->request != request)
            continue;
        posting->request = NULL;
        posting->was_reported_backlogged = true;
    }
    /* They are accepted in order, so those that wait are the last. */
    if (request->waiting)
        report_notice(
            rank, (struct notice){.kind = NOTICE_BACKLOGGED,
                                  .operation = request->first + request->count - request->waiting,
                                  .count = request->waiting});
    report_done(rank, request->ticket, NULL);
    list_remove(&rank->post_requests, &request->link);
    free(request);
}

bool posting_retry(struct rank *rank)
{
    bool accepted = false;
    if (rank->waiting_count && rank->endpoint && !rank_is_paused(rank)) {
        accepted = post_line(rank, &rank->receives);
        for (size_t i = 0; i < rank->peers.count; i++)
            accepted = post_line(rank, &rank->peers.items[i].transmits) || accepted;
    }
    LIST_EACH(struct post_request, request, rank->post_requests)
        if (!request->waiting || clock_now_ns() - request->last_progress_ns > REFUSAL_PATIENCE_NS)
            answer_request(rank, request);
    return accepted;
}

static void attach_memory(struct rank *rank, const struct post_command *post, uint32_t payload,
                          struct transfer *transfer,
                          struct operation_buffer *buffers[BUFFER_ROLE_COUNT],
                          struct trouble *trouble)
{
    const bool needs[BUFFER_ROLE_COUNT] = {
        [BUFFER_SOURCE] = operation_reads_local(post->kind),
        [BUFFER_COMPARE] = operation_row(post->kind)->compares,
        [BUFFER_DESTINATION] = operation_writes_local(post->kind),
    };
    const struct transfer *own[BUFFER_ROLE_COUNT] = {0};
    for (int role = 0; role < BUFFER_ROLE_COUNT; role++) {
        if (!needs[role])
            continue;
        buffers[role] = operation_buffer_create(rank, transfer, post, role, payload, trouble);
        if (!buffers[role])
            return;
        own[role] = operation_buffer_transfer(buffers[role]);
        *transfer = *own[role];
    }
    if (operation_is_atomic(post->kind))
        transfer->atomic = atomic_vectors_create(&post->atomic, own[BUFFER_SOURCE],
                                                 own[BUFFER_COMPARE], own[BUFFER_DESTINATION]);
}

static void prepare(struct rank *rank, const struct command *command, struct post_request *request,
                    struct transfer transfer, struct trouble *trouble)
{
    const struct post_command *post = &command->post;
    /* A claim must come with the very context that its peek had. */
    struct operation *operation = post->claimed_peek == NONE
                                      ? operation_take(rank)
                                      : rank->numbered.items[post->claimed_peek];
    operation->transfer = transfer;
    struct posting posting = {
        .number = request->first + request->count,
        .reposts = post->repost,
        .asks_completion_level = post->completion != COMPLETION_DEFAULT,
        .peek_until_ns = clock_now_ns() + post->peek_within_ns,
    };
    struct trouble memory_trouble = {0};
    if (operation_has_memory(post->kind) && !post->discard)
        attach_memory(rank, post, post->payload + request->count * post->payload_step,
                      &operation->transfer, posting.buffers, &memory_trouble);
    if (memory_trouble.unsupported) {
        *trouble = memory_trouble;
        return;
    }
    operation->posting = NEW(struct posting);
    *operation->posting = posting;
    request->count++;
    rank->numbered.items[operation->posting->number] = operation;
    operation_list(rank->recorder, operation);
    operation_count_start(rank->recorder, operation);
    if (memory_trouble.status) {
        fail_in_call(rank, operation, memory_trouble.status);
        return;
    }
    operation->posting->request = request;
    request->waiting++;
    posting_enqueue(rank, operation);
}

static bool make_transfer(struct rank *rank, const struct command *command,
                          struct transfer *transfer, struct trouble *trouble)
{
    const struct post_command *post = &command->post;
    *transfer = (struct transfer){
        .form = call_form_of(post),
        .peer = post->peer,
        .counterpart = post->peer,
        .line = command->line,
        .tag = post->tag,
        .ignore = post->ignore,
        .data = post->data,
        .size = post->memory.size,
        .remote.len = post->memory.size,
    };
    if (!rank->endpoint)
        return trouble_unsupported(trouble, "the rank's endpoint is closed");
    if (post->completion == COMPLETION_MATCH && !discovery_offers_match_completion(rank))
        return trouble_unsupported(trouble, "the provider does not offer FI_MATCH_COMPLETE");
    if (post->multi && prefix_size(rank))
        return trouble_unsupported(trouble, "multi-receive buffers cannot have a message prefix");
    if (post->inject && !post->withhold_registration && post->memory.buffer != NONE &&
        memory_is_on_device(&buffer_find(rank, post->memory.buffer)->memory))
        return trouble_unsupported(trouble, "fi_mr(3) allows an inject only from host memory");
    size_t min_free = (size_t)post->min_free;
    if (post->min_free != NONE &&
        !TRY(trouble, rank->recorder, fi_setopt, &rank->endpoint->fid, FI_OPT_ENDPOINT,
             FI_OPT_MIN_MULTI_RECV, &min_free, sizeof min_free))
        return trouble_unsupported(trouble, "min-free cannot be set: %s",
                                   phrase("%.300s", trouble->text).text);
    if (!registration_resolve(rank, rank->recorder, &post->region, &transfer->remote.addr,
                              &transfer->remote.key, trouble))
        return false;
    transfer->remote.addr += post->region_offset;
    return post->memory.buffer != NONE ||
           memory_fits((double)post->count * (double)post->memory.size, trouble);
}

void posting_start(struct rank *rank, const struct command *command)
{
    const struct post_command *post = &command->post;
    struct trouble trouble = {0};
    struct transfer transfer;
    if (!make_transfer(rank, command, &transfer, &trouble)) {
        report_done(rank, command->ticket, &trouble);
        return;
    }
    rank->numbered.count = LARGER(rank->numbered.count, post->first_operation + post->count);
    ARRAY_RESERVE(rank->numbered, rank->numbered.count);
    struct post_request *request = NEW(struct post_request);
    *request = (struct post_request){.ticket = command->ticket, .first = post->first_operation};
    list_append(&rank->post_requests, &request->link);
    while (request->count < post->count && !trouble.unsupported)
        prepare(rank, command, request, transfer, &trouble);
    if (trouble.unsupported) {
        struct notice notice = {.kind = NOTICE_UNSUPPORTED,
                                .status = trouble.status,
                                .is_node_broken = trouble.is_node_broken};
        TEXT_SET(notice.text, trouble.text);
        report_notice(rank, notice);
    }
    request->last_progress_ns = clock_now_ns();
    posting_retry(rank);
}

static ssize_t cancel_one(struct rank *rank, struct operation *operation)
{
    if (operation->posting)
        operation->posting->is_cancelled = true;
    if (operation->posting && operation->posting->is_waiting) {
        dequeue(rank, operation);
        posting_finish(rank, operation,
                       (struct completion){.status = STATUS_WITHDRAWN, .from_call = true},
                       (struct bytes){0});
        return 0;
    }
    ssize_t result = operation_cancel(rank, rank->recorder, operation);
    /* From 2.1, fi_endpoint(3) lets a provider ask for progress and another try. */
    int64_t deadline = clock_now_ns() + REFUSAL_PATIENCE_NS;
    while (result == -FI_EAGAIN && clock_now_ns() < deadline) {
        completion_poll(rank, rank->recorder);
        result = operation_cancel(rank, rank->recorder, operation);
    }
    return result;
}

/* NULL for one of the process that this one has replaced, and if its context is another's now. */
static struct operation *find_numbered(const struct rank *rank, uint32_t number)
{
    struct operation *operation =
        number < rank->numbered.count ? rank->numbered.items[number] : NULL;
    bool is_taken = operation && rank->settings.options.reuses_contexts &&
                    (operation->posting ? operation->posting->number != number
                                        : operation->state != OPERATION_ENDED);
    return is_taken ? NULL : operation;
}

void posting_cancel(struct rank *rank, const struct command *command)
{
    const struct cancel_command *cancel = &command->cancel;
    ssize_t result = 0;
    for (uint32_t i = 0; rank->endpoint && i < cancel->count; i++) {
        struct operation *operation = cancel->first_operation == NONE
                                          ? operation_take(rank)
                                          : find_numbered(rank, cancel->first_operation + i);
        if (cancel->first_operation == NONE)
            operation->transfer =
                (struct transfer){{.kind = OPERATION_RECV}, ANY_PEER, .line = command->line};
        result = operation ? cancel_one(rank, operation) : 0;
    }
    report_answer(rank, command->ticket, (struct answer){.status = (int32_t)result}, NULL);
}

static void abandon(struct rank *rank, struct list *list)
{
    LIST_EACH(struct operation, operation, *list) {
        if (operation->posting->is_waiting)
            dequeue(rank, operation);
        else
            list_remove(list, &operation->link);
        operation_count_abandoned(rank->recorder, operation);
        release(rank, operation);
    }
}

void posting_abandon_all(struct rank *rank)
{
    abandon(rank, &rank->posted);
    abandon(rank, &rank->receives);
    ARRAY_EACH(peer, rank->peers)
        abandon(rank, &peer->transmits);
    rank->handed_over.count = 0;
}
