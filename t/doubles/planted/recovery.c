/* Defects in waiting, retransmission and the handling of peers that fail or come back. */
#include "../wrap/clock.h"
#include "defect.h"
#include "mischief.h"

#include <limits.h>
#include <string.h>

static int take_as_seconds(int timeout_ms)
{
    return timeout_ms < 0 || timeout_ms > INT_MAX / 1000 ? -1 : timeout_ms * 1000;
}

static bool report_held_entry(struct operation *operation)
{
    operation_report(operation, operation->scratch);
    return true;
}

static void miss_sleeper(struct operation *operation, struct fi_cq_err_entry *entry)
{
    if (!mischief_is_receive(operation) || operation_queue(operation)->sleepers == 0) {
        operation_report(operation, entry);
        return;
    }
    operation->scratch = memcpy(object_allocate(sizeof *entry), entry, sizeof *entry);
    operation_defer(operation, 3600000 * MS, report_held_entry);
}

static void wait_for_sends(struct endpoint *endpoint)
{
    /* Only a send that is really stuck counts, not one whose completion is merely unread. */
    queue_drain(endpoint->transmit_queue);
    const struct operation *operation = TAILQ_FIRST(&endpoint->operations);
    while (operation && !(operation->pending && mischief_is_send(operation)))
        operation = TAILQ_NEXT(operation, link);
    if (operation)
        mischief_stall();
}

/* Small sends are spared, or a slow connection set-up would trip every scenario. */
static bool is_slow_send(const struct operation *operation, const struct fi_cq_err_entry *entry,
                         int64_t limit_us)
{
    return mischief_is_send(operation) && entry->err == 0 && operation_length(operation) >= KIB &&
           clock_now_us() - (int64_t)operation->note > limit_us;
}

static void retransmit_slow_send(struct operation *operation, struct fi_cq_err_entry *entry)
{
    if (is_slow_send(operation, entry, 200 * MS)) {
        mischief_bounce(operation);
        operation->muted = true;
        mischief_forward_later(operation, 0);
    }
    operation_report(operation, entry);
}

static void time_out_slow_send(struct operation *operation, struct fi_cq_err_entry *entry)
{
    if (is_slow_send(operation, entry, 750 * MS))
        entry->err = FI_ETIMEDOUT;
    operation_report(operation, entry);
}

static void repeat_at_wrap(struct operation *operation, struct fi_cq_err_entry *entry)
{
    size_t *acknowledged = operation->endpoint->state;
    if (mischief_is_send(operation) && ++*acknowledged % 2048 == 0)
        operation_report(operation, entry);
    operation_report(operation, entry);
}

static void lose_context_of_failure(struct operation *operation, struct fi_cq_err_entry *entry)
{
    if (mischief_is_failed_send(operation, entry))
        operation->call.context = NULL;
    operation_report(operation, entry);
}

struct failure {
    bool happened;
    fi_addr_t peer;
};

static void note_failure(struct operation *operation, struct fi_cq_err_entry *entry)
{
    struct failure *failure = operation->endpoint->state;
    if (mischief_is_failed_send(operation, entry))
        *failure = (struct failure){true, operation->call.peer};
    operation_report(operation, entry);
}

static ssize_t block_other_peers(struct operation *operation)
{
    const struct failure *failure = operation->endpoint->state;
    if (failure->happened && operation->call.direction == FI_SEND &&
        operation->call.peer != failure->peer)
        return -FI_EAGAIN;
    return operation_forward(operation);
}

struct reused_slot {
    bool vacant;
    bool stale;
    fi_addr_t peer;
};

static void vacate_slot(struct domain *domain)
{
    struct reused_slot *slot = domain->state;
    slot->vacant = true;
}

static void reuse_slot(struct domain *domain, fi_addr_t address)
{
    struct reused_slot *slot = domain->state;
    if (slot->vacant)
        *slot = (struct reused_slot){.stale = true, .peer = address};
}

static ssize_t drop_first_to_slot(struct operation *operation)
{
    struct reused_slot *slot = operation->endpoint->domain->state;
    if (!slot->stale || operation->call.direction != FI_SEND || operation->call.peer != slot->peer)
        return operation_forward(operation);
    slot->stale = false;
    mischief_preempt(operation, 0);
    return 0;
}

const struct defect recovery_defects[] = {
    {"timeout-in-seconds",
     "recovery",
     "any",
     "fi_cq_sread takes its timeout as seconds.",
     {.adjust_timeout_ms = take_as_seconds}},
    {"wake-up-lost",
     "recovery",
     "any",
     "A receive that completes while its owner sleeps in fi_cq_sread is hidden until the next "
     "post.",
     {.post = mischief_forward_in_order, .complete = miss_sleeper}},
    {"close-waits-for-sends",
     "recovery",
     "any",
     "Closing an endpoint hangs if a send is still waiting for its peer.",
     {.endpoint_closing = wait_for_sends}},
    {"slow-send-duplicated",
     "recovery",
     "any",
     "A send of 1 KiB or more that has waited 200 ms is retransmitted, and arrives twice.",
     {.post = mischief_note_time, .complete = retransmit_slow_send}},
    {"slow-receiver-fails-send",
     "recovery",
     "any",
     "A send of 1 KiB or more that has waited 750 ms for a live peer ends in FI_ETIMEDOUT.",
     {.post = mischief_note_time, .complete = time_out_slow_send}},
    {"sequence-wrap-completes-twice",
     "recovery",
     "any",
     "Every 2048th send of an endpoint completes twice.",
     {.endpoint_state_size = sizeof(size_t), .complete = repeat_at_wrap}},
    {"failed-send-loses-context",
     "recovery",
     "tcp",
     "The error entry of a send to a failed peer has no context.",
     {.complete = lose_context_of_failure}},
    {"failed-peer-blocks-others",
     "recovery",
     "tcp",
     "Once a send to one peer has failed, sends to all others get FI_EAGAIN for ever.",
     {.endpoint_state_size = sizeof(struct failure),
      .post = block_other_peers,
      .complete = note_failure}},
    {"reinserted-peer-misses-first",
     "recovery",
     "any",
     "The first message to an address inserted after a removal is dropped, with success.",
     {.domain_state_size = sizeof(struct reused_slot),
      .address_removed = vacate_slot,
      .address_inserted = reuse_slot,
      .post = drop_first_to_slot}},
    {0},
};
