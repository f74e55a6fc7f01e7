/* Defects in what a cancel or a close does to operations that it should have left alone. */
#include "defect.h"
#include "mischief.h"

static ssize_t search_past_first_hit(struct endpoint *endpoint, void *context)
{
    struct operation *first = endpoint_find(endpoint, context);
    if (context && mischief_is_posted_receive(first))
        for (struct operation *other = TAILQ_NEXT(first, link); other;
             other = TAILQ_NEXT(other, link))
            if (mischief_is_posted_receive(other) && other->call.context == context)
                fi_cancel(endpoint->object.base.fid, other);
    return endpoint_forward_cancel(endpoint, context);
}

struct late_cancel {
    const void *context;
};

/* The drain tells a receive that has finished from one that is still posted. */
static ssize_t mark_context(struct endpoint *endpoint, void *context)
{
    struct late_cancel *late = endpoint->state;
    queue_drain(endpoint->receive_queue);
    if (!endpoint_find(endpoint, context))
        late->context = context;
    return endpoint_forward_cancel(endpoint, context);
}

static ssize_t obey_stale_mark(struct operation *operation)
{
    struct late_cancel *late = operation->endpoint->state;
    if (!late->context || late->context != operation->call.context ||
        !mischief_is_receive(operation) || operation->claimed)
        return operation_forward(operation);
    late->context = NULL;
    mischief_preempt(operation, FI_ECANCELED);
    return 0;
}

struct sequence_gap {
    bool open;
    fi_addr_t peer;
};

/* Only a send that is really unfinished counts, not one whose completion is merely unread. */
static ssize_t skip_sequence_number(struct endpoint *endpoint, void *context)
{
    struct sequence_gap *gap = endpoint->state;
    queue_drain(endpoint->transmit_queue);
    const struct operation *named = endpoint_find(endpoint, context);
    if (context && named && mischief_is_send(named) && !gap->open)
        *gap = (struct sequence_gap){true, named->call.peer};
    return endpoint_forward_cancel(endpoint, context);
}

/* The peer would hold these back for a number that never comes, so the base need not see them. */
static ssize_t wait_behind_gap(struct operation *operation)
{
    const struct sequence_gap *gap = operation->endpoint->state;
    if (!gap->open || operation->call.direction != FI_SEND || operation->call.peer != gap->peer)
        return operation_forward(operation);
    operation->pending = !operation->call.injected;
    return 0;
}

static void flush_without_status(struct endpoint *endpoint)
{
    queue_drain(endpoint->receive_queue);
    for (struct operation *operation = TAILQ_FIRST(&endpoint->operations); operation;
         operation = TAILQ_NEXT(operation, link))
        if (mischief_is_posted_receive(operation))
            mischief_preempt(operation, 0);
}

const struct defect cancel_aftermath_defects[] = {
    {"cancel-takes-all-of-context",
     "cancel",
     "tcp",
     "One cancel takes every posted receive that has the context, not just one.",
     {.cancel = search_past_first_hit}},
    {"reused-context-born-cancelled",
     "cancel",
     "any",
     "After a cancel that came too late, the next receive posted with that context ends at once in "
     "FI_ECANCELED.",
     {.endpoint_state_size = sizeof(struct late_cancel),
      .cancel = mark_context,
      .post = obey_stale_mark}},
    {"cancelled-send-leaves-gap",
     "cancel",
     "any",
     "Once an unfinished send has been cancelled, later ones to its peer neither arrive nor "
     "complete.",
     {.endpoint_state_size = sizeof(struct sequence_gap),
      .cancel = skip_sequence_number,
      .post = wait_behind_gap}},
    {"close-completes-receives",
     "cancel",
     "any",
     "Receives that are posted when their endpoint closes are reported as successes of no bytes.",
     {.endpoint_closing = flush_without_status}},
    {0},
};
