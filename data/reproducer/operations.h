/* ---- An operation on its rank, from beginning to end ---- */

static int queued_count;

static struct context *take_context(void)
{
#if USES_REUSE_CONTEXTS
    for (struct context *old = contexts; old < contexts + context_count; old++)
        if (old->op && !is_outstanding(old->op) && old->op->kind != OP_PEEK)
            return old;
#endif
    return &contexts[context_count++];
}

static void set_queued(struct op *op, bool is_queued)
{
    queued_count += is_queued - op->is_queued;
    op->is_queued = is_queued;
}

static void begin_op(struct op *op)
{
    op->process = self->pid;
#if USES_PEEK
    op->context = op->claimed ? op->claimed->context : take_context();
#else
    op->context = take_context();
#endif
    op->context->op = op;
#if USES_BUFFER
    if (op->buffer)
        borrow_memory(op);
    else
        make_own_memory(op);
#else
    make_own_memory(op);
#endif
    if (!is_source(op))
        fill(op, BLANK);
    for (size_t i = 0; is_source(op) && i < op->size; i++)
        *byte_at(op, i) = pattern(op->seed, op->at + i);
#if USES_WRITE || USES_READ
    if (op->target)
        begin_access(op);
#endif
#if USES_REGISTER || USES_MR_LOCAL
    find_descriptors(op);
#endif
    set_queued(op, true);
}

/* The memory is the application's again, so it is overwritten at once. */
static void end_op(struct op *op, int status)
{
    op->was_refused |= op->is_queued;
    set_queued(op, false);
    op->status = status;
    op->is_loose |= status != OK;
#if USES_WRITE || USES_READ
    if (op->target)
        end_access(op);
#endif
#if USES_MR_LOCAL
    if (op->own_mr)
        MUST(fi_close, &op->own_mr->fid);
#endif
#if USES_BUFFER
    if (op->buffer) {
        return_memory(op);
        return;
    }
#endif
#if USES_CONTENT_CHECKS
    check_own_guards(op);
    for (size_t i = 0; is_source(op) && i < op->size; i++)
        if (*byte_at(op, i) != pattern(op->seed, i))
            fail_byte(op->name, i, *byte_at(op, i), pattern(op->seed, i));
#endif
    fill(op, is_source(op) ? SPENT : BLANK);
}

/* After FI_EAGAIN, receives stay in order, and so do the transmits to each peer. */
static void post_queued(void)
{
    bool is_blocked[RANKS + 1] = {false};
    for (struct op *op = shared->ops; queued_count && op < shared->ops + shared->op_count; op++) {
        int line = is_receive(op) ? RANKS : op->peer;
        if (op->process != self->pid || !op->is_queued || is_blocked[line])
            continue;
        has_injected |= op->injects;
        ssize_t result = op->call(op);
        if (result == -FI_ENOSYS || result == -FI_EOPNOTSUPP)
            fail("cannot run", "the provider does not support %s", op->name);
        if (result == -FI_EAGAIN)
            is_blocked[line] = true;
        else if (result)
            end_op(op, (int)-result);
        else
            set_queued(op, false);
        if (!result && op->injects)
            end_op(op, OK);
    }
}

static void post_here(void *argument)
{
    struct op *first = argument;
    if (first->injects && first->size > info->tx_attr->inject_size)
        fail("cannot run", "%s exceeds the provider's inject_size", first->name);
#if USES_IOV
    if (first->pieces > smaller(info->tx_attr->iov_limit, info->rx_attr->iov_limit))
        fail("cannot run", "%s exceeds the provider's iov_limit", first->name);
#endif
#if USES_MIN_FREE
    if (first->sets_min_free)
        MUST(fi_setopt, &ep->fid, FI_OPT_ENDPOINT, FI_OPT_MIN_MULTI_RECV, &first->min_free,
             sizeof first->min_free);
#endif
    for (struct op *op = first; op < first + first->count; op++) {
        shared->op_count++;
        begin_op(op);
    }
    post_queued();
}
