/* The calls that post reads, writes and atomics. */
#include "tracking.h"

#include "fabdiag/util/memory.h"

static ssize_t read_bytes(struct fid_ep *fid, void *bytes, size_t size, void *descriptor,
                          fi_addr_t peer, uint64_t address, uint64_t key, void *context)
{
    POST(rma, read, fi_read, (OPERATION_READ, peer, size, .context = context), bytes, size,
         descriptor, peer, address, key, context);
}

static ssize_t read_pieces(struct fid_ep *fid, const struct iovec *pieces, void **descriptors,
                           size_t count, fi_addr_t peer, uint64_t address, uint64_t key,
                           void *context)
{
    POST(rma, readv, fi_readv,
         (OPERATION_READ, peer, pieces_size(pieces, count), .context = context), pieces,
         descriptors, count, peer, address, key, context);
}

static ssize_t read_message(struct fid_ep *fid, const struct fi_msg_rma *message, uint64_t flags)
{
    POST(rma, readmsg, fi_readmsg,
         (OPERATION_READ, message->addr, pieces_size(message->msg_iov, message->iov_count),
          message->context, .form = FORM_WITH_FLAGS, .flags = flags),
         message, flags);
}

static ssize_t write_bytes(struct fid_ep *fid, const void *bytes, size_t size, void *descriptor,
                           fi_addr_t peer, uint64_t address, uint64_t key, void *context)
{
    POST(rma, write, fi_write, (OPERATION_WRITE, peer, size, .context = context), bytes, size,
         descriptor, peer, address, key, context);
}

static ssize_t write_pieces(struct fid_ep *fid, const struct iovec *pieces, void **descriptors,
                            size_t count, fi_addr_t peer, uint64_t address, uint64_t key,
                            void *context)
{
    POST(rma, writev, fi_writev,
         (OPERATION_WRITE, peer, pieces_size(pieces, count), .context = context), pieces,
         descriptors, count, peer, address, key, context);
}

static ssize_t write_message(struct fid_ep *fid, const struct fi_msg_rma *message, uint64_t flags)
{
    POST(rma, writemsg, fi_writemsg,
         (OPERATION_WRITE, message->addr, pieces_size(message->msg_iov, message->iov_count),
          message->context, .form = FORM_WITH_FLAGS, .flags = flags),
         message, flags);
}

static ssize_t write_data(struct fid_ep *fid, const void *bytes, size_t size, void *descriptor,
                          uint64_t data, fi_addr_t peer, uint64_t address, uint64_t key,
                          void *context)
{
    POST(rma, writedata, fi_writedata, (OPERATION_WRITE, peer, size, .context = context), bytes,
         size, descriptor, data, peer, address, key, context);
}

static ssize_t inject_write(struct fid_ep *fid, const void *bytes, size_t size, fi_addr_t peer,
                            uint64_t address, uint64_t key)
{
    POST(rma, inject, fi_inject_write, (OPERATION_WRITE, peer, size, .form = FORM_INJECT), bytes,
         size, peer, address, key);
}

static ssize_t inject_write_data(struct fid_ep *fid, const void *bytes, size_t size, uint64_t data,
                                 fi_addr_t peer, uint64_t address, uint64_t key)
{
    POST(rma, injectdata, fi_inject_writedata, (OPERATION_WRITE, peer, size, .form = FORM_INJECT),
         bytes, size, data, peer, address, key);
}

/* 0 for a type that is newer than libfabric 1.11. */
static uint64_t size_of(enum fi_datatype type)
{
    static const uint8_t sizes[] = {[FI_INT8] = 1,
                                    [FI_UINT8] = 1,
                                    [FI_INT16] = 2,
                                    [FI_UINT16] = 2,
                                    [FI_INT32] = 4,
                                    [FI_UINT32] = 4,
                                    [FI_INT64] = 8,
                                    [FI_UINT64] = 8,
                                    [FI_FLOAT] = 4,
                                    [FI_DOUBLE] = 8,
                                    [FI_FLOAT_COMPLEX] = 8,
                                    [FI_DOUBLE_COMPLEX] = 16,
                                    [FI_LONG_DOUBLE] = sizeof(long double),
                                    [FI_LONG_DOUBLE_COMPLEX] = 2 * sizeof(long double)};
    return (size_t)type < COUNT_OF(sizes) ? sizes[type] : 0;
}

static uint64_t values_size(const struct fi_ioc *pieces, size_t count, enum fi_datatype type)
{
    uint64_t values = 0;
    for (size_t i = 0; pieces && i < count; i++)
        values += pieces[i].count;
    return values * size_of(type);
}

static ssize_t change(struct fid_ep *fid, const void *values, size_t count, void *descriptor,
                      fi_addr_t peer, uint64_t address, uint64_t key, enum fi_datatype type,
                      enum fi_op operation, void *context)
{
    POST(atomic, write, fi_atomic,
         (OPERATION_ATOMIC, peer, count * size_of(type), .context = context), values, count,
         descriptor, peer, address, key, type, operation, context);
}

static ssize_t change_pieces(struct fid_ep *fid, const struct fi_ioc *pieces, void **descriptors,
                             size_t count, fi_addr_t peer, uint64_t address, uint64_t key,
                             enum fi_datatype type, enum fi_op operation, void *context)
{
    POST(atomic, writev, fi_atomic,
         (OPERATION_ATOMIC, peer, values_size(pieces, count, type), .context = context), pieces,
         descriptors, count, peer, address, key, type, operation, context);
}

