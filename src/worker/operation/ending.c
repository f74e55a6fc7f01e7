/* A queue entry for a scenario's operation becomes a report of what its buffer holds. */
#include "posting.h"

#include "fabdiag/util/clock.h"

static struct completion completion_of(const struct operation *operation,
                                       const struct outcome *outcome)
{
    return (struct completion){
        .operation = operation->posting->number,
        .status = outcome->status,
        .provider_errno = outcome->provider_errno,
        .has_message = operation_is_receiving(operation->transfer.form.kind),
        .has_data = (outcome->flags & FI_REMOTE_CQ_DATA) != 0,
        .length = outcome->length,
        .overflow = outcome->overflow,
        .tag = outcome->tag,
        .data = outcome->data,
    };
}

/* Describes the part of a multi-receive buffer that the entry points to. */
static void describe_slice(struct rank *rank, struct operation *operation,
                           const struct outcome *outcome, struct contents *contents)
{
    const struct transfer *transfer = &operation->transfer;
    size_t at = (uintptr_t)outcome->buffer - (uintptr_t)transfer->pieces->iov_base;
    if (outcome->length == 0)
        return;
    if (at > transfer->size || outcome->length > transfer->size - at) {
        report_violation(rank, FAILURE_WRONG_RESULT, transfer->line,
                         "a completion of the multi-receive buffer %s",
                         outcome->buffer ? "points outside it"
                                         : "does not say where the message is");
        return;
    }
    operation_buffer_take_part(operation->posting->buffers[BUFFER_DESTINATION], at, outcome->length,
                               contents);
}

static void complete_multi(struct rank *rank, struct operation *operation,
                           const struct outcome *outcome)
{
    struct posting *posting = operation->posting;
    struct completion completion = completion_of(operation, outcome);
    struct contents contents = {0};
    bool cancelled = outcome->status == FI_ECANCELED;
    completion.has_message = outcome->flags & FI_RECV || outcome->status;
    if (cancelled)
        operation_buffer_describe(posting->buffers[BUFFER_DESTINATION], &contents);
    if (completion.has_message && !outcome->status)
        describe_slice(rank, operation, outcome, &contents);
    if (!cancelled && !(outcome->flags & FI_MULTI_RECV)) {
        report_completion(rank, completion, contents_bytes(&contents));
        return;
    }
    list_remove(&rank->posted, &operation->link);
    if (!outcome->status)
        operation_buffer_check_blank(posting->buffers[BUFFER_DESTINATION]);
    if (!posting->reposts || posting->is_cancelled) {
        posting_finish(rank, operation, completion, contents_bytes(&contents));
        return;
    }
    report_completion(rank, completion, contents_bytes(&contents));
    posting_enqueue(rank, operation);
}

void posting_complete(struct rank *rank, struct operation *operation, const struct outcome *outcome)
{
    const struct transfer *transfer = &operation->transfer;
    const struct posting *posting = operation->posting;
    if (transfer->form.flags & FI_MULTI_RECV) {
        complete_multi(rank, operation, outcome);
        return;
    }
    list_remove(&rank->posted, &operation->link);
    if (transfer->form.flags & FI_PEEK && outcome->status == FI_ENOMSG && !posting->is_cancelled &&
        clock_now_ns() < posting->peek_until_ns) {
        posting_enqueue(rank, operation);
        clock_sleep(100 * MICROSECOND); /* or a peek for nothing would spin */
        return;
    }
    const struct operation_buffer *destination = posting->buffers[BUFFER_DESTINATION];
    if (operation_fetches(transfer->form.kind)) {
        struct bytes fetched = operation_buffer_gather(destination);
        posting_finish(rank, operation, completion_of(operation, outcome), fetched);
        free(fetched.data);
        return;
    }
    struct contents contents;
    contents.count = 0;
    if (destination)
        operation_buffer_describe(destination, &contents);
    posting_finish(rank, operation, completion_of(operation, outcome), contents_bytes(&contents));
}
