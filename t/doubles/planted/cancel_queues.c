/* Defects of fi_cancel that depend on what else the receive and completion queues hold. */
#include "defect.h"
#include "mischief.h"

static struct operation *oldest_receive(const struct endpoint *endpoint, bool tagged)
{
    struct operation *operation = TAILQ_FIRST(&endpoint->operations);
    while (operation &&
           !(mischief_is_posted_receive(operation) && operation->call.tagged == tagged))
        operation = TAILQ_NEXT(operation, link);
    return operation;
}

static ssize_t search_one_queue(struct endpoint *endpoint, void *context)
{
    const struct operation *named = endpoint_find(endpoint, context);
    if (mischief_is_posted_receive(named) && !named->call.tagged && oldest_receive(endpoint, true))
        return 0;
    return endpoint_forward_cancel(endpoint, context);
}

static void forget_used_multi(struct operation *operation, struct fi_cq_err_entry *entry)
{
    if (operation->note && entry->err == FI_ECANCELED)
        return;
    operation->note =
        operation->call.direction == FI_RECV && (operation->call.flags & FI_MULTI_RECV);
    operation_report(operation, entry);
}

static void cancel_despite_match(struct operation *operation, struct fi_cq_err_entry *entry)
{
    if (operation->note && entry->err == 0) {
        entry->err = FI_ECANCELED;
        entry->len = 0;
    }
    operation_report(operation, entry);
}

static ssize_t rotate_while_searching(struct endpoint *endpoint, void *context)
{
    const struct operation *named = endpoint_find(endpoint, context);
    if (mischief_is_posted_receive(named)) {
        struct operation *oldest = oldest_receive(endpoint, named->call.tagged);
        if (oldest != named)
            mischief_requeue(oldest);
    }
    return endpoint_forward_cancel(endpoint, context);
}

/* Brings the entry into the wrapping queue, where its length can be seen. */
static ssize_t cancel_and_drain(struct endpoint *endpoint, void *context)
{
    ssize_t status = endpoint_forward_cancel(endpoint, context);
    queue_drain(endpoint->receive_queue);
    return status;
}

static void drop_behind_backlog(struct operation *operation, struct fi_cq_err_entry *entry)
{
    if (entry->err != FI_ECANCELED || operation_queue(operation)->length < 16)
        operation_report(operation, entry);
}

const struct defect cancel_queue_defects[] = {
    {"cancel-searches-one-queue",
     "cancel",
     "any",
     "An untagged receive is not cancelled while a tagged one is posted.",
     {.cancel = search_one_queue}},
    {"used-multi-cancelled-silently",
     "cancel",
     "tcp",
     "A multi-receive buffer that has taken a message is cancelled without an entry.",
     {.complete = forget_used_multi}},
    {"late-cancel-loses-message",
     "cancel",
     "any",
     "A receive cancelled after its match, but before its entry is read, consumes the message and "
     "ends in FI_ECANCELED.",
     {.cancel = mischief_note_cancel, .complete = cancel_despite_match}},
    {"cancel-reorders-survivors",
     "cancel",
     "any",
     "Cancelling any receive but the oldest moves the oldest behind all the others.",
     {.cancel = rotate_while_searching, .complete = mischief_finish_requeue}},
    {"cancel-entry-lost-in-backlog",
     "cancel",
     "any",
     "An FI_ECANCELED entry is dropped if 16 or more entries are unread ahead of it.",
     {.cancel = cancel_and_drain, .complete = drop_behind_backlog}},
    {0},
};
