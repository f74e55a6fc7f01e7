#include "calls.h"
#include "operation.h"

static ssize_t receive_buffer(struct fid_ep *fid, void *buffer, size_t length, void *descriptor,
                              fi_addr_t peer, uint64_t tag, uint64_t ignore, void *context)
{
    return CALL_POST(fid, FI_RECV, CALL_BUFFER(buffer, length, descriptor), .peer = peer,
                     .tagged = true, .tag = tag, .ignore = ignore, .context = context);
}

static ssize_t receive_vector(struct fid_ep *fid, const struct iovec *iov, void **descriptors,
                              size_t count, fi_addr_t peer, uint64_t tag, uint64_t ignore,
                              void *context)
{
    return CALL_POST(fid, FI_RECV, CALL_VECTOR(iov, descriptors, count), .peer = peer,
                     .tagged = true, .tag = tag, .ignore = ignore, .context = context);
}

static ssize_t receive_message(struct fid_ep *fid, const struct fi_msg_tagged *message,
                               uint64_t flags)
{
    return CALL_POST(fid, FI_RECV, CALL_MESSAGE(message, flags), .tagged = true,
                     .tag = message->tag, .ignore = message->ignore);
}

static ssize_t send_buffer(struct fid_ep *fid, const void *buffer, size_t length, void *descriptor,
                           fi_addr_t peer, uint64_t tag, void *context)
{
    return CALL_POST(fid, FI_SEND, CALL_BUFFER(buffer, length, descriptor), .peer = peer,
                     .tagged = true, .tag = tag, .context = context);
}

static ssize_t send_vector(struct fid_ep *fid, const struct iovec *iov, void **descriptors,
                           size_t count, fi_addr_t peer, uint64_t tag, void *context)
{
    return CALL_POST(fid, FI_SEND, CALL_VECTOR(iov, descriptors, count), .peer = peer,
                     .tagged = true, .tag = tag, .context = context);
}

static ssize_t send_message(struct fid_ep *fid, const struct fi_msg_tagged *message, uint64_t flags)
{
    return CALL_POST(fid, FI_SEND, CALL_MESSAGE(message, flags), .tagged = true,
                     .tag = message->tag);
}

static ssize_t inject(struct fid_ep *fid, const void *buffer, size_t length, fi_addr_t peer,
                      uint64_t tag)
{
    return CALL_POST(fid, FI_SEND, CALL_INJECT(buffer, length), .peer = peer, .tagged = true,
                     .tag = tag);
}

static ssize_t send_with_data(struct fid_ep *fid, const void *buffer, size_t length,
                              void *descriptor, uint64_t data, fi_addr_t peer, uint64_t tag,
                              void *context)
{
    return CALL_POST(fid, FI_SEND, CALL_BUFFER(buffer, length, descriptor),
                     .flags = FI_REMOTE_CQ_DATA, .data = data, .peer = peer, .tagged = true,
                     .tag = tag, .context = context);
}

static ssize_t inject_with_data(struct fid_ep *fid, const void *buffer, size_t length,
                                uint64_t data, fi_addr_t peer, uint64_t tag)
{
    return CALL_POST(fid, FI_SEND, CALL_INJECT(buffer, length), .flags = FI_REMOTE_CQ_DATA,
                     .data = data, .peer = peer, .tagged = true, .tag = tag);
}

const struct fi_ops_tagged calls_tagged = {
    .size = sizeof calls_tagged,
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
