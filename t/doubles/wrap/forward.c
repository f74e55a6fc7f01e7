/* Turns an operation back into a call on the base: an inject, or the form that takes flags. */
#include "endpoint.h"

#include <rdma/fi_rma.h>
#include <rdma/fi_tagged.h>

static ssize_t forward_inject(struct fid_ep *base, struct operation *operation)
{
    const struct call *call = &operation->call;
    const void *buffer = operation->iov[0].iov_base;
    size_t length = operation->iov[0].iov_len;
    bool has_data = call->flags & FI_REMOTE_CQ_DATA;
    if (call->direction == FI_WRITE)
        return fi_inject_write(base, buffer, length, call->peer, call->remote_address, call->key);
    if (call->tagged)
        return has_data ? fi_tinjectdata(base, buffer, length, call->data, call->peer, call->tag)
                        : fi_tinject(base, buffer, length, call->peer, call->tag);
    return has_data ? fi_injectdata(base, buffer, length, call->data, call->peer)
                    : fi_inject(base, buffer, length, call->peer);
}

/* The fields that fi_msg, fi_msg_tagged and fi_msg_rma have in common. */
#define MESSAGE_FIELDS(operation)                                                                \
    .msg_iov = (operation)->iov, .desc = (operation)->descriptors,                               \
    .iov_count = (operation)->iov_count, .addr = (operation)->call.peer, .context = (operation), \
    .data = (operation)->call.data

static ssize_t forward_untagged(struct fid_ep *base, struct operation *operation)
{
    const struct call *call = &operation->call;
    struct fi_msg message = {MESSAGE_FIELDS(operation)};
    return (call->direction == FI_SEND ? fi_sendmsg : fi_recvmsg)(base, &message, call->flags);
}

static ssize_t forward_tagged(struct fid_ep *base, struct operation *operation)
{
    const struct call *call = &operation->call;
    struct fi_msg_tagged message = {MESSAGE_FIELDS(operation), .tag = call->tag,
                                    .ignore = call->ignore};
    return (call->direction == FI_SEND ? fi_tsendmsg : fi_trecvmsg)(base, &message, call->flags);
}

static ssize_t forward_rma(struct fid_ep *base, struct operation *operation)
{
    const struct call *call = &operation->call;
    struct fi_rma_iov target = {call->remote_address, operation_length(operation), call->key};
    struct fi_msg_rma message = {MESSAGE_FIELDS(operation), .rma_iov = &target, .rma_iov_count = 1};
    return (call->direction == FI_WRITE ? fi_writemsg : fi_readmsg)(base, &message, call->flags);
}

ssize_t operation_forward(struct operation *operation)
{
    struct fid_ep *base = operation->endpoint->object.base.ep;
    if (!base)
        return -FI_EOPBADSTATE;
    bool is_atomic = operation->call.atomic.element_size > 0;
    if (operation->call.injected)
        return (is_atomic ? operation_forward_atomic : forward_inject)(base, operation);

    ssize_t status;
    if (is_atomic)
        status = operation_forward_atomic(base, operation);
    else if (operation->call.direction & (FI_READ | FI_WRITE))
        status = forward_rma(base, operation);
    else if (operation->call.tagged)
        status = forward_tagged(base, operation);
    else
        status = forward_untagged(base, operation);
    operation->pending = status == 0;
    return status;
}
