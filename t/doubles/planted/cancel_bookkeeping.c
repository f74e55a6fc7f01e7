/* Defects of fi_cancel in finding an operation, unlinking it and reporting it. */
#include "defect.h"
#include "mischief.h"

static struct operation *newest_receive(const struct endpoint *endpoint, bool tagged)
{
    struct operation *operation = TAILQ_LAST(&endpoint->operations, operation_list);
    while (operation &&
           !(mischief_is_posted_receive(operation) && operation->call.tagged == tagged))
        operation = TAILQ_PREV(operation, operation_list, link);
    return operation;
}

static ssize_t take_last_searched(struct endpoint *endpoint, void *context)
{
    const struct operation *last = newest_receive(endpoint, true);
    if (last && !endpoint_find(endpoint, context))
        context = last->call.context;
    return endpoint_forward_cancel(endpoint, context);
}

struct receive_lists {
    bool tail_dangles[2]; /* Untagged, then tagged. */
};

/* The first drain rules out a receive that has matched, and the second retires this one. */
static ssize_t leave_tail_dangling(struct endpoint *endpoint, void *context)
{
    struct receive_lists *lists = endpoint->state;
    queue_drain(endpoint->receive_queue);
    const struct operation *named = endpoint_find(endpoint, context);
    if (mischief_is_posted_receive(named) && named == newest_receive(endpoint, named->call.tagged))
        lists->tail_dangles[named->call.tagged] = true;
    ssize_t status = endpoint_forward_cancel(endpoint, context);
    queue_drain(endpoint->receive_queue);
    return status;
}

/* An empty list is started afresh, whatever its tail says. */
static ssize_t append_to_tail(struct operation *operation)
{
    if (!mischief_is_receive(operation) || operation->claimed)
        return operation_forward(operation);
    struct receive_lists *lists = operation->endpoint->state;
    bool tagged = operation->call.tagged;
    bool lost = lists->tail_dangles[tagged] && newest_receive(operation->endpoint, tagged);
    lists->tail_dangles[tagged] = false;
    return lost ? 0 : operation_forward(operation);
}

static void report_as_transmit(struct operation *operation, struct fi_cq_err_entry *entry)
{
    struct queue *transmit_queue = operation->endpoint->transmit_queue;
    if (entry->err != FI_ECANCELED || !transmit_queue) {
        operation_report(operation, entry);
        return;
    }
    entry->op_context = operation->call.context;
    queue_push(transmit_queue, entry);
}

static ssize_t only_mark(struct endpoint *endpoint, void *context)
{
    struct operation *operation = endpoint_find(endpoint, context);
    if (!mischief_is_posted_receive(operation))
        return endpoint_forward_cancel(endpoint, context);
    operation->note = true;
    return 0;
}

static ssize_t reap_marked(struct operation *operation)
{
    struct endpoint *endpoint = operation->endpoint;
    for (struct operation *other = TAILQ_FIRST(&endpoint->operations); other;
         other = TAILQ_NEXT(other, link))
        if (other->note) {
            other->note = false;
            endpoint_forward_cancel(endpoint, other->call.context);
        }
    return operation_forward(operation);
}

/* Only a transfer that is really in flight counts, not one whose completion is merely unread. */
static ssize_t unlink_transfer(struct endpoint *endpoint, void *context)
{
    queue_drain(endpoint->transmit_queue);
    struct operation *operation = endpoint_find(endpoint, context);
    if (!operation || !(operation->call.direction & (FI_READ | FI_WRITE)))
        return endpoint_forward_cancel(endpoint, context);
    operation->muted = true;
    return 0;
}

const struct defect cancel_bookkeeping_defects[] = {
    {"missed-cancel-hits-bystander",
     "cancel",
     "any",
     "Cancelling an operation that has finished, or never was, cancels the newest tagged receive.",
     {.cancel = take_last_searched}},
    {"cancel-leaves-tail-dangling",
     "cancel",
     "any",
     "After the newest of several receives is cancelled, the next one posted is never matched.",
     {.endpoint_state_size = sizeof(struct receive_lists),
      .cancel = leave_tail_dangling,
      .post = append_to_tail}},
    {"cancel-entry-on-transmit-queue",
     "cancel",
     "any",
     "A cancelled receive is reported on the transmit queue, even where receives have their own.",
     {.complete = report_as_transmit}},
    {"cancel-waits-for-next-post",
     "cancel",
     "any",
     "Cancelling a receive has no effect until something else is posted on its endpoint.",
     {.cancel = only_mark, .post = reap_marked}},
    {"cancelled-rma-never-completes",
     "cancel",
     "any",
     "A read or write that is cancelled in flight ends with no entry at all.",
     {.cancel = unlink_transfer}},
    {0},
};
