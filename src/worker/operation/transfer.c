/* Making the libfabric call that posts a transfer. */
#include "atomic.h"

#include <rdma/fi_tagged.h>
#include <stdlib.h>

struct call_site {
    struct route route;
    void *context;
};

static ssize_t call_with_vector(enum call call, const struct call_site *site,
                                const struct transfer *transfer)
{
    struct fid_ep *endpoint = site->route.endpoint;
    uint64_t flags =
        transfer->form.flags | FI_COMPLETION | (transfer->form.has_data ? FI_REMOTE_CQ_DATA : 0);
#define MEMORY_AND_PEER \
    transfer->pieces, transfer->descriptors, transfer->piece_count, site->route.address
    struct fi_msg plain = {MEMORY_AND_PEER, site->context, transfer->data};
    struct fi_msg_tagged tagged = {MEMORY_AND_PEER, transfer->tag, transfer->ignore, site->context,
                                   transfer->data};
    struct fi_msg_rma rma = {MEMORY_AND_PEER, &transfer->remote, 1, site->context, transfer->data};
    switch (call) {
    case CALL_fi_sendmsg:
        return fi_sendmsg(endpoint, &plain, flags);
    case CALL_fi_recvmsg:
        return fi_recvmsg(endpoint, &plain, flags);
    case CALL_fi_tsendmsg:
        return fi_tsendmsg(endpoint, &tagged, flags);
    case CALL_fi_trecvmsg:
        return fi_trecvmsg(endpoint, &tagged, flags);
    case CALL_fi_readmsg:
        return fi_readmsg(endpoint, &rma, flags);
    case CALL_fi_writemsg:
        return fi_writemsg(endpoint, &rma, flags);
    case CALL_fi_sendv:
        return fi_sendv(endpoint, MEMORY_AND_PEER, site->context);
    case CALL_fi_recvv:
        return fi_recvv(endpoint, MEMORY_AND_PEER, site->context);
    case CALL_fi_tsendv:
        return fi_tsendv(endpoint, MEMORY_AND_PEER, transfer->tag, site->context);
    case CALL_fi_trecvv:
        return fi_trecvv(endpoint, MEMORY_AND_PEER, transfer->tag, transfer->ignore, site->context);
    default:
        abort();
    }
}

#define BYTES transfer->pieces->iov_base, transfer->size
#define DESCRIBED_BYTES BYTES, transfer->descriptors[0]

static ssize_t make_call(enum call call, const struct call_site *site,
                         const struct transfer *transfer)
{
    struct fid_ep *endpoint = site->route.endpoint;
    fi_addr_t peer = site->route.address;
    const struct fi_rma_iov *remote = &transfer->remote;
    switch (call) {
    case CALL_fi_inject:
        return fi_inject(endpoint, BYTES, peer);
    case CALL_fi_injectdata:
        return fi_injectdata(endpoint, BYTES, transfer->data, peer);
    case CALL_fi_tinject:
        return fi_tinject(endpoint, BYTES, peer, transfer->tag);
    case CALL_fi_tinjectdata:
        return fi_tinjectdata(endpoint, BYTES, transfer->data, peer, transfer->tag);
    case CALL_fi_send:
        return fi_send(endpoint, DESCRIBED_BYTES, peer, site->context);
    case CALL_fi_senddata:
        return fi_senddata(endpoint, DESCRIBED_BYTES, transfer->data, peer, site->context);
    case CALL_fi_tsend:
        return fi_tsend(endpoint, DESCRIBED_BYTES, peer, transfer->tag, site->context);
    case CALL_fi_tsenddata:
        return fi_tsenddata(endpoint, DESCRIBED_BYTES, transfer->data, peer, transfer->tag,
                            site->context);
    case CALL_fi_recv:
        return fi_recv(endpoint, DESCRIBED_BYTES, peer, site->context);
    case CALL_fi_trecv:
        return fi_trecv(endpoint, DESCRIBED_BYTES, peer, transfer->tag, transfer->ignore,
                        site->context);
    case CALL_fi_read:
        return fi_read(endpoint, DESCRIBED_BYTES, peer, remote->addr, remote->key, site->context);
    case CALL_fi_inject_write:
        return fi_inject_write(endpoint, BYTES, peer, remote->addr, remote->key);
    default:
        return transfer->atomic ? atomic_call(call, site->route, transfer, site->context)
                                : call_with_vector(call, site, transfer);
    }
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
    struct call_site site = {transfer->peer == ANY_PEER
                                 ? (struct route){rank->endpoint, FI_ADDR_UNSPEC}
                                 : rank->peers.items[transfer->peer].route,
                             &operation->context};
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
    ssize_t result = call_returned(recorder, make_call(call, &site, transfer));
    if (result)
        operation->state = OPERATION_IDLE;
    note_result(recorder, operation, result);
    return result;
}
