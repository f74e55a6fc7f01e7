/* ---- The steps that post and cancel ---- */

static void describe(struct op *op)
{
    static const char *const kinds[] = {"send", "receive", "peek", "write", "read"};
    char number[32] = "";
    if (op->count > 1)
        snprintf(number, sizeof number, ", number %d", (int)(op - op->first) + 1);
    char size[32] = "";
    if (op->kind != OP_PEEK)
        snprintf(size, sizeof size, " of %zu bytes", op->size);
    snprintf(op->name, sizeof op->name, "rank %d's %s%s (line %d%s)", op->rank, kinds[op->kind],
             size, op->line, number);
}

static int count_queued(const struct op *first)
{
    int count = 0;
    for (const struct op *op = first; op < first + first->count; op++)
        count += op->is_queued;
    return count;
}

/* It ends when libfabric has accepted the operations, or has said FI_EAGAIN for 100 ms. */
static const struct op *post(struct op step)
{
    step.first = shared->ops + shared->op_count;
    step.count += !step.count;
    step.status = PENDING;
    if (!step.pieces && step.kind != OP_PEEK && !(step.flags & FI_DISCARD))
        step.pieces = 1;
#if USES_WRITE || USES_READ
    step.target = step.region ? region_named(step.region) : NULL;
    step.peer = step.region ? step.target->memory->rank : step.peer;
#endif
    step.is_excused = step.peer != ANY && shared->ranks[step.peer].is_down;
    step.is_loose |= step.is_excused;
    for (int i = 0; i < step.count; i++) {
        step.first[i] = step;
        step.first[i].seed = shared->op_count + (step.kind == OP_SEND ? i : 0);
        describe(&step.first[i]);
    }
    on_rank(step.rank, post_here, step.first);
    double since = shared->clock_ms;
    for (int left = count_queued(step.first); left && shared->clock_ms < since + 100;) {
        tick();
        int before = left;
        left = count_queued(step.first);
        since = left < before ? shared->clock_ms : since;
    }
    return step.first;
}

#define SEND(...) post((struct op){.kind = OP_SEND, .line = __LINE__, .call = __VA_ARGS__})

#define RECV(...) post((struct op){.kind = OP_RECV, .line = __LINE__, .call = __VA_ARGS__})

#define WRITE(...) post((struct op){.kind = OP_WRITE, .line = __LINE__, .call = __VA_ARGS__})

#define READ(...) post((struct op){.kind = OP_READ, .line = __LINE__, .call = __VA_ARGS__})

#if USES_PEEK
/* It peeks until it finds a message, or its time is up. */
static void peek(struct op step)
{
    step.within_ms += shared->clock_ms;
    const struct op *op = post(step);
    while (is_outstanding(op) && shared->clock_ms < step.within_ms + WAIT_MS)
        tick();
    if (is_outstanding(op))
        synchronise();
    if (is_outstanding(op))
        fail("timeout", "%s did not complete", op->name);
}

#define PEEK(...) peek((struct op){.kind = OP_PEEK, .line = __LINE__, .call = __VA_ARGS__})

static void receive_claimed(struct op step)
{
    step.claimed = op_named(step.claim);
    if (step.claimed->status != OK)
        fail("wrong-result", "%s ended with %s", step.claimed->name,
             outcome_text(step.claimed->status));
    step.tagged = step.is_loose = true;
    step.peer = step.claimed->peer;
    step.tag = step.claimed->tag;
    step.ignore = step.claimed->ignore;
    post(step);
}

#define CLAIM(...) \
    receive_claimed((struct op){.kind = OP_RECV, .line = __LINE__, .call = __VA_ARGS__})

#endif
/* What fi_cancel returns is not judged. From libfabric 2.1, it may ask for another try. */
static void cancel_context(struct context *context)
{
    double deadline = shared->clock_ms + 100;
    while (CALL(fi_cancel, &ep->fid, context) == -FI_EAGAIN && shared->clock_ms < deadline)
        read_queue(cq[1]);
}

static void cancel_here(void *argument)
{
    struct op *first = argument;
    for (struct op *op = first; op < first + first->count; op++) {
        op->is_cancelled = op->is_loose = true;
        if (op->is_abandoned || op->process != self->pid || op->context->op != op)
            continue;
        if (op->is_queued)
            end_op(op, WITHDRAWN);
        else
            cancel_context(op->context);
    }
}

static void cancel(const char *id)
{
    on_rank(op_named(id)->rank, cancel_here, op_named(id));
}

static void cancel_unknown_here(void *unused)
{
    (void)unused;
    cancel_context(&contexts[context_count++]);
}

static void cancel_unknown(int rank)
{
    on_rank(rank, cancel_unknown_here, NULL);
}
