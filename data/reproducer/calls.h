/* ---- The calls that post ---- */

static fi_addr_t peer_of(const struct op *op)
{
    return op->peer == ANY ? FI_ADDR_UNSPEC : peers[op->peer];
}

static uint64_t flags_of(const struct op *op)
{
    return op->flags | FI_COMPLETION | (op->has_data ? FI_REMOTE_CQ_DATA : 0);
}

static ssize_t call_fi_send(struct op *op)
{
    return CALL(fi_send, ep, op->iov[0].iov_base, op->size, op->desc[0], peer_of(op), op->context);
}

static ssize_t call_fi_tsend(struct op *op)
{
    return CALL(fi_tsend, ep, op->iov[0].iov_base, op->size, op->desc[0], peer_of(op), op->tag,
                op->context);
}

static ssize_t call_fi_senddata(struct op *op)
{
    return CALL(fi_senddata, ep, op->iov[0].iov_base, op->size, op->desc[0], op->data, peer_of(op),
                op->context);
}

static ssize_t call_fi_tsenddata(struct op *op)
{
    return CALL(fi_tsenddata, ep, op->iov[0].iov_base, op->size, op->desc[0], op->data, peer_of(op),
                op->tag, op->context);
}

static ssize_t call_fi_inject(struct op *op)
{
    return CALL(fi_inject, ep, op->iov[0].iov_base, op->size, peer_of(op));
}

static ssize_t call_fi_tinject(struct op *op)
{
    return CALL(fi_tinject, ep, op->iov[0].iov_base, op->size, peer_of(op), op->tag);
}

static ssize_t call_fi_injectdata(struct op *op)
{
    return CALL(fi_injectdata, ep, op->iov[0].iov_base, op->size, op->data, peer_of(op));
}

static ssize_t call_fi_tinjectdata(struct op *op)
{
    return CALL(fi_tinjectdata, ep, op->iov[0].iov_base, op->size, op->data, peer_of(op), op->tag);
}

static ssize_t call_fi_sendv(struct op *op)
{
    return CALL(fi_sendv, ep, op->iov, op->desc, op->pieces, peer_of(op), op->context);
}

static ssize_t call_fi_tsendv(struct op *op)
{
    return CALL(fi_tsendv, ep, op->iov, op->desc, op->pieces, peer_of(op), op->tag, op->context);
}

static ssize_t call_fi_recv(struct op *op)
{
    return CALL(fi_recv, ep, op->iov[0].iov_base, op->size, op->desc[0], peer_of(op), op->context);
}

static ssize_t call_fi_trecv(struct op *op)
{
    return CALL(fi_trecv, ep, op->iov[0].iov_base, op->size, op->desc[0], peer_of(op), op->tag,
                op->ignore, op->context);
}

static ssize_t call_fi_recvv(struct op *op)
{
    return CALL(fi_recvv, ep, op->iov, op->desc, op->pieces, peer_of(op), op->context);
}

static ssize_t call_fi_trecvv(struct op *op)
{
    return CALL(fi_trecvv, ep, op->iov, op->desc, op->pieces, peer_of(op), op->tag, op->ignore,
                op->context);
}

static ssize_t call_fi_sendmsg(struct op *op)
{
    struct fi_msg message = {op->iov, op->desc, op->pieces, peer_of(op), op->context, op->data};
    return CALL(fi_sendmsg, ep, &message, flags_of(op));
}

static ssize_t call_fi_recvmsg(struct op *op)
{
    struct fi_msg message = {op->iov, op->desc, op->pieces, peer_of(op), op->context, op->data};
    return CALL(fi_recvmsg, ep, &message, flags_of(op));
}

static ssize_t call_fi_tsendmsg(struct op *op)
{
    struct fi_msg_tagged message = {op->iov, op->desc,   op->pieces,  peer_of(op),
                                    op->tag, op->ignore, op->context, op->data};
    return CALL(fi_tsendmsg, ep, &message, flags_of(op));
}

static ssize_t call_fi_trecvmsg(struct op *op)
{
    struct fi_msg_tagged message = {op->iov, op->desc,   op->pieces,  peer_of(op),
                                    op->tag, op->ignore, op->context, op->data};
    return CALL(fi_trecvmsg, ep, &message, flags_of(op));
}

#if USES_WRITE || USES_READ
static ssize_t call_fi_read(struct op *op)
{
    return CALL(fi_read, ep, op->iov[0].iov_base, op->size, op->desc[0], peer_of(op),
                op->target->address + op->offset, op->target->key, op->context);
}

static ssize_t call_fi_inject_write(struct op *op)
{
    return CALL(fi_inject_write, ep, op->iov[0].iov_base, op->size, peer_of(op),
                op->target->address + op->offset, op->target->key);
}

static ssize_t call_fi_readmsg(struct op *op)
{
    struct fi_rma_iov remote = {op->target->address + op->offset, op->size, op->target->key};
    struct fi_msg_rma message = {op->iov, op->desc, 1, peer_of(op), &remote, 1, op->context, 0};
    return CALL(fi_readmsg, ep, &message, flags_of(op));
}

static ssize_t call_fi_writemsg(struct op *op)
{
    struct fi_rma_iov remote = {op->target->address + op->offset, op->size, op->target->key};
    struct fi_msg_rma message = {op->iov, op->desc, 1, peer_of(op), &remote, 1, op->context, 0};
    return CALL(fi_writemsg, ep, &message, flags_of(op));
}
#endif
