/* The calls that post messages, with and without tags. */
#include "tracking.h"

static ssize_t receive(struct fid_ep *fid, void *bytes, size_t size, void *descriptor,
                       fi_addr_t peer, void *context)
{
    POST(msg, recv, fi_recv, (OPERATION_RECV, peer, size, .context = context), bytes, size,
         descriptor, peer, context);
}

static ssize_t receive_pieces(struct fid_ep *fid, const struct iovec *pieces, void **descriptors,
                              size_t count, fi_addr_t peer, void *context)
{
    POST(msg, recvv, fi_recvv,
         (OPERATION_RECV, peer, pieces_size(pieces, count), .context = context), pieces,
         descriptors, count, peer, context);
}

static ssize_t receive_message(struct fid_ep *fid, const struct fi_msg *message, uint64_t flags)
{
    POST(msg, recvmsg, fi_recvmsg,
         (OPERATION_RECV, message->addr, pieces_size(message->msg_iov, message->iov_count),
          message->context, .form = FORM_WITH_FLAGS, .flags = flags),
         message, flags);
}

static ssize_t send_bytes(struct fid_ep *fid, const void *bytes, size_t size, void *descriptor,
                          fi_addr_t peer, void *context)
{
    POST(msg, send, fi_send, (OPERATION_SEND, peer, size, .context = context), bytes, size,
         descriptor, peer, context);
}

static ssize_t send_pieces(struct fid_ep *fid, const struct iovec *pieces, void **descriptors,
                           size_t count, fi_addr_t peer, void *context)
{
    POST(msg, sendv, fi_sendv,
         (OPERATION_SEND, peer, pieces_size(pieces, count), .context = context), pieces,
         descriptors, count, peer, context);
}

static ssize_t send_message(struct fid_ep *fid, const struct fi_msg *message, uint64_t flags)
{
    POST(msg, sendmsg, fi_sendmsg,
         (OPERATION_SEND, message->addr, pieces_size(message->msg_iov, message->iov_count),
          message->context, .form = FORM_WITH_FLAGS, .flags = flags),
         message, flags);
}

static ssize_t send_data(struct fid_ep *fid, const void *bytes, size_t size, void *descriptor,
                         uint64_t data, fi_addr_t peer, void *context)
{
    POST(msg, senddata, fi_senddata, (OPERATION_SEND, peer, size, .context = context), bytes, size,
         descriptor, data, peer, context);
}

static ssize_t inject(struct fid_ep *fid, const void *bytes, size_t size, fi_addr_t peer)
{
    POST(msg, inject, fi_inject, (OPERATION_SEND, peer, size, .form = FORM_INJECT), bytes, size,
         peer);
}

static ssize_t inject_data(struct fid_ep *fid, const void *bytes, size_t size, uint64_t data,
                           fi_addr_t peer)
{
    POST(msg, injectdata, fi_injectdata, (OPERATION_SEND, peer, size, .form = FORM_INJECT), bytes,
         size, data, peer);
}

static ssize_t receive_tagged(struct fid_ep *fid, void *bytes, size_t size, void *descriptor,
                              fi_addr_t peer, uint64_t tag, uint64_t ignore, void *context)
{
    POST(tagged, recv, fi_trecv,
         (OPERATION_RECV, peer, size, .context = context, .is_tagged = true, .tag = tag,
          .ignore = ignore),
         bytes, size, descriptor, peer, tag, ignore, context);
}

static ssize_t receive_pieces_tagged(struct fid_ep *fid, const struct iovec *pieces,
                                     void **descriptors, size_t count, fi_addr_t peer, uint64_t tag,
                                     uint64_t ignore, void *context)
{
    POST(tagged, recvv, fi_trecvv,
         (OPERATION_RECV, peer, pieces_size(pieces, count), .context = context, .is_tagged = true,
          .tag = tag, .ignore = ignore),
         pieces, descriptors, count, peer, tag, ignore, context);
}

