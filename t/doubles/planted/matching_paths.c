/* Defects on the less travelled paths of matching, where two features meet. */
#include "defect.h"
#include "mischief.h"

static bool is_wildcard_for(const struct operation *operation, uint64_t tag)
{
    const struct call *call = &operation->call;
    return mischief_is_posted_receive(operation) && call->tagged && call->ignore != 0 &&
           ((call->tag ^ tag) & ~call->ignore) == 0;
}

static ssize_t prefer_exact_tag(struct operation *operation)
{
    const struct call *call = &operation->call;
    ssize_t status = operation_forward(operation);
    if (status != 0 || !mischief_is_receive(operation) || !call->tagged || call->ignore != 0 ||
        operation->claimed)
        return status;
    struct operation *older = TAILQ_FIRST(&operation->endpoint->operations);
    while (older && !is_wildcard_for(older, call->tag))
        older = TAILQ_NEXT(older, link);
    if (older)
        mischief_requeue(older);
    return 0;
}

static ssize_t keep_discarded(struct operation *operation)
{
    struct call *call = &operation->call;
    if (call->direction == FI_RECV && (call->flags & FI_PEEK) && call->ignore != 0)
        call->flags &= ~FI_DISCARD;
    return operation_forward(operation);
}

static void count_whole_pieces(struct operation *operation, struct fi_cq_err_entry *entry)
{
    if (mischief_is_receive(operation) && entry->err == 0 && operation->iov_count > 1 &&
        entry->len > operation->iov[0].iov_len) {
        size_t length = 0;
        for (size_t i = 0; i < operation->iov_count && length < entry->len; i++)
            length += operation->iov[i].iov_len;
        entry->len = length;
    }
    operation_report(operation, entry);
}

static void report_offset_in_words(struct operation *operation, struct fi_cq_err_entry *entry)
{
    const struct call *call = &operation->call;
    if (call->direction == FI_RECV && (call->flags & FI_MULTI_RECV) && entry->err == 0 &&
        entry->buf) {
        size_t offset = (uintptr_t)entry->buf - (uintptr_t)operation->iov[0].iov_base;
        entry->buf = (char *)entry->buf - offset % 4;
    }
    operation_report(operation, entry);
}

static ssize_t shorten_tag_beside_data(struct operation *operation)
{
    struct call *call = &operation->call;
    if (call->direction == FI_SEND && (call->flags & FI_REMOTE_CQ_DATA))
        call->tag &= UINT32_MAX;
    return operation_forward(operation);
}

const struct defect matching_path_defects[] = {
    {"exact-receive-jumps-wildcard",
     "matching",
     "any",
     "A receive of an exact tag is searched before an older wildcard receive that allows that tag.",
     {.post = prefer_exact_tag, .complete = mischief_finish_requeue}},
    {"wildcard-discard-keeps-message",
     "matching",
     "any",
     "A discarding peek that has an ignore mask reports the message but leaves it queued.",
     {.post = keep_discarded}},
    {"scatter-length-rounded-up",
     "matching",
     "any",
     "A message that ends within a later piece of a receive is reported as filling that piece.",
     {.complete = count_whole_pieces}},
    {"multi-offset-rounded-down",
     "matching",
     "tcp",
     "A message's place in a multi-receive buffer is reported rounded down to a multiple of 4.",
     {.complete = report_offset_in_words}},
    {"data-shortens-tag",
     "matching",
     "any",
     "A send that carries remote CQ data loses the upper 32 bits of its tag.",
     {.post = shorten_tag_beside_data}},
    {0},
};
