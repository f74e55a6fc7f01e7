#include "entry.h"

#include "../operation/posting.h"

/* Providers may add flags: sockets puts FI_MSG on tagged completions. */
static uint64_t required_flags(const struct call_form *form, const struct outcome *outcome)
{
    const struct operation_row *row = operation_row(form->kind);
    bool only_releases =
        form->flags & FI_MULTI_RECV && outcome->flags & FI_MULTI_RECV && outcome->length == 0;
    if (form->flags & FI_DISCARD || only_releases)
        return 0;
    return row->entry_flags | (!row->matching ? 0 : form->tagged ? FI_TAGGED : FI_MSG);
}

static void refuse_context(struct rank *rank, const void *context, const struct outcome *outcome)
{
    /* fi_cq(3) allows it for an inject, and for trouble that belongs to no operation. */
    if (!context && outcome->status && (rank->has_injected || !(outcome->flags & FI_SEND))) {
        report_observation(rank, "error-without-context", outcome->status);
        return;
    }
    report_violation(rank, FAILURE_WRONG_RESULT, 0,
                     "a completion (%s) came with %s context, which belongs to no operation",
                     status_name(outcome->status).text, context ? "an unknown" : "a null");
}

static bool check_entry(struct rank *rank, const struct operation *operation,
                        const struct outcome *outcome)
{
    const struct transfer *transfer = &operation->transfer;
    int state = atomic_load_explicit(&operation->state, memory_order_acquire);
    uint64_t missing =
        outcome->status ? 0 : required_flags(&transfer->form, outcome) & ~outcome->flags;
    if (state != OPERATION_POSTED)
        report_violation(rank, FAILURE_WRONG_RESULT, transfer->line, "the %s completed %s (%s)",
                         operation_describe(operation).text,
                         state == OPERATION_ENDED ? "a second time"
                                                  : "without having been accepted",
                         status_name(outcome->status).text);
    else if (missing)
        report_violation(rank, FAILURE_WRONG_RESULT, transfer->line,
                         "the completion of the %s lacks the flags %s",
                         operation_describe(operation).text,
                         fi_tostr(&missing, FI_TYPE_CQ_EVENT_FLAGS));
    return state == OPERATION_POSTED && !missing;
}

static void hand_over(struct rank *rank, struct operation *operation, struct outcome outcome)
{
    pthread_mutex_lock(&rank->lock);
    ARRAY_PUSH(rank->handed_over, (struct handed_over){operation, outcome});
    rank->has_handed_over = true;
    pthread_mutex_unlock(&rank->lock);
}

static void deliver(struct rank *rank, struct page_thread *recorder, struct operation *operation,
                    struct outcome outcome)
{
    if (operation->posting && recorder != rank->recorder) {
        hand_over(rank, operation, outcome);
        return;
    }
    if (!check_entry(rank, operation, &outcome))
        return;
    if (operation_takes_message(operation->transfer.form.kind)) {
        outcome.length -= SMALLER(outcome.length, prefix_size(rank));
        if (!outcome.status)
            page_count(recorder, COUNTER_BYTES_RECEIVED, operation->transfer.counterpart,
                       outcome.length);
    }
    if (operation->posting) {
        posting_complete(rank, operation, &outcome);
        return;
    }
    operation_count_end(recorder, operation, outcome.status);
    operation->outcome = outcome;
    atomic_store_explicit(&operation->state, OPERATION_ENDED, memory_order_release);
}

void entry_accept(struct rank *rank, struct page_thread *recorder, const void *context,
                  const struct outcome *outcome)
{
    struct prompt_answer *answer = &rank->prompt_answer;
    if (recorder == rank->recorder && context && context == answer->context && !outcome->status) {
        answer->result = operation_post(rank, recorder, answer->operation);
        answer->was_tried = true;
        answer->context = NULL;
    }
    struct operation *operation = operation_from_context(rank, context);
    if (operation)
        deliver(rank, recorder, operation, *outcome);
    else
        refuse_context(rank, context, outcome);
}

void entry_take_handed_over(struct rank *rank)
{
    pthread_mutex_lock(&rank->lock);
    struct handed_over *items = rank->handed_over.items;
    size_t count = rank->handed_over.count;
    rank->handed_over.items = NULL;
    rank->handed_over.count = rank->handed_over.capacity = 0;
    rank->has_handed_over = false;
    pthread_mutex_unlock(&rank->lock);
    for (size_t i = 0; i < count; i++)
        deliver(rank, rank->recorder, items[i].operation, items[i].outcome);
    free(items);
}