static ssize_t receive_message_tagged(struct fid_ep *fid, const struct fi_msg_tagged *message,
                                      uint64_t flags)
{
    POST(tagged, recvmsg, fi_trecvmsg,
         (flags & FI_PEEK ? OPERATION_PEEK : OPERATION_RECV, message->addr,
          pieces_size(message->msg_iov, message->iov_count), message->context, .is_tagged = true,
          .tag = message->tag, .ignore = message->ignore, .form = FORM_WITH_FLAGS, .flags = flags),
         message, flags);
}

static ssize_t send_bytes_tagged(struct fid_ep *fid, const void *bytes, size_t size,
                                 void *descriptor, fi_addr_t peer, uint64_t tag, void *context)
{
    POST(tagged, send, fi_tsend,
         (OPERATION_SEND, peer, size, .context = context, .is_tagged = true, .tag = tag), bytes,
         size, descriptor, peer, tag, context);
}

static ssize_t send_pieces_tagged(struct fid_ep *fid, const struct iovec *pieces,
                                  void **descriptors, size_t count, fi_addr_t peer, uint64_t tag,
                                  void *context)
{
    POST(tagged, sendv, fi_tsendv,
         (OPERATION_SEND, peer, pieces_size(pieces, count), .context = context, .is_tagged = true,
          .tag = tag),
         pieces, descriptors, count, peer, tag, context);
}

static ssize_t send_message_tagged(struct fid_ep *fid, const struct fi_msg_tagged *message,
                                   uint64_t flags)
{
    POST(tagged, sendmsg, fi_tsendmsg,
         (OPERATION_SEND, message->addr, pieces_size(message->msg_iov, message->iov_count),
          message->context, .is_tagged = true, .tag = message->tag, .form = FORM_WITH_FLAGS,
          .flags = flags),
         message, flags);
}

static ssize_t send_data_tagged(struct fid_ep *fid, const void *bytes, size_t size,
                                void *descriptor, uint64_t data, fi_addr_t peer, uint64_t tag,
                                void *context)
{
    POST(tagged, senddata, fi_tsenddata,
         (OPERATION_SEND, peer, size, .context = context, .is_tagged = true, .tag = tag), bytes,
         size, descriptor, data, peer, tag, context);
}

static ssize_t inject_tagged(struct fid_ep *fid, const void *bytes, size_t size, fi_addr_t peer,
                             uint64_t tag)
{
    POST(tagged, inject, fi_tinject,
         (OPERATION_SEND, peer, size, .is_tagged = true, .tag = tag, .form = FORM_INJECT), bytes,
         size, peer, tag);
}

static ssize_t inject_data_tagged(struct fid_ep *fid, const void *bytes, size_t size, uint64_t data,
                                  fi_addr_t peer, uint64_t tag)
{
    POST(tagged, injectdata, fi_tinjectdata,
         (OPERATION_SEND, peer, size, .is_tagged = true, .tag = tag, .form = FORM_INJECT), bytes,
         size, data, peer, tag);
}

void messages_follow(struct endpoint *self)
{
    ADOPT(self->msg, self->fid->msg);
    REPLACE(self->msg, recv, receive);
    REPLACE(self->msg, recvv, receive_pieces);
    REPLACE(self->msg, recvmsg, receive_message);
    REPLACE(self->msg, send, send_bytes);
    REPLACE(self->msg, sendv, send_pieces);
    REPLACE(self->msg, sendmsg, send_message);
    REPLACE(self->msg, senddata, send_data);
    REPLACE(self->msg, inject, inject);
    REPLACE(self->msg, injectdata, inject_data);
    INSTALL(self->msg, self->fid->msg);

    ADOPT(self->tagged, self->fid->tagged);
    REPLACE(self->tagged, recv, receive_tagged);
    REPLACE(self->tagged, recvv, receive_pieces_tagged);
    REPLACE(self->tagged, recvmsg, receive_message_tagged);
    REPLACE(self->tagged, send, send_bytes_tagged);
    REPLACE(self->tagged, sendv, send_pieces_tagged);
    REPLACE(self->tagged, sendmsg, send_message_tagged);
    REPLACE(self->tagged, senddata, send_data_tagged);
    REPLACE(self->tagged, inject, inject_tagged);
    REPLACE(self->tagged, injectdata, inject_data_tagged);
    INSTALL(self->tagged, self->fid->tagged);
}
