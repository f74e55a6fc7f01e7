/* Defects in transmits to a peer that is not connected yet, is not keeping up, or has gone. */
#include "defect.h"
#include "mischief.h"

enum {
    TRACKED_PEERS = 64
};

struct peers {
    bool connected[TRACKED_PEERS];
    int error[TRACKED_PEERS];
};

static bool is_tracked_send(const struct operation *operation)
{
    return operation->call.direction == FI_SEND && operation->call.peer < TRACKED_PEERS;
}

static ssize_t push_on_backlog(struct operation *operation)
{
    if (operation->call.injected)
        return -FI_EAGAIN;
    struct operation_list *backlog = &operation->endpoint->domain->deferred;
    mischief_forward_later(operation, 0);
    TAILQ_REMOVE(backlog, operation, deferred_link);
    TAILQ_INSERT_HEAD(backlog, operation, deferred_link);
    return 0;
}

/* The base refuses sends while it connects. The backlog serves one connection at a time, so that a
 * peer that never answers holds up no other. */
static ssize_t stack_while_connecting(struct operation *operation)
{
    if (!is_tracked_send(operation))
        return operation_forward(operation);
    struct endpoint *endpoint = operation->endpoint;
    fi_addr_t peer = operation->call.peer;
    const struct operation *waiting = TAILQ_FIRST(&endpoint->domain->deferred);
    if (waiting && waiting->endpoint == endpoint && waiting->call.peer == peer)
        return push_on_backlog(operation);
    struct peers *peers = endpoint->state;
    ssize_t status = operation_forward(operation);
    if (status == -FI_EAGAIN && !waiting && !peers->connected[peer])
        status = push_on_backlog(operation);
    peers->connected[peer] |= status == 0;
    return status;
}

static bool transmit_queue_is_full(const struct endpoint *endpoint)
{
    size_t outstanding = 0;
    for (const struct operation *other = TAILQ_FIRST(&endpoint->operations); other;
         other = TAILQ_NEXT(other, link))
        outstanding += other->pending && !other->muted && other->call.direction != FI_RECV;
    return outstanding >= endpoint->transmit_size;
}

/* A base may queue without limit, so the size that it advertises is enforced here. One stray copy
 * is out at a time, or every retry would add another. */
static ssize_t keep_refused_send(struct operation *operation)
{
    if (!mischief_is_send(operation) || !transmit_queue_is_full(operation->endpoint))
        return operation_forward(operation);
    bool *copy_is_out = operation->endpoint->state;
    if (!*copy_is_out) {
        mischief_bounce(operation);
        operation->muted = true;
        *copy_is_out = operation_forward(operation) == 0;
    }
    return -FI_EAGAIN;
}

static void forget_stray_copy(struct operation *operation)
{
    bool *copy_is_out = operation->endpoint->state;
    if (operation->muted)
        *copy_is_out = false;
}

static ssize_t complete_small_send_locally(struct operation *operation)
{
    struct call *call = &operation->call;
    if (mischief_is_send(operation) && (call->flags & FI_DELIVERY_COMPLETE) &&
        operation_length(operation) <= operation->endpoint->inject_size)
        call->flags =
            (call->flags & ~(FI_DELIVERY_COMPLETE | FI_TRANSMIT_COMPLETE)) | FI_INJECT_COMPLETE;
    return operation_forward(operation);
}

static void flush_all_but_reads(struct operation *operation, struct fi_cq_err_entry *entry)
{
    if (operation->call.direction != FI_READ || entry->err == 0)
        operation_report(operation, entry);
}

static void condemn_address(struct operation *operation, struct fi_cq_err_entry *entry)
{
    struct peers *peers = operation->endpoint->state;
    if (is_tracked_send(operation) && entry->err != 0)
        peers->error[operation->call.peer] = entry->err;
    operation_report(operation, entry);
}

static ssize_t refuse_condemned(struct operation *operation)
{
    const struct peers *peers = operation->endpoint->state;
    if (is_tracked_send(operation) && peers->error[operation->call.peer] != 0)
        return -peers->error[operation->call.peer];
    return operation_forward(operation);
}

#define WITH_PEERS .endpoint_state_size = sizeof(struct peers)

const struct defect recovery_transmit_defects[] = {
    {"connection-backlog-reversed",
     "recovery",
     "tcp",
     "Sends posted while the first connection to a peer is being made go out newest first.",
     {WITH_PEERS, .post = stack_while_connecting}},
    {"refused-send-goes-out",
     "recovery",
     "tcp",
     "A send that a full queue refuses with FI_EAGAIN is sent anyway, so its retry arrives twice.",
     {.endpoint_state_size = sizeof(bool),
      .post = keep_refused_send,
      .operation_freeing = forget_stray_copy}},
    {"small-send-delivered-unheard",
     "recovery",
     "tcp",
     "A send of up to inject_size bytes reports delivery without hearing from its peer, even a "
     "stopped one.",
     {.post = complete_small_send_locally}},
    {"broken-connection-strands-reads",
     "recovery",
     "tcp",
     "A read that is outstanding when its connection breaks never completes.",
     {.complete = flush_all_but_reads}},
    {"failure-outlives-reinsertion",
     "recovery",
     "tcp",
     "Once a send to an address has failed, all later ones do, even after it is inserted afresh "
     "for a live peer.",
     {WITH_PEERS, .post = refuse_condemned, .complete = condemn_address}},
    {0},
};
