#include "calls.h"
#include "operation.h"

static ssize_t read_buffer(struct fid_ep *fid, void *buffer, size_t length, void *descriptor,
                           fi_addr_t peer, uint64_t address, uint64_t key, void *context)
{
    return CALL_POST(fid, FI_READ, CALL_BUFFER(buffer, length, descriptor), .peer = peer,
                     .remote_address = address, .key = key, .context = context);
}

static ssize_t read_vector(struct fid_ep *fid, const struct iovec *iov, void **descriptors,
                           size_t count, fi_addr_t peer, uint64_t address, uint64_t key,
                           void *context)
{
    return CALL_POST(fid, FI_READ, CALL_VECTOR(iov, descriptors, count), .peer = peer,
                     .remote_address = address, .key = key, .context = context);
}

static ssize_t write_buffer(struct fid_ep *fid, const void *buffer, size_t length, void *descriptor,
                            fi_addr_t peer, uint64_t address, uint64_t key, void *context)
{
    return CALL_POST(fid, FI_WRITE, CALL_BUFFER(buffer, length, descriptor), .peer = peer,
                     .remote_address = address, .key = key, .context = context);
}

static ssize_t write_vector(struct fid_ep *fid, const struct iovec *iov, void **descriptors,
                            size_t count, fi_addr_t peer, uint64_t address, uint64_t key,
                            void *context)
{
    return CALL_POST(fid, FI_WRITE, CALL_VECTOR(iov, descriptors, count), .peer = peer,
                     .remote_address = address, .key = key, .context = context);
}

static ssize_t inject(struct fid_ep *fid, const void *buffer, size_t length, fi_addr_t peer,
                      uint64_t address, uint64_t key)
{
    return CALL_POST(fid, FI_WRITE, CALL_INJECT(buffer, length), .peer = peer,
                     .remote_address = address, .key = key);
}

static ssize_t post_message(struct fid_ep *fid, uint64_t direction,
                            const struct fi_msg_rma *message, uint64_t flags)
{
    if (message->rma_iov_count != 1)
        return -FI_EINVAL;
    return CALL_POST(fid, direction, CALL_MESSAGE(message, flags),
                     .remote_address = message->rma_iov->addr, .key = message->rma_iov->key);
}

static ssize_t read_message(struct fid_ep *fid, const struct fi_msg_rma *message, uint64_t flags)
{
    return post_message(fid, FI_READ, message, flags);
}

static ssize_t write_message(struct fid_ep *fid, const struct fi_msg_rma *message, uint64_t flags)
{
    return post_message(fid, FI_WRITE, message, flags);
}

const struct fi_ops_rma calls_rma = {
    .size = sizeof calls_rma,
    .read = read_buffer,
    .readv = read_vector,
    .write = write_buffer,
    .writev = write_vector,
    .inject = inject,
    .readmsg = read_message,
    .writemsg = write_message,
};
