/* Defects in waiting for a queue or a peer, and in what follows an error. */
#include "../wrap/clock.h"
#include "defect.h"
#include "mischief.h"

#include <string.h>

static int take_zero_as_none(int timeout_ms)
{
    return timeout_ms == 0 ? -1 : timeout_ms;
}

static bool has_sleeper(const struct endpoint *endpoint)
{
    return (endpoint->transmit_queue && endpoint->transmit_queue->sleepers > 0) ||
           (endpoint->receive_queue && endpoint->receive_queue->sleepers > 0);
}

static bool start_once_awake(struct operation *operation)
{
    ssize_t status = has_sleeper(operation->endpoint) ? -FI_EAGAIN : operation_forward(operation);
    if (status != 0 && status != -FI_EAGAIN)
        mischief_preempt(operation, (int)-status);
    return status != -FI_EAGAIN;
}

/* Transmits behind one that is held wait too, so that order is kept. */
static ssize_t omit_doorbell(struct operation *operation)
{
    const struct call *call = &operation->call;
    const struct endpoint *endpoint = operation->endpoint;
    if (call->direction == FI_RECV ||
        (!has_sleeper(endpoint) && TAILQ_EMPTY(&endpoint->domain->deferred)))
        return operation_forward(operation);
    if (call->direction != FI_READ && (call->injected || (call->flags & FI_INJECT)))
        mischief_bounce(operation);
    operation_defer(operation, 0, start_once_awake);
    return 0;
}

struct overshoot {
    const struct queue *queue; /* Set only while what is behind an error is being pulled. */
};

static void advance_twice(struct operation *operation, struct fi_cq_err_entry *entry)
{
    struct overshoot *overshoot = operation->endpoint->domain->state;
    struct queue *queue = operation_queue(operation);
    if (entry->err == 0 && overshoot->queue == queue) {
        overshoot->queue = NULL;
        return;
    }
    operation_report(operation, entry);
    if (entry->err != 0 && entry->err != FI_ENOMSG && !overshoot->queue) {
        overshoot->queue = queue;
        queue_drain(queue);
        overshoot->queue = NULL;
    }
}

/* It changes the copy, which does no harm if the base has already written that part. */
static bool slip_if_stalled(struct operation *operation)
{
    if (!operation->pending)
        return true;
    if (clock_now_us() - (int64_t)operation->note < 500 * MS)
        return false;
    unsigned char *tail = mischief_byte(operation, operation_length(operation) - 4 * KIB);
    memmove(tail, tail - 1, 4 * KIB);
    return true;
}

static ssize_t watch_for_stall(struct operation *operation)
{
    if (!mischief_is_contiguous_send(operation, 256 * KIB))
        return operation_forward(operation);
    mischief_bounce(operation);
    ssize_t status = mischief_note_time(operation);
    if (status == 0)
        operation_defer(operation, 0, slip_if_stalled);
    return status;
}

struct retry_list {
    struct operation *send; /* Held, with a copy of its bytes. */
    bool has_newcomer;
    fi_addr_t newcomer;
};

static void keep_for_retry(struct operation *operation, struct fi_cq_err_entry *entry)
{
    struct retry_list *list = operation->endpoint->domain->state;
    if (!list->send && mischief_is_failed_send(operation, entry)) {
        mischief_bounce(operation);
        operation->holds++;
        *list = (struct retry_list){.send = operation};
    }
    operation_report(operation, entry);
}

static void inherit_retry_list(struct domain *domain, fi_addr_t address)
{
    struct retry_list *list = domain->state;
    if (list->send && !list->has_newcomer)
        *list = (struct retry_list){list->send, true, address};
}

static ssize_t replay_first(struct operation *operation)
{
    struct retry_list *list = operation->endpoint->domain->state;
    if (!list->has_newcomer || operation->call.direction != FI_SEND ||
        operation->call.peer != list->newcomer)
        return operation_forward(operation);
    list->send->call.peer = list->newcomer;
    list->send->muted = true;
    ssize_t status = operation_forward(list->send);
    if (status != 0)
        return status;
    list->send->holds--;
    *list = (struct retry_list){0};
    return operation_forward(operation);
}

static void forget_retry(struct operation *operation)
{
    struct retry_list *list = operation->endpoint->domain->state;
    if (list->send == operation)
        *list = (struct retry_list){0};
}

const struct defect recovery_wait_defects[] = {
    {"zero-timeout-blocks",
     "recovery",
     "any",
     "fi_cq_sread with a timeout of 0 waits until there is an entry.",
     {.adjust_timeout_ms = take_zero_as_none}},
    {"transmit-waits-for-sleeper",
     "recovery",
     "any",
     "A transmit posted while another thread sleeps on one of the endpoint's queues does not start "
     "until that wait is over.",
     {.post = omit_doorbell}},
    {"entry-behind-error-lost",
     "recovery",
     "any",
     "The first success that is already queued behind an error, other than a peek's miss, is lost.",
     {.domain_state_size = sizeof(struct overshoot), .complete = advance_twice}},
    {"stalled-send-resumes-askew",
     "recovery",
     "tcp",
     "A send of one piece and 256 KiB or more whose end is still unsent after 500 ms, as to a "
     "stopped peer, has its last 4 KiB a byte out of place.",
     {.post = watch_for_stall}},
    {"failed-send-haunts-newcomer",
     "recovery",
     "tcp",
     "A send that has failed is delivered to the next address inserted, ahead of the first real "
     "message to it.",
     {.domain_state_size = sizeof(struct retry_list),
      .address_inserted = inherit_retry_list,
      .post = replay_first,
      .complete = keep_for_retry,
      .operation_freeing = forget_retry}},
    {0},
};
