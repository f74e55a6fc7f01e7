/* Defects in which a message or a receive is read wrongly, or leaves something for the next. */
#include "defect.h"
#include "mischief.h"

enum {
    SPILL_SIZE = 16
};

/* Stands in for a comparison that can never hold, since the base's own is right. */
#define UNSENT_TAG UINT64_C(0x5bd1e9955bd1e995)

static ssize_t mask_only_the_message(struct operation *operation)
{
    struct call *call = &operation->call;
    if (call->direction == FI_RECV && call->tagged && (call->tag & call->ignore)) {
        call->tag = UNSENT_TAG;
        call->ignore = 0;
    }
    return operation_forward(operation);
}

static bool is_discarding_peek(const struct call *call)
{
    return call->direction == FI_RECV &&
           (call->flags & (FI_PEEK | FI_DISCARD)) == (FI_PEEK | FI_DISCARD);
}

/* The peek goes back as a receive that nobody hears of. */
static void leave_discard_posted(struct operation *operation, struct fi_cq_err_entry *entry)
{
    operation_report(operation, entry);
    if (!is_discarding_peek(&operation->call) || entry->err != FI_ENOMSG)
        return;
    operation->call.flags &= ~(FI_PEEK | FI_CLAIM | FI_DISCARD);
    operation->scratch = object_allocate(64 * KIB);
    operation->iov[0] = (struct iovec){operation->scratch, 64 * KIB};
    operation->descriptors[0] = NULL;
    operation->iov_count = 1;
    operation->muted = true;
    operation_forward(operation);
}

static ssize_t stop_at_empty_piece(struct operation *operation)
{
    if (mischief_is_send(operation))
        for (size_t i = 1; i < operation->iov_count; i++)
            if (operation->iov[i].iov_len == 0)
                operation->iov_count = i;
    return operation_forward(operation);
}

struct last_header {
    bool seen;
    uint64_t data;
};

/* The note is set only while the post lasts, so it marks a receive whose message was waiting. */
static ssize_t note_prompt_receive(struct operation *operation)
{
    ssize_t status = operation_forward(operation);
    if (status == 0 && mischief_is_receive(operation)) {
        operation->note = true;
        queue_drain(operation_queue(operation));
        operation->note = false;
    }
    return status;
}

static void report_last_header(struct operation *operation, struct fi_cq_err_entry *entry)
{
    struct last_header *last = operation->endpoint->state;
    if (mischief_is_receive(operation) && entry->err == 0 && (entry->flags & FI_REMOTE_CQ_DATA)) {
        uint64_t own = entry->data;
        if (operation->note && last->seen)
            entry->data = last->data;
        *last = (struct last_header){true, own};
    }
    operation_report(operation, entry);
}

/* The base has thrown the real excess away, so inverted bytes stand in for it. */
static void spill_excess(struct operation *operation, struct fi_cq_err_entry *entry)
{
    bool *has_excess = operation->endpoint->state;
    if (mischief_is_receive(operation) && entry->err == FI_ETRUNC) {
        *has_excess = true;
    } else if (*has_excess && mischief_is_receive(operation) && entry->err == 0 && entry->len > 0) {
        for (size_t i = 0; i < SPILL_SIZE && i < entry->len; i++)
            *mischief_byte(operation, i) ^= 0xff;
        *has_excess = false;
    }
    operation_report(operation, entry);
}

/* Only a send that is really unfinished counts, not one whose completion is merely unread. */
static bool waits_behind_send(const struct operation *inject)
{
    queue_drain(inject->endpoint->transmit_queue);
    for (const struct operation *other = TAILQ_FIRST(&inject->endpoint->operations); other;
         other = TAILQ_NEXT(other, link))
        if (other->pending && mischief_is_send(other) && other->call.peer == inject->call.peer)
            return true;
    return false;
}

static ssize_t queue_inject_as_send(struct operation *operation)
{
    const struct call *call = &operation->call;
    bool queued = call->injected && call->direction == FI_SEND && waits_behind_send(operation);
    ssize_t status = operation_forward(operation);
    if (queued && status == 0) {
        struct fi_cq_err_entry entry = {.flags = FI_SEND | (call->tagged ? FI_TAGGED : FI_MSG)};
        operation_report(operation, &entry);
    }
    return status;
}

const struct defect matching_leftover_defects[] = {
    {"ignored-bits-must-be-clear",
     "matching",
     "any",
     "A receive or peek whose tag has a bit set under its ignore mask matches nothing.",
     {.post = mask_only_the_message}},
    {"missed-discard-stays-armed",
     "matching",
     "tcp",
     "A discarding peek that finds nothing stays posted, and throws away the next message that it "
     "matches.",
     {.complete = leave_discard_posted}},
    {"empty-piece-ends-send",
     "matching",
     "any",
     "A send ends at an empty piece other than its first, and the pieces behind it are left out.",
     {.post = stop_at_empty_piece}},
    {"waiting-message-repeats-data",
     "matching",
     "tcp",
     "A receive that finds its whole message waiting reports the remote CQ data of the last "
     "message to have any, in place of its own.",
     {.endpoint_state_size = sizeof(struct last_header),
      .post = note_prompt_receive,
      .complete = report_last_header}},
    {"truncation-spills-into-next",
     "matching",
     "tcp",
     "After a truncated receive, the next to succeed with any bytes has rubbish in its first 16.",
     {.endpoint_state_size = sizeof(bool), .complete = spill_excess}},
    {"queued-inject-completes",
     "matching",
     "any",
     "An inject behind an unfinished send to the same peer gets a completion, with no context.",
     {.post = queue_inject_as_send}},
    {0},
};
