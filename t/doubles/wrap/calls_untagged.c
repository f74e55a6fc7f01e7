#include "calls.h"
#include "operation.h"

static ssize_t receive_buffer(struct fid_ep *fid, void *buffer, size_t length, void *descriptor,
                              fi_addr_t peer, void *context)
{
    return CALL_POST(fid, FI_RECV, CALL_BUFFER(buffer, length, descriptor), .peer = peer,
                     .context = context);
}

static ssize_t receive_vector(struct fid_ep *fid, const struct iovec *iov, void **descriptors,
                              size_t count, fi_addr_t peer, void *context)
{
    return CALL_POST(fid, FI_RECV, CALL_VECTOR(iov, descriptors, count), .peer = peer,
                     .context = context);
}

static ssize_t receive_message(struct fid_ep *fid, const struct fi_msg *message, uint64_t flags)
{
    return CALL_POST(fid, FI_RECV, CALL_MESSAGE(message, flags));
}

static ssize_t send_buffer(struct fid_ep *fid, const void *buffer, size_t length, void *descriptor,
                           fi_addr_t peer, void *context)
{
    return CALL_POST(fid, FI_SEND, CALL_BUFFER(buffer, length, descriptor), .peer = peer,
                     .context = context);
}

static ssize_t send_vector(struct fid_ep *fid, const struct iovec *iov, void **descriptors,
                           size_t count, fi_addr_t peer, void *context)
{
    return CALL_POST(fid, FI_SEND, CALL_VECTOR(iov, descriptors, count), .peer = peer,
                     .context = context);
}

static ssize_t send_message(struct fid_ep *fid, const struct fi_msg *message, uint64_t flags)
{
    return CALL_POST(fid, FI_SEND, CALL_MESSAGE(message, flags));
}

static ssize_t inject(struct fid_ep *fid, const void *buffer, size_t length, fi_addr_t peer)
{
    return CALL_POST(fid, FI_SEND, CALL_INJECT(buffer, length), .peer = peer);
}

static ssize_t send_with_data(struct fid_ep *fid, const void *buffer, size_t length,
                              void *descriptor, uint64_t data, fi_addr_t peer, void *context)
{
    return CALL_POST(fid, FI_SEND, CALL_BUFFER(buffer, length, descriptor),
                     .flags = FI_REMOTE_CQ_DATA, .data = data, .peer = peer, .context = context);
}

static ssize_t inject_with_data(struct fid_ep *fid, const void *buffer, size_t length,
                                uint64_t data, fi_addr_t peer)
{
    return CALL_POST(fid, FI_SEND, CALL_INJECT(buffer, length), .flags = FI_REMOTE_CQ_DATA,
                     .data = data, .peer = peer);
}

const struct fi_ops_msg calls_untagged = {
    .size = sizeof calls_untagged,
    .recv = receive_buffer,
    .recvv = receive_vector,
    .recvmsg = receive_message,
    .send = send_buffer,
    .sendv = send_vector,
    .sendmsg = send_message,
    .inject = inject,
    .senddata = send_with_data,
    .injectdata = inject_with_data,
};
