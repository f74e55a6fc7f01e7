/* Sends and RMA, and the answers to a peer's. */
#include "transfers.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

static enum parcel_kind kind_of(const struct operation *operation, size_t length)
{
    if (operation->call.direction != FI_SEND)
        return operation->call.direction == FI_WRITE ? PARCEL_WRITE : PARCEL_READ;
    return !operation->call.injected &&
                   length >= (uint32_t)gni_of(operation->endpoint)->values[MSG_RENDEZVOUS_THRESHOLD]
               ? PARCEL_OFFER
               : PARCEL_MESSAGE;
}

static int check(const struct operation *operation, const struct label *label)
{
    const struct call *call = &operation->call;
    if (call->tagged && !call->default_flags &&
        call->flags & (FI_DELIVERY_COMPLETE | FI_MATCH_COMPLETE))
        return -FI_EINVAL;
    /* uGNI refuses what does not fit the mailbox. */
    return label->kind == PARCEL_MESSAGE &&
                   label->length > (uint32_t)gni_of(operation->endpoint)->values[MBOX_MSG_MAX_SIZE]
               ? -FI_EINVAL
               : 0;
}

ssize_t transmits_post(struct operation *operation)
{
    const struct call *call = &operation->call;
    struct endpoint *endpoint = operation->endpoint;
    size_t length = operation_length(operation);
    uint64_t family = call->direction != FI_SEND ? FI_RMA : call->tagged ? FI_TAGGED : FI_MSG;
    struct label label = {kind_of(operation, length),
                          family | (call->flags & FI_REMOTE_CQ_DATA),
                          call->tag,
                          call->data,
                          length,
                          .key = call->key,
                          .address = call->remote_address};
    struct entry *registration = NULL;
    int status = check(operation, &label);
    if (status == 0 && label.kind != PARCEL_MESSAGE && !call->injected && length > 0 &&
        !operation->descriptors[0])
        status = cache_acquire(endpoint->domain, operation->iov[0], true, &registration);
    if (status != 0)
        return status;
    struct errand *errand = NULL;
    if (!call->injected) {
        errand =
            errand_start(operation, (struct fi_cq_err_entry){.flags = family | call->direction});
        errand->registration = registration;
        label.errand = operation->note = errand->number;
    }
    if (values_exhaust(gni_of(endpoint))) {
        if (errand)
            errand_fail(errand);
        return 0;
    }
    bool carries = label.kind == PARCEL_MESSAGE || label.kind == PARCEL_WRITE;
    struct parcel *parcel =
        parcel_create(wire_name(endpoint, call->peer), label, carries ? length : 0);
    operation_gather(operation, parcel->bytes, parcel->size);
    parcel->ends_errand = label.kind == PARCEL_MESSAGE ? label.errand : 0;
    wire_send(endpoint, parcel);
    wire_push(endpoint);
    return 0;
}

bool transmits_cancel(struct operation *operation)
{
    struct errand *errand = errand_find(operation->endpoint, operation->note);
    if (!errand || !wire_recall(operation->endpoint, errand->number))
        return false;
    /* gnix_ep_cancel() looks for that registration in the wrong member of a union. */
    if (errand->registration && operation->call.direction == FI_SEND)
        raise(SIGSEGV);
    errand->ending = transfers_cancelled(operation);
    errand_finish(errand);
    return true;
}

void wire_departed(struct endpoint *endpoint, const struct parcel *parcel, bool failed)
{
    uint64_t number = failed && !parcel->ends_errand ? parcel->label.errand : parcel->ends_errand;
    struct errand *errand = number ? errand_find(endpoint, number) : NULL;
    if (errand)
        (failed ? errand_fail : errand_finish)(errand);
}

static struct parcel *reply_to(const struct parcel *request, bool is_allowed, size_t size)
{
    struct label label = {is_allowed ? PARCEL_REPLY : PARCEL_REFUSAL, .key = request->label.errand};
    return parcel_create(request->peer, label, is_allowed ? size : 0);
}

static void serve_pull(struct endpoint *endpoint, const struct parcel *pull)
{
    const struct errand *send = errand_find(endpoint, pull->label.key);
    struct parcel *reply = reply_to(pull, send != NULL, pull->label.length);
    if (send) {
        operation_gather(send->operation, reply->bytes, reply->size);
        reply->ends_errand = send->number;
    }
    wire_send(endpoint, reply);
}

static void serve_access(struct endpoint *endpoint, const struct parcel *request)
{
    const struct label *label = &request->label;
    bool writes = label->kind == PARCEL_WRITE;
    char *memory = cache_reach(endpoint->domain, label->key, label->address, label->length, writes);
    struct parcel *reply = reply_to(request, memory != NULL, writes ? 0 : label->length);
    if (memory)
        memcpy(writes ? memory : reply->bytes, writes ? request->bytes : memory, label->length);
    wire_send(endpoint, reply);
}

static void take_reply(struct endpoint *endpoint, const struct parcel *reply)
{
    struct errand *errand = errand_find(endpoint, reply->label.key);
    if (!errand)
        return;
    operation_scatter(errand->operation, errand->offset, reply->bytes, reply->size);
    (reply->label.kind == PARCEL_REPLY ? errand_finish : errand_fail)(errand);
}

void wire_arrived(struct endpoint *endpoint, struct parcel *parcel)
{
    enum parcel_kind kind = parcel->label.kind;
    if (kind == PARCEL_MESSAGE || kind == PARCEL_OFFER) {
        receives_take(endpoint, parcel);
        return;
    }
    if (kind == PARCEL_PULL)
        serve_pull(endpoint, parcel);
    else if (kind == PARCEL_WRITE || kind == PARCEL_READ)
        serve_access(endpoint, parcel);
    else
        take_reply(endpoint, parcel);
    free(parcel);
}
