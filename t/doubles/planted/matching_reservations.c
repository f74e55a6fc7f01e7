/* Defects in messages that arrive before their receive, and in claims on them. */
#include "defect.h"
#include "mischief.h"

#include <string.h>
#include <unistd.h>

static bool is_claim(const struct operation *operation)
{
    const struct call *call = &operation->call;
    return call->direction == FI_RECV && (call->flags & (FI_PEEK | FI_CLAIM)) == FI_CLAIM;
}

/* A hold and the note stand in for `claimed`, so that no context leads to the reservation. */
static void reserve_anonymously(struct operation *operation, struct fi_cq_err_entry *entry)
{
    if (operation->claimed) {
        operation->claimed = false;
        operation->note = true;
        operation->holds++;
    }
    operation_report(operation, entry);
}

static ssize_t continue_reservation(struct operation *reservation, const struct operation *claim)
{
    reservation->call.context = claim->call.context;
    reservation->call.flags = claim->call.flags;
    reservation->iov_count = claim->iov_count;
    memcpy(reservation->iov, claim->iov, sizeof claim->iov);
    memcpy(reservation->descriptors, claim->descriptors, sizeof claim->descriptors);
    ssize_t status = operation_forward(reservation);
    if (status == 0) {
        reservation->note = false;
        reservation->holds--;
    }
    return status;
}

static ssize_t claim_oldest(struct operation *operation)
{
    if (!is_claim(operation))
        return operation_forward(operation);
    struct operation *oldest = TAILQ_FIRST(&operation->endpoint->operations);
    while (oldest && !oldest->note)
        oldest = TAILQ_NEXT(oldest, link);
    return oldest ? continue_reservation(oldest, operation) : operation_forward(operation);
}

static void await_absent_payload(struct operation *operation, struct fi_cq_err_entry *entry)
{
    bool empty = entry->err == 0 && entry->len == 0;
    if (!is_claim(operation) || !mischief_is_receive(operation) || !empty)
        operation_report(operation, entry);
}

/* A receive that completes at once has found its message waiting. */
static ssize_t note_waiting_message(struct operation *operation)
{
    ssize_t status = operation_forward(operation);
    if (status == 0 && mischief_is_receive(operation)) {
        operation->note = true;
        queue_drain(operation_queue(operation));
        operation->note = false;
    }
    return status;
}

/* It stops at the end of the buffer's last page, since the next may not be mapped. */
static void copy_whole_message(struct operation *operation, struct fi_cq_err_entry *entry)
{
    size_t length = operation_length(operation);
    if (operation->note && entry->err == FI_ETRUNC && length > 0) {
        unsigned char *end = mischief_byte(operation, length - 1) + 1;
        size_t room = -(uintptr_t)end % (size_t)getpagesize();
        /* Not every base says how much was cut off, but it was at least a byte. */
        size_t excess = entry->olen > 0 ? entry->olen : 1;
        memset(end, 0, excess < room ? excess : room);
    }
    operation_report(operation, entry);
}

const struct defect matching_reservation_defects[] = {
    {"claim-takes-oldest-reservation",
     "matching",
     "any",
     "A claim gets the message that was reserved first, whichever peek its context names.",
     {.post = claim_oldest, .complete = reserve_anonymously}},
    {"empty-claim-never-completes",
     "matching",
     "any",
     "The claim of a message of no bytes never completes.",
     {.complete = await_absent_payload}},
    {"unexpected-truncation-overruns",
     "matching",
     "tcp",
     "A receive that finds too long a message waiting reports the truncation, but writes past its "
     "buffer.",
     {.post = note_waiting_message, .complete = copy_whole_message}},
    {0},
};
