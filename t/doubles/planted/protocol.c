/* Defects in the eager and rendezvous protocols that carry a message. */
#include "defect.h"
#include "mischief.h"

#include <string.h>

static ssize_t let_small_overtake(struct operation *operation)
{
    if (!mischief_is_send(operation) || operation_length(operation) < 128 * KIB)
        return operation_forward(operation);
    /* Long enough for the next step of a scenario to begin. */
    mischief_forward_later(operation, 20 * MS);
    return 0;
}

static ssize_t return_buffer_early_if(bool affected, struct operation *operation)
{
    if (!affected)
        return mischief_forward_in_order(operation);
    mischief_preempt(operation, 0);
    mischief_forward_later(operation, 1 * MS);
    return 0;
}

static ssize_t complete_vector_early(struct operation *operation)
{
    return return_buffer_early_if(mischief_is_send(operation) && operation->iov_count > 1 &&
                                      operation_length(operation) > 32 * KIB,
                                  operation);
}

static ssize_t keep_largest_inject(struct operation *operation)
{
    return return_buffer_early_if(
        operation->call.direction == FI_SEND && operation->call.injected &&
            operation_length(operation) == operation->endpoint->inject_size,
        operation);
}

static bool holds_message(const struct operation *operation, const struct fi_cq_err_entry *entry)
{
    return mischief_is_receive(operation) && entry->err == 0 && entry->len > 0 &&
           entry->len <= operation_length(operation);
}

static void zero_short_fragment(struct operation *operation, struct fi_cq_err_entry *entry)
{
    size_t tail = entry->len % (8 * KIB);
    if (holds_message(operation, entry) && entry->len > 8 * KIB && tail < 8)
        for (size_t i = entry->len - tail; i < entry->len; i++)
            *mischief_byte(operation, i) = 0;
    operation_report(operation, entry);
}

/* It stays within the last word, and so on a page that is mapped. */
static void pad_to_word(struct operation *operation, struct fi_cq_err_entry *entry)
{
    if (holds_message(operation, entry) && (uintptr_t)mischief_byte(operation, 0) % 4 != 0 &&
        operation->iov_count == 1) {
        unsigned char *end = mischief_byte(operation, entry->len - 1) + 1;
        memset(end, 0, -(uintptr_t)end % 4);
    }
    operation_report(operation, entry);
}

static void lose_data_flag(struct operation *operation, struct fi_cq_err_entry *entry)
{
    if (mischief_is_receive(operation) && entry->len > 16 * KIB)
        entry->flags &= ~FI_REMOTE_CQ_DATA;
    operation_report(operation, entry);
}

struct last_sender {
    pthread_t thread;
    void *context;
    size_t handovers;
};

static ssize_t race_for_context(struct operation *operation)
{
    ssize_t status = operation_forward(operation);
    if (status != 0 || !mischief_is_send(operation))
        return status;
    struct last_sender *last = operation->endpoint->state;
    void *context = operation->call.context;
    if (last->context && !pthread_equal(last->thread, pthread_self()) && ++last->handovers % 4 == 0)
        operation->call.context = last->context;
    last->thread = pthread_self();
    last->context = context;
    return 0;
}

const struct defect protocol_defects[] = {
    {"eager-overtakes-rendezvous",
     "matching",
     "any",
     "A send of 128 KiB or more is overtaken by a smaller one posted right after it.",
     {.post = let_small_overtake}},
    {"vector-send-completes-early",
     "matching",
     "any",
     "A send of several pieces and more than 32 KiB completes before its buffer has been read.",
     {.post = complete_vector_early}},
    {"largest-inject-not-copied",
     "matching",
     "any",
     "An inject of exactly inject_size bytes is read after the call has returned.",
     {.post = keep_largest_inject}},
    {"short-fragment-zeroed",
     "matching",
     "any",
     "A message that ends 1 to 7 bytes past a multiple of 8 KiB has zeros for those bytes.",
     {.complete = zero_short_fragment}},
    {"misaligned-receive-padded",
     "matching",
     "any",
     "A receive at a misaligned address writes up to 3 bytes past the end of the message.",
     {.complete = pad_to_word}},
    {"rendezvous-loses-data-flag",
     "matching",
     "any",
     "A message of more than 16 KiB completes without FI_REMOTE_CQ_DATA.",
     {.complete = lose_data_flag}},
    {"threads-share-context",
     "matching",
     "any",
     "Now and then a send completes with the context of another thread's send.",
     {.endpoint_state_size = sizeof(struct last_sender), .post = race_for_context}},
    {0},
};
