/* Defects in which message a receive takes, and in what its completion says. */
#include "defect.h"
#include "mischief.h"

static ssize_t ignore_one_bit(struct operation *operation)
{
    if (operation->call.direction == FI_RECV && operation->call.tagged)
        operation->call.ignore |= UINT64_C(1) << 47;
    return operation_forward(operation);
}

static ssize_t forget_source_of_wildcard(struct operation *operation)
{
    if (operation->call.direction == FI_RECV && operation->call.ignore != 0)
        operation->call.peer = FI_ADDR_UNSPEC;
    return operation_forward(operation);
}

/* A receive that completes at once has found its message waiting. */
static ssize_t note_unexpected(struct operation *operation)
{
    ssize_t status = operation_forward(operation);
    if (status == 0 && mischief_is_receive(operation) && operation->call.ignore != 0) {
        operation->note = true;
        queue_drain(operation_queue(operation));
        operation->note = false;
    }
    return status;
}

static void report_own_tag(struct operation *operation, struct fi_cq_err_entry *entry)
{
    if (operation->note)
        entry->tag = operation->call.tag;
    operation_report(operation, entry);
}

static void cap_peeked_length(struct operation *operation, struct fi_cq_err_entry *entry)
{
    if ((operation->call.flags & FI_PEEK) && entry->len > 64 * KIB)
        entry->len = 64 * KIB;
    operation_report(operation, entry);
}

/* The peek reserves nothing, and the claim is an ordinary receive of the tag that it saw. */
static ssize_t claim_without_reserving(struct operation *operation)
{
    struct call *call = &operation->call;
    uint64_t flags = call->flags;
    if (operation->claimed) {
        call->tag = operation->note;
        call->ignore = 0;
        if (flags & FI_DISCARD)
            call->flags |= FI_PEEK;
    }
    call->flags &= ~FI_CLAIM;
    ssize_t status = operation_forward(operation);
    call->flags = flags;
    return status;
}

static void note_peeked_tag(struct operation *operation, struct fi_cq_err_entry *entry)
{
    operation->note = entry->tag;
    operation_report(operation, entry);
}

static void lose_later_releases(struct operation *operation, struct fi_cq_err_entry *entry)
{
    size_t *releases = operation->endpoint->state;
    if (entry->err == 0 && (entry->flags & FI_MULTI_RECV) && (*releases)++ > 0) {
        entry->flags &= ~FI_MULTI_RECV;
        /* Some bases report a release in an entry of its own. */
        if (!(entry->flags & FI_RECV))
            return;
    }
    operation_report(operation, entry);
}

const struct defect matching_defects[] = {
    {"tag-bit-unchecked",
     "matching",
     "any",
     "Bit 47 of the tag takes no part in matching.",
     {.post = ignore_one_bit}},
    {"wildcard-forgets-source",
     "matching",
     "any",
     "A directed receive that has an ignore mask takes messages from any sender.",
     {.post = forget_source_of_wildcard}},
    {"unexpected-reports-own-tag",
     "matching",
     "any",
     "A wildcard receive that finds its message waiting reports its own tag, not the sender's.",
     {.post = note_unexpected, .complete = report_own_tag}},
    {"peek-length-capped",
     "matching",
     "any",
     "A peek at a message of more than 64 KiB reports only the length of its first fragment.",
     {.complete = cap_peeked_length}},
    {"claim-reserves-nothing",
     "matching",
     "any",
     "A claimed message stays in the queue, where another receive or peek can take it.",
     {.post = claim_without_reserving, .complete = note_peeked_tag}},
    {"multi-release-lost",
     "matching",
     "any",
     "Only an endpoint's first multi-receive buffer has its release reported.",
     {.endpoint_state_size = sizeof(size_t), .complete = lose_later_releases}},
    {0},
};
