/* Making the libfabric call that posts a transfer. */
#include "atomic.h"

#include <rdma/fi_tagged.h>
#include <stdlib.h>

#define BYTES transfer->pieces->iov_base, transfer->size
#define DESCRIBED_BYTES BYTES, transfer->descriptors[0]
#define VECTOR transfer->pieces, transfer->descriptors, transfer->piece_count, peer

static uint64_t flags_of(const struct transfer *transfer)
{
    return transfer->form.flags | FI_COMPLETION | (transfer->form.has_data ? FI_REMOTE_CQ_DATA : 0);
}

static ssize_t call_untagged(enum call call, struct route route, const struct transfer *transfer,
                             void *context)
{
    struct fid_ep *endpoint = route.endpoint;
    fi_addr_t peer = route.address;
    switch (call) {
    case CALL_fi_inject:
        return fi_inject(endpoint, BYTES, peer);
    case CALL_fi_injectdata:
        return fi_injectdata(endpoint, BYTES, transfer->data, peer);
    case CALL_fi_send:
        return fi_send(endpoint, DESCRIBED_BYTES, peer, context);
    case CALL_fi_senddata:
        return fi_senddata(endpoint, DESCRIBED_BYTES, transfer->data, peer, context);
    case CALL_fi_sendv:
        return fi_sendv(endpoint, VECTOR, context);
    case CALL_fi_sendmsg:
        return fi_sendmsg(endpoint, &(struct fi_msg){VECTOR, context, transfer->data},
                          flags_of(transfer));
    case CALL_fi_recv:
        return fi_recv(endpoint, DESCRIBED_BYTES, peer, context);
    case CALL_fi_recvv:
        return fi_recvv(endpoint, VECTOR, context);
    case CALL_fi_recvmsg:
        return fi_recvmsg(endpoint, &(struct fi_msg){VECTOR, context, transfer->data},
                          flags_of(transfer));
    default:
        abort();
    }
}

#define TAGGED_MESSAGE                                         \
    &(struct fi_msg_tagged)                                    \
    {                                                          \
        VECTOR, tag, transfer->ignore, context, transfer->data \
    }

static ssize_t call_tagged(enum call call, struct route route, const struct transfer *transfer,
                           void *context)
{
    struct fid_ep *endpoint = route.endpoint;
    fi_addr_t peer = route.address;
    uint64_t tag = transfer->tag;
    switch (call) {
    case CALL_fi_tinject:
        return fi_tinject(endpoint, BYTES, peer, tag);
    case CALL_fi_tinjectdata:
        return fi_tinjectdata(endpoint, BYTES, transfer->data, peer, tag);
    case CALL_fi_tsend:
        return fi_tsend(endpoint, DESCRIBED_BYTES, peer, tag, context);
    case CALL_fi_tsenddata:
        return fi_tsenddata(endpoint, DESCRIBED_BYTES, transfer->data, peer, tag, context);
    case CALL_fi_tsendv:
        return fi_tsendv(endpoint, VECTOR, tag, context);
    case CALL_fi_tsendmsg:
        return fi_tsendmsg(endpoint, TAGGED_MESSAGE, flags_of(transfer));
    case CALL_fi_trecv:
        return fi_trecv(endpoint, DESCRIBED_BYTES, peer, tag, transfer->ignore, context);
    case CALL_fi_trecvv:
        return fi_trecvv(endpoint, VECTOR, tag, transfer->ignore, context);
    case CALL_fi_trecvmsg:
        return fi_trecvmsg(endpoint, TAGGED_MESSAGE, flags_of(transfer));
    default:
        abort();
    }
}

static ssize_t call_rma(enum call call, struct route route, const struct transfer *transfer,
                        void *context)
{
    struct fid_ep *endpoint = route.endpoint;
    fi_addr_t peer = route.address;
    const struct fi_rma_iov *remote = &transfer->remote;
    struct fi_msg_rma message = {VECTOR, remote, 1, context, transfer->data};
    switch (call) {
    case CALL_fi_read:
        return fi_read(endpoint, DESCRIBED_BYTES, peer, remote->addr, remote->key, context);
    case CALL_fi_readmsg:
        return fi_readmsg(endpoint, &message, flags_of(transfer));
    case CALL_fi_inject_write:
        return fi_inject_write(endpoint, BYTES, peer, remote->addr, remote->key);
    case CALL_fi_writemsg:
        return fi_writemsg(endpoint, &message, flags_of(transfer));
    default:
        abort();
    }
}

static ssize_t make_call(enum call call, struct route route, const struct transfer *transfer,
                         void *context)
{
    switch (transfer->form.kind) {
    case OPERATION_SEND:
    case OPERATION_RECV:
    case OPERATION_PEEK:
        return transfer->form.tagged ? call_tagged(call, route, transfer, context)
                                     : call_untagged(call, route, transfer, context);
    case OPERATION_READ:
    case OPERATION_WRITE:
        return call_rma(call, route, transfer, context);
    case OPERATION_ATOMIC:
    case OPERATION_ATOMIC_READ:
    case OPERATION_ATOMIC_FETCH:
    case OPERATION_ATOMIC_COMPARE:
        return atomic_call(call, route, transfer, context);
    }
    abort();
}

static void show_state(const struct operation *operation, enum page_operation_state state)
{
    if (operation->listing)
        atomic_store_explicit(&operation->listing->state, state, memory_order_relaxed);
}

static void note_result(struct page_thread *recorder, struct operation *operation, ssize_t result)
{
    if (result == -FI_EAGAIN) {
        page_count(recorder, COUNTER_RETRIES, operation->transfer.counterpart, 1);
        show_state(operation, PAGE_OPERATION_REFUSED);
    }
    if (result == 0 || (result == -FI_EAGAIN && !operation->was_refused))
        operation_record(recorder, operation, result ? PAGE_EVENT_REFUSED : PAGE_EVENT_POSTED, 0);
    operation->was_refused = result == -FI_EAGAIN;
}

ssize_t operation_post(struct rank *rank, struct page_thread *recorder, struct operation *operation)
{
    const struct transfer *transfer = &operation->transfer;
    struct transfer prefixed;
    if (prefix_size(rank) && operation_row(transfer->form.kind)->matching &&
        transfer->piece_count) {
        int failure = prefix_attach(rank, recorder, operation, &prefixed);
        if (failure)
            return failure;
        transfer = &prefixed;
    }
    struct route route = transfer->peer == ANY_PEER ? (struct route){rank->endpoint, FI_ADDR_UNSPEC}
                                                    : rank->peers.items[transfer->peer].route;
    if (operation->transfer.form.inject && !rank->has_injected)
        rank->has_injected = true;

    /* Set first: another thread may read the completion before the call has returned. */
    if (operation->was_refused)
        show_state(operation, PAGE_OPERATION_POSTED);
    atomic_store_explicit(&operation->state,
                          transfer->form.inject ? OPERATION_ENDED : OPERATION_POSTED,
                          memory_order_release);
    enum call call = call_choose(&transfer->form);
    page_set_call(recorder, call);
    ssize_t result = call_returned(recorder, make_call(call, route, transfer, &operation->context));
    if (result)
        operation->state = OPERATION_IDLE;
    note_result(recorder, operation, result);
    return result;
}