static ssize_t change_message(struct fid_ep *fid, const struct fi_msg_atomic *message,
                              uint64_t flags)
{
    POST(atomic, writemsg, fi_atomic,
         (OPERATION_ATOMIC, message->addr,
          values_size(message->msg_iov, message->iov_count, message->datatype), message->context,
          .form = FORM_WITH_FLAGS, .flags = flags),
         message, flags);
}

static ssize_t inject_change(struct fid_ep *fid, const void *values, size_t count, fi_addr_t peer,
                             uint64_t address, uint64_t key, enum fi_datatype type,
                             enum fi_op operation)
{
    POST(atomic, inject, fi_inject_atomic,
         (OPERATION_ATOMIC, peer, count * size_of(type), .form = FORM_INJECT), values, count, peer,
         address, key, type, operation);
}

static ssize_t fetch(struct fid_ep *fid, const void *values, size_t count, void *descriptor,
                     void *result, void *result_descriptor, fi_addr_t peer, uint64_t address,
                     uint64_t key, enum fi_datatype type, enum fi_op operation, void *context)
{
    POST(atomic, readwrite, fi_fetch_atomic,
         (OPERATION_ATOMIC, peer, count * size_of(type), .context = context), values, count,
         descriptor, result, result_descriptor, peer, address, key, type, operation, context);
}

static ssize_t fetch_pieces(struct fid_ep *fid, const struct fi_ioc *pieces, void **descriptors,
                            size_t count, struct fi_ioc *results, void **result_descriptors,
                            size_t result_count, fi_addr_t peer, uint64_t address, uint64_t key,
                            enum fi_datatype type, enum fi_op operation, void *context)
{
    POST(atomic, readwritev, fi_fetch_atomic,
         (OPERATION_ATOMIC, peer, values_size(pieces, count, type), .context = context), pieces,
         descriptors, count, results, result_descriptors, result_count, peer, address, key, type,
         operation, context);
}

static ssize_t fetch_message(struct fid_ep *fid, const struct fi_msg_atomic *message,
                             struct fi_ioc *results, void **result_descriptors, size_t result_count,
                             uint64_t flags)
{
    POST(atomic, readwritemsg, fi_fetch_atomic,
         (OPERATION_ATOMIC, message->addr,
          values_size(message->msg_iov, message->iov_count, message->datatype), message->context,
          .form = FORM_WITH_FLAGS, .flags = flags),
         message, results, result_descriptors, result_count, flags);
}

static ssize_t compare(struct fid_ep *fid, const void *values, size_t count, void *descriptor,
                       const void *compared, void *compared_descriptor, void *result,
                       void *result_descriptor, fi_addr_t peer, uint64_t address, uint64_t key,
                       enum fi_datatype type, enum fi_op operation, void *context)
{
    POST(atomic, compwrite, fi_compare_atomic,
         (OPERATION_ATOMIC, peer, count * size_of(type), .context = context), values, count,
         descriptor, compared, compared_descriptor, result, result_descriptor, peer, address, key,
         type, operation, context);
}

static ssize_t compare_pieces(struct fid_ep *fid, const struct fi_ioc *pieces, void **descriptors,
                              size_t count, const struct fi_ioc *compared,
                              void **compared_descriptors, size_t compared_count,
                              struct fi_ioc *results, void **result_descriptors,
                              size_t result_count, fi_addr_t peer, uint64_t address, uint64_t key,
                              enum fi_datatype type, enum fi_op operation, void *context)
{
    POST(atomic, compwritev, fi_compare_atomic,
         (OPERATION_ATOMIC, peer, values_size(pieces, count, type), .context = context), pieces,
         descriptors, count, compared, compared_descriptors, compared_count, results,
         result_descriptors, result_count, peer, address, key, type, operation, context);
}

static ssize_t compare_message(struct fid_ep *fid, const struct fi_msg_atomic *message,
                               const struct fi_ioc *compared, void **compared_descriptors,
                               size_t compared_count, struct fi_ioc *results,
                               void **result_descriptors, size_t result_count, uint64_t flags)
{
    POST(atomic, compwritemsg, fi_compare_atomic,
         (OPERATION_ATOMIC, message->addr,
          values_size(message->msg_iov, message->iov_count, message->datatype), message->context,
          .form = FORM_WITH_FLAGS, .flags = flags),
         message, compared, compared_descriptors, compared_count, results, result_descriptors,
         result_count, flags);
}

void rma_follow(struct endpoint *self)
{
    ADOPT(self->rma, self->fid->rma);
    REPLACE(self->rma, read, read_bytes);
    REPLACE(self->rma, readv, read_pieces);
    REPLACE(self->rma, readmsg, read_message);
    REPLACE(self->rma, write, write_bytes);
    REPLACE(self->rma, writev, write_pieces);
    REPLACE(self->rma, writemsg, write_message);
    REPLACE(self->rma, writedata, write_data);
    REPLACE(self->rma, inject, inject_write);
    REPLACE(self->rma, injectdata, inject_write_data);
    INSTALL(self->rma, self->fid->rma);

    ADOPT(self->atomic, self->fid->atomic);
    REPLACE(self->atomic, write, change);
    REPLACE(self->atomic, writev, change_pieces);
    REPLACE(self->atomic, writemsg, change_message);
    REPLACE(self->atomic, inject, inject_change);
    REPLACE(self->atomic, readwrite, fetch);
    REPLACE(self->atomic, readwritev, fetch_pieces);
    REPLACE(self->atomic, readwritemsg, fetch_message);
    REPLACE(self->atomic, compwrite, compare);
    REPLACE(self->atomic, compwritev, compare_pieces);
    REPLACE(self->atomic, compwritemsg, compare_message);
    INSTALL(self->atomic, self->fid->atomic);
}
