/* Defects in fi_cancel, and in what it leaves behind. */
#include "defect.h"
#include "mischief.h"

static bool is_cancelled_receive(const struct operation *operation,
                                 const struct fi_cq_err_entry *entry)
{
    return mischief_is_receive(operation) && entry->err == FI_ECANCELED;
}

static ssize_t answer_every_cancel(struct endpoint *endpoint, void *context)
{
    if (endpoint_find(endpoint, context))
        return endpoint_forward_cancel(endpoint, context);
    struct fi_cq_err_entry entry = {.op_context = context, .flags = FI_RECV, .err = FI_ECANCELED};
    queue_push(endpoint->receive_queue, &entry);
    return 0;
}

static ssize_t cancel_by_tag(struct endpoint *endpoint, void *context)
{
    const struct operation *named = endpoint_find(endpoint, context);
    if (!mischief_is_posted_receive(named) || !named->call.tagged)
        return endpoint_forward_cancel(endpoint, context);
    const struct operation *oldest = TAILQ_FIRST(&endpoint->operations);
    while (!mischief_is_posted_receive(oldest) || !oldest->call.tagged ||
           oldest->call.tag != named->call.tag)
        oldest = TAILQ_NEXT(oldest, link);
    return endpoint_forward_cancel(endpoint, oldest->call.context);
}

static ssize_t leave_directed_posted(struct endpoint *endpoint, void *context)
{
    struct operation *operation = endpoint_find(endpoint, context);
    if (!mischief_is_posted_receive(operation) || operation->call.peer == FI_ADDR_UNSPEC)
        return endpoint_forward_cancel(endpoint, context);
    mischief_preempt(operation, FI_ECANCELED);
    return 0;
}

static ssize_t search_only_the_front(struct endpoint *endpoint, void *context)
{
    const struct operation *named = endpoint_find(endpoint, context);
    size_t ahead = 0;
    if (mischief_is_posted_receive(named))
        for (const struct operation *other = TAILQ_FIRST(&endpoint->operations); other != named;
             other = TAILQ_NEXT(other, link))
            ahead += mischief_is_posted_receive(other);
    return ahead < 32 ? endpoint_forward_cancel(endpoint, context) : 0;
}

static ssize_t cancel_send_in_name_only(struct endpoint *endpoint, void *context)
{
    struct operation *operation = endpoint_find(endpoint, context);
    if (!operation || !mischief_is_send(operation))
        return endpoint_forward_cancel(endpoint, context);
    mischief_preempt(operation, FI_ECANCELED);
    operation->muted = false;
    return 0;
}

static void link_through_buffer(struct operation *operation, struct fi_cq_err_entry *entry)
{
    if (is_cancelled_receive(operation, entry) && operation_length(operation) >= 64 * KIB)
        for (size_t i = 0; i < sizeof(void *); i++)
            *mischief_byte(operation, i) = 0;
    operation_report(operation, entry);
}

static void leak_slot(struct operation *operation, struct fi_cq_err_entry *entry)
{
    size_t *leaked = operation->endpoint->state;
    *leaked += is_cancelled_receive(operation, entry);
    operation_report(operation, entry);
}

static ssize_t refuse_without_slots(struct operation *operation)
{
    const size_t *leaked = operation->endpoint->state;
    if (operation->call.direction == FI_RECV && *leaked >= 256)
        return -FI_EAGAIN;
    return operation_forward(operation);
}

static void keep_cancelled_length(struct operation *operation, struct fi_cq_err_entry *entry)
{
    size_t *stale_length = operation->endpoint->state;
    if (is_cancelled_receive(operation, entry)) {
        *stale_length = operation_length(operation);
    } else if (mischief_is_receive(operation) && entry->err == 0 && *stale_length > 0) {
        entry->len = *stale_length;
        *stale_length = 0;
    }
    operation_report(operation, entry);
}

const struct defect cancel_defects[] = {
    {"cancel-adds-entry",
     "cancel",
     "any",
     "Cancelling an operation that has finished, or never was, adds an FI_ECANCELED entry.",
     {.cancel = answer_every_cancel}},
    {"cancel-takes-oldest-twin",
     "cancel",
     "any",
     "Cancelling a tagged receive cancels the oldest one with the same tag instead.",
     {.cancel = cancel_by_tag}},
    {"cancelled-directed-still-matches",
     "cancel",
     "any",
     "A directed receive is reported as cancelled but stays posted, and swallows a message.",
     {.cancel = leave_directed_posted}},
    {"cancel-misses-deep-receive",
     "cancel",
     "any",
     "A receive with 32 or more others posted ahead of it is not cancelled.",
     {.cancel = search_only_the_front}},
    {"cancelled-send-completes-twice",
     "cancel",
     "any",
     "A pending send is reported as cancelled, goes on, and completes again.",
     {.cancel = cancel_send_in_name_only}},
    {"cancel-scribbles-on-buffer",
     "cancel",
     "any",
     "Cancelling a receive of 64 KiB or more overwrites the first word of its buffer.",
     {.complete = link_through_buffer}},
    {"cancel-leaks-slot",
     "cancel",
     "any",
     "Each cancelled receive leaks a slot, and after 256 no receive can be posted.",
     {.endpoint_state_size = sizeof(size_t), .post = refuse_without_slots, .complete = leak_slot}},
    {"cancel-leaves-stale-length",
     "cancel",
     "any",
     "The next receive to complete after a cancel reports the cancelled buffer's length.",
     {.endpoint_state_size = sizeof(size_t), .complete = keep_cancelled_length}},
    {0},
};
