/* Defects in tearing down connections and endpoints, and in what goes down with them. */
#include "../wrap/clock.h"
#include "defect.h"
#include "mischief.h"

static void fail_only_the_first(struct operation *operation, struct fi_cq_err_entry *entry)
{
    if (mischief_is_failed_send(operation, entry))
        for (struct operation *other = TAILQ_NEXT(operation, link); other;
             other = TAILQ_NEXT(other, link))
            if (mischief_is_send(other) && other->call.peer == operation->call.peer)
                other->muted = true;
    operation_report(operation, entry);
}

static void flush_shared_receives(struct operation *operation, struct fi_cq_err_entry *entry)
{
    struct endpoint *endpoint = operation->endpoint;
    if (mischief_is_failed_send(operation, entry) && endpoint->object.base.fid)
        for (const struct operation *other = TAILQ_FIRST(&endpoint->operations); other;
             other = TAILQ_NEXT(other, link))
            if (mischief_is_posted_receive(other) && other->call.peer == FI_ADDR_UNSPEC)
                endpoint_forward_cancel(endpoint, other->call.context);
    operation_report(operation, entry);
}

/* A base may flush a broken connection with FI_ECANCELED, so the note tells real cancels apart. */
static void accept_torn_message(struct operation *operation, struct fi_cq_err_entry *entry)
{
    if (mischief_is_receive(operation) && !operation->note && entry->err != 0 &&
        entry->err != FI_ETRUNC && operation->endpoint->object.base.fid) {
        entry->err = 0;
        entry->len = operation_length(operation);
    }
    operation_report(operation, entry);
}

static void orphan_sibling_receives(struct endpoint *endpoint)
{
    int64_t *closed_us = endpoint->domain->state;
    *closed_us = clock_now_us();
}

static void drop_orphaned(struct operation *operation, struct fi_cq_err_entry *entry)
{
    const int64_t *closed_us = operation->endpoint->domain->state;
    if (!mischief_is_receive(operation) || (int64_t)operation->note >= *closed_us)
        operation_report(operation, entry);
}

enum {
    WATCHED_PEERS = 64
};

struct connections {
    int64_t last_send_us[WATCHED_PEERS];
};

static ssize_t send_into_reaped_connection(struct operation *operation)
{
    const struct call *call = &operation->call;
    if (call->direction != FI_SEND || call->peer >= WATCHED_PEERS)
        return operation_forward(operation);
    struct connections *connections = operation->endpoint->state;
    int64_t last_us = connections->last_send_us[call->peer];
    int64_t now_us = clock_now_us();
    connections->last_send_us[call->peer] = now_us;
    if (last_us == 0 || now_us - last_us < 3000 * MS)
        return operation_forward(operation);
    mischief_preempt(operation, 0);
    return 0;
}

const struct defect recovery_connection_defects[] = {
    {"only-first-send-fails",
     "recovery",
     "tcp",
     "Of several sends outstanding to a peer that dies, one fails and the later ones never "
     "complete.",
     {.complete = fail_only_the_first}},
    {"failure-flushes-receives",
     "recovery",
     "tcp",
     "A failed send to one peer cancels the endpoint's receives from any source.",
     {.complete = flush_shared_receives}},
    {"torn-message-succeeds",
     "recovery",
     "tcp",
     "A receive whose sender dies in the middle of the message succeeds, at full length.",
     {.cancel = mischief_note_cancel, .complete = accept_torn_message}},
    {"close-orphans-sibling-receives",
     "recovery",
     "any",
     "Receives that are posted when another endpoint of their domain closes never complete.",
     {.domain_state_size = sizeof(int64_t),
      .endpoint_closing = orphan_sibling_receives,
      .post = mischief_note_time,
      .complete = drop_orphaned}},
    {"idle-connection-drops-first",
     "recovery",
     "tcp",
     "The first message to a peer after 3 s without one is dropped, with success.",
     {.endpoint_state_size = sizeof(struct connections), .post = send_into_reaped_connection}},
    {0},
};
