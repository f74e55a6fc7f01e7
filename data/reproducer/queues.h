/* ---- Completions ---- */

static uint64_t required_flags(const struct op *op)
{
    if (op->kind == OP_READ || op->kind == OP_WRITE)
        return FI_RMA | (op->kind == OP_READ ? FI_READ : FI_WRITE);
    if (op->flags & FI_DISCARD)
        return 0;
    return (op->tagged ? FI_TAGGED : FI_MSG) | (op->kind == OP_SEND ? FI_SEND : FI_RECV);
}

/* NULL for an error that fi_cq(3) lets go without a context. */
static struct op *op_of_entry(const struct fi_cq_err_entry *entry)
{
    uintptr_t offset = (uintptr_t)entry->op_context - (uintptr_t)contexts;
    if (!entry->op_context && entry->err && (has_injected || !(entry->flags & FI_SEND)))
        return NULL;
    if (offset >= context_count * sizeof *contexts || offset % sizeof *contexts ||
        !contexts[offset / sizeof *contexts].op)
        fail("wrong-result", "rank %d got a completion whose context is no operation's", me);
    struct op *op = contexts[offset / sizeof *contexts].op;
    if (!is_outstanding(op) || op->is_queued)
        fail("wrong-result", "%s completed %s", op->name,
             op->is_queued ? "without having been accepted" : "after it had ended");
    bool only_releases = op->flags & entry->flags & FI_MULTI_RECV && !entry->len;
    if (!entry->err && !only_releases && required_flags(op) & ~entry->flags)
        fail("wrong-result", "the completion of %s lacks the flags 0x%llx", op->name,
             (unsigned long long)(required_flags(op) & ~entry->flags));
    return op;
}

#if USES_MULTI
static void complete_multi(struct op *op, const struct fi_cq_err_entry *entry)
{
    size_t at = entry->len ? (uintptr_t)entry->buf - (uintptr_t)op->iov[0].iov_base : 0;
    bool is_last = entry->err == FI_ECANCELED || entry->flags & FI_MULTI_RECV;
    if (entry->err && !is_last)
        fail("wrong-result", "%s reported %s for a message", op->name, outcome_text(entry->err));
    if (entry->err) {
        note_failure(op, entry->err);
    } else if (entry->flags & FI_RECV) {
        if (at > op->size || entry->len > op->size - at)
            fail("wrong-result", "a completion of %s points outside its buffer", op->name);
        check_message(op, entry, at);
        memset(byte_at(op, at), BLANK, entry->len);
        op->first->messages++;
    }
    if (is_last && !entry->err)
        check_filled(op, 0, BLANK);
    if (is_last && op->reposts && !op->is_cancelled)
        set_queued(op, true);
    else if (is_last)
        end_op(op, entry->err ? entry->err : OK);
}

#endif
static void complete(const struct fi_cq_err_entry *entry)
{
    struct op *op = op_of_entry(entry);
    if (!op)
        return;
    op->len = entry->len;
    op->olen = entry->olen;
#if USES_MULTI
    if (op->flags & FI_MULTI_RECV) {
        complete_multi(op, entry);
        return;
    }
#endif
#if USES_PEEK
    if (op->kind == OP_PEEK && entry->err == FI_ENOMSG && shared->clock_ms < op->within_ms) {
        set_queued(op, true);
        return;
    }
#endif
#if USES_MESSAGES
    op->first->messages += is_receive(op) && !entry->err;
#endif
#if USES_CONTENT_CHECKS
    if (is_receive(op) && !entry->err) {
        check_message(op, entry, 0);
        check_filled(op, entry->len, BLANK);
    } else if (op->kind == OP_RECV) {
        note_failure(op, entry->err);
    }
#endif
    end_op(op, entry->err ? entry->err : OK);
}

static void take_entries(struct fid_cq *queue, const struct fi_cq_tagged_entry *entries,
                         ssize_t count)
{
    struct fi_cq_err_entry error = {0};
    if (count == -FI_EAVAIL) {
        if (CALL(fi_cq_readerr, queue, &error, 0) != 1 || !error.err)
            fail("wrong-result", "on rank %d, fi_cq_readerr has no error after -FI_EAVAIL", me);
        complete(&error);
    } else if (count != -FI_EAGAIN) {
        check_call("reading the completion queue", count);
    }
    for (const struct fi_cq_tagged_entry *each = entries; each - entries < count; each++)
        complete(&(struct fi_cq_err_entry){.op_context = each->op_context,
                                           .flags = each->flags,
                                           .len = each->len,
                                           .buf = each->buf,
                                           .data = each->data,
                                           .tag = each->tag});
}

static void read_queue(struct fid_cq *queue)
{
    struct fi_cq_tagged_entry entries[16];
    take_entries(queue, entries, CALL(fi_cq_read, queue, entries, 16));
}

#if USES_BLOCK
static void block_here(void *argument)
{
    const struct op *op = argument;
    struct fid_cq *queue = cq[is_receive(op)];
    struct fi_cq_tagged_entry entries[16];
    double start = shared->clock_ms;
    if (!is_outstanding(op) || queued_count)
        return;
    call_limit_ms = WATCHDOG_MS + shared->block_ms;
    ssize_t count = CALL(fi_cq_sread, queue, entries, 16, NULL, (int)(shared->block_ms + 0.999));
    call_limit_ms = WATCHDOG_MS;
    shared->has_overslept = shared->clock_ms - start >= 0.9 * shared->block_ms;
    if (count != -FI_EINTR && count != -FI_ETIMEDOUT)
        take_entries(queue, entries, count);
}
#endif
