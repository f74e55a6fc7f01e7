/* Defects in keeping track of messages that take several packets. */
#include "defect.h"
#include "mischief.h"

#include <string.h>

#define FRAGMENT_SIZE (16 * KIB)

static bool is_rendezvous_to(const struct operation *operation, fi_addr_t peer)
{
    return mischief_is_send(operation) && operation->call.peer == peer &&
           operation_length(operation) > 64 * KIB;
}

/* Each in turn takes the context of the next, so the rest still complete oldest first. */
static void acknowledge_oldest(struct operation *operation, struct fi_cq_err_entry *entry)
{
    fi_addr_t peer = operation->call.peer;
    if (entry->err == 0 && is_rendezvous_to(operation, peer))
        for (struct operation *older = TAILQ_PREV(operation, operation_list, link); older;
             older = TAILQ_PREV(older, operation_list, link))
            if (older->pending && is_rendezvous_to(older, peer)) {
                void *context = older->call.context;
                older->call.context = operation->call.context;
                operation->call.context = context;
            }
    operation_report(operation, entry);
}

static void restart_piece(unsigned char *message, size_t start, size_t end)
{
    size_t boundary = (start + FRAGMENT_SIZE - 1) / FRAGMENT_SIZE * FRAGMENT_SIZE;
    if (boundary < end)
        memmove(message + boundary, message + start, end - boundary);
}

static ssize_t forget_offset_in_piece(struct operation *operation)
{
    size_t count = operation->iov_count;
    if (!mischief_is_send(operation) || count < 2 || operation_length(operation) <= FRAGMENT_SIZE)
        return operation_forward(operation);
    unsigned char *message = mischief_bounce(operation);
    size_t start = 0;
    for (size_t i = 0; i < count; i++) {
        size_t end = start + operation->call.iov[i].iov_len;
        restart_piece(message, start, end);
        start = end;
    }
    return operation_forward(operation);
}

const struct defect protocol_long_message_defects[] = {
    {"rendezvous-completes-oldest-send",
     "matching",
     "any",
     "When sends of more than 64 KiB to one peer are received out of order, the oldest is reported "
     "in place of the one that finished.",
     {.complete = acknowledge_oldest}},
    {"fragment-restarts-piece",
     "matching",
     "any",
     "When a 16 KiB fragment of a send crosses into another piece, the next one starts that piece "
     "again.",
     {.post = forget_offset_in_piece}},
    {0},
};
