/* Matching, and the receiver's pull of a rendezvous. */
#include "transfers.h"

#include <stdlib.h>
#include <string.h>

static bool allows(const struct operation *receive, const struct parcel *message)
{
    const struct call *call = &receive->call;
    if (call->tagged != ((message->label.flags & FI_TAGGED) != 0) ||
        (call->tagged && ((call->tag ^ message->label.tag) & ~call->ignore)))
        return false;
    if (call->peer == FI_ADDR_UNSPEC)
        return true;
    struct name source = wire_name(receive->endpoint, call->peer);
    return memcmp(&source, &message->peer, sizeof source) == 0;
}

static struct fi_cq_err_entry describe(const struct parcel *message)
{
    const struct label *label = &message->label;
    return (struct fi_cq_err_entry){.flags = FI_RECV | label->flags,
                                    .len = label->length,
                                    .data = label->data,
                                    .tag = label->tag};
}

static size_t least_room(const struct operation *receive)
{
    size_t least = 0;
    fi_getopt(receive->endpoint->object.base.fid, FI_OPT_ENDPOINT, FI_OPT_MIN_MULTI_RECV, &least,
              &(size_t){sizeof least});
    return least ? least : 1;
}

static struct errand *make_room(struct operation *receive, const struct parcel *message)
{
    struct receiver *receiver = receive->scratch;
    bool discards = receive->call.flags & FI_DISCARD;
    size_t room = discards ? 0 : operation_length(receive) - receiver->used;
    struct errand *errand = errand_start(receive, describe(message));
    struct fi_cq_err_entry *ending = &errand->ending;
    errand->offset = receiver->used;
    if (!discards && ending->len > room) {
        ending->olen = ending->len - room;
        ending->len = room;
        ending->err = ending->prov_errno = FI_ETRUNC;
    }
    if (receive->call.flags & FI_MULTI_RECV) {
        ending->buf = (char *)receive->iov->iov_base + receiver->used;
        receiver->used += ending->len;
    }
    receiver->is_taken =
        !(receive->call.flags & FI_MULTI_RECV) || room - ending->len < least_room(receive);
    receiver->errands++;
    return errand;
}

/* Takes over the message. */
static void deliver(struct operation *receive, struct parcel *message)
{
    struct errand *errand = make_room(receive, message);
    size_t size = receive->call.flags & FI_DISCARD ? 0 : errand->ending.len;
    if (message->label.kind == PARCEL_MESSAGE) {
        operation_scatter(receive, errand->offset, message->bytes, size);
        errand_finish(errand);
    } else if (values_exhaust(gni_of(receive->endpoint))) {
        errand_fail(errand); /* And the sender is told nothing. */
    } else {
        struct label pull = {PARCEL_PULL, .length = size, .errand = errand->number,
                             .key = message->label.errand};
        wire_send(receive->endpoint, parcel_create(message->peer, pull, 0));
    }
    free(message);
}

void receives_take(struct endpoint *endpoint, struct parcel *message)
{
    struct operation *receive = TAILQ_FIRST(&endpoint->operations);
    for (; receive; receive = TAILQ_NEXT(receive, link)) {
        const struct receiver *receiver = receive->scratch;
        if (receiver && !receiver->is_taken && allows(receive, message)) {
            deliver(receive, message);
            return;
        }
    }
    TAILQ_INSERT_TAIL(&((struct gni_endpoint *)endpoint->state)->unexpected, message, link);
}

static struct parcel *find_message(const struct operation *receive)
{
    bool claims = (receive->call.flags & (FI_PEEK | FI_CLAIM)) == FI_CLAIM;
    struct parcel *message =
        TAILQ_FIRST(&((struct gni_endpoint *)receive->endpoint->state)->unexpected);
    while (message &&
           !(claims ? message->claimer == receive : !message->claimer && allows(receive, message)))
        message = TAILQ_NEXT(message, link);
    return message;
}

static void peek(struct operation *receive, struct parcel *message)
{
    struct fi_cq_err_entry entry = {.flags = FI_RECV | FI_TAGGED, .err = FI_ENOMSG};
    ((struct receiver *)receive->scratch)->is_taken = true;
    if (message) {
        entry = describe(message);
        message->claimer = receive->call.flags & FI_CLAIM ? receive : NULL;
    }
    operation_complete(receive, &entry);
}

ssize_t receives_post(struct operation *receive)
{
    struct gni_endpoint *state = receive->endpoint->state;
    uint64_t flags = receive->call.flags;
    free(receive->scratch);
    const struct receiver *receiver = receive->scratch = object_allocate(sizeof *receiver);
    receive->pending = true;
    struct parcel *message = find_message(receive);
    if (flags & FI_PEEK && !(message && flags & FI_DISCARD)) {
        peek(receive, message);
        return 0;
    }
    for (; message; message = receiver->is_taken ? NULL : find_message(receive)) {
        TAILQ_REMOVE(&state->unexpected, message, link);
        deliver(receive, message);
    }
    return 0;
}

bool receives_cancel(struct operation *receive)
{
    struct receiver *receiver = receive->scratch;
    if (receiver->is_taken || receiver->errands)
        return false;
    struct fi_cq_err_entry entry = transfers_cancelled(receive);
    receiver->is_taken = true;
    operation_complete(receive, &entry);
    return true;
}
