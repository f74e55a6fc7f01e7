/* Posting: the plainest libfabric call that can express a transfer, as an application would pick.
 */
#include "operation.h"

#include <rdma/fi_tagged.h>

struct call_site {
    struct page_thread *recorder;
    struct fid_ep *endpoint;
    fi_addr_t peer;
    void *context;
};

#define POST(function, ...) WATCHED(site->recorder, function, site->endpoint, __VA_ARGS__)

static ssize_t post_message_form(const struct call_site *site, const struct transfer *transfer)
{
    uint64_t flags = transfer->flags | FI_COMPLETION | (transfer->has_data ? FI_REMOTE_CQ_DATA : 0);
    bool sends = transfer->kind == OPERATION_SEND;
    if (transfer->tagged) {
        struct fi_msg_tagged message = {
            transfer->pieces, transfer->descriptors, transfer->piece_count, site->peer,
            transfer->tag,    transfer->ignore,      site->context,         transfer->data};
        return sends ? POST(fi_tsendmsg, &message, flags) : POST(fi_trecvmsg, &message, flags);
    }
    struct fi_msg message = {transfer->pieces, transfer->descriptors, transfer->piece_count,
                             site->peer,       site->context,         transfer->data};
    return sends ? POST(fi_sendmsg, &message, flags) : POST(fi_recvmsg, &message, flags);
}

static ssize_t post_vector_form(const struct call_site *site, const struct transfer *transfer)
{
#define VECTOR transfer->pieces, transfer->descriptors, transfer->piece_count, site->peer
    if (transfer->kind == OPERATION_SEND)
        return transfer->tagged ? POST(fi_tsendv, VECTOR, transfer->tag, site->context)
                                : POST(fi_sendv, VECTOR, site->context);
    return transfer->tagged
               ? POST(fi_trecvv, VECTOR, transfer->tag, transfer->ignore, site->context)
               : POST(fi_recvv, VECTOR, site->context);
#undef VECTOR
}

#define BYTES transfer->pieces->iov_base, transfer->size
#define DESCRIBED_BYTES BYTES, transfer->descriptors[0]

static ssize_t post_inject(const struct call_site *site, const struct transfer *transfer)
{
    if (transfer->tagged)
        return transfer->has_data
                   ? POST(fi_tinjectdata, BYTES, transfer->data, site->peer, transfer->tag)
                   : POST(fi_tinject, BYTES, site->peer, transfer->tag);
    return transfer->has_data ? POST(fi_injectdata, BYTES, transfer->data, site->peer)
                              : POST(fi_inject, BYTES, site->peer);
}

static ssize_t post_send(const struct call_site *site, const struct transfer *transfer)
{
    if (transfer->tagged)
        return transfer->has_data
                   ? POST(fi_tsenddata, DESCRIBED_BYTES, transfer->data, site->peer, transfer->tag,
                          site->context)
                   : POST(fi_tsend, DESCRIBED_BYTES, site->peer, transfer->tag, site->context);
    return transfer->has_data
               ? POST(fi_senddata, DESCRIBED_BYTES, transfer->data, site->peer, site->context)
               : POST(fi_send, DESCRIBED_BYTES, site->peer, site->context);
}

static ssize_t post_rma(const struct call_site *site, const struct transfer *transfer)
{
    const struct fi_rma_iov *remote = &transfer->remote;
    if (transfer->kind == OPERATION_READ && !transfer->flags)
        return POST(fi_read, DESCRIBED_BYTES, site->peer, remote->addr, remote->key, site->context);
    if (transfer->inject)
        return POST(fi_inject_write, BYTES, site->peer, remote->addr, remote->key);
    struct fi_msg_rma message = {
        transfer->pieces, transfer->descriptors, 1, site->peer, remote, 1, site->context, 0};
    uint64_t flags = transfer->flags | FI_COMPLETION;
    return transfer->kind == OPERATION_READ ? POST(fi_readmsg, &message, flags)
                                            : POST(fi_writemsg, &message, flags);
}

static ssize_t post(const struct call_site *site, const struct transfer *transfer)
{
    if (transfer->kind == OPERATION_READ || transfer->kind == OPERATION_WRITE)
        return post_rma(site, transfer);
    if (transfer->flags || (transfer->vectored && transfer->has_data))
        return post_message_form(site, transfer);
    if (transfer->vectored)
        return post_vector_form(site, transfer);
    if (transfer->kind == OPERATION_SEND)
        return transfer->inject ? post_inject(site, transfer) : post_send(site, transfer);
    return transfer->tagged ? POST(fi_trecv, DESCRIBED_BYTES, site->peer, transfer->tag,
                                   transfer->ignore, site->context)
                            : POST(fi_recv, DESCRIBED_BYTES, site->peer, site->context);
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
    if (transfer->kind <= OPERATION_RECV && transfer->piece_count && prefix_size(rank)) {
        int failure = prefix_attach(rank, recorder, operation, &prefixed);
        if (failure)
            return failure;
        transfer = &prefixed;
    }
    struct call_site site = {recorder, rank->endpoint,
                             transfer->peer == ANY_PEER ? FI_ADDR_UNSPEC
                                                        : rank->peers.items[transfer->peer].handle,
                             &operation->context};
    if (operation->transfer.inject && !rank->has_injected)
        rank->has_injected = true;

    /* Set first: another thread may read the completion before the call has returned. */
    if (operation->was_refused)
        show_state(operation, PAGE_OPERATION_POSTED);
    atomic_store_explicit(&operation->state, transfer->inject ? OPERATION_ENDED : OPERATION_POSTED,
                          memory_order_release);
    ssize_t result = post(&site, transfer);
    if (result)
        operation->state = OPERATION_IDLE;
    note_result(recorder, operation, result);
    return result;
}
