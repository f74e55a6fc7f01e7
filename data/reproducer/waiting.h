/* ---- Waiting for operations, and judging how they ended ---- */

struct wait {
    const char *ids[MAX_IDS + 1];
    int expect[13];
    double within_ms;
#if USES_BLOCK
    bool blocks;
#endif
#if USES_MESSAGES
    bool counts_messages;
    int messages;
#endif
};

static bool is_expected(const int *expect, int status)
{
    bool is_error = status < OK || status > ANY_ERROR;
    while (*expect && *expect != status && !(*expect == ANY_ERROR && is_error))
        expect++;
    return *expect != 0;
}

static void judge(const struct op *op, const int *expect)
{
    if (op->status == PENDING && !is_expected(expect, PENDING))
        fail("timeout", "%s did not complete", op->name);
    if (!is_expected(expect, op->status))
        fail("wrong-result", "%s ended with %s, which its wait does not allow%s", op->name,
             outcome_text(op->status),
             op->status < 0 && is_expected(expect, -op->status) ? ": the code must be positive"
                                                                : "");
    if (op->is_cut_short && !is_expected(expect, FI_ETRUNC))
        fail("wrong-result", "%s ended with success, though its message did not fit", op->name);
}

/* The extra time that the data in flight may take. */
static double allowance_ms(void)
{
    double bytes = 0;
    EACH_OP(op)
        bytes += is_outstanding(op) ? op->size + 16384.0 : 0;
    return bytes / BYTES_PER_MS;
}

/* Judges those that have ended, and returns one that has not. */
static struct op *unsettled(const struct wait *step)
{
    struct op *found = NULL;
    for (const char *const *id = step->ids; *id; id++) {
        EACH_NAMED(op, *id) {
            op->is_excused = true;
#if USES_WRITE
            /* What a write did to its target says more than its outcome. */
            while (op->target && op->target->memory->is_due && op->target->memory->data &&
                   is_running(&shared->ranks[op->peer]))
                tick();
#endif
            if (op->status != PENDING)
                judge(op, step->expect);
#if USES_MESSAGES
            if (step->counts_messages && op->first->messages >= step->messages)
                continue;
#endif
            if (!found && is_outstanding(op))
                found = op;
        }
    }
    return found;
}

static void wait_for(struct wait step)
{
    bool may_pend = is_expected(step.expect, PENDING);
    double deadline = shared->clock_ms + step.within_ms + (may_pend ? 0 : allowance_ms());
#if USES_BLOCK
    for (struct op *op = NULL; step.blocks && (op = unsettled(&step));) {
        shared->block_ms = deadline > shared->clock_ms ? deadline - shared->clock_ms : 0;
        shared->has_overslept = false;
        on_rank(op->rank, block_here, op);
        if (shared->has_overslept && !may_pend)
            fail("timeout", "fi_cq_sread slept for its whole time, waiting for %s", op->name);
        step.blocks = !shared->has_overslept && shared->clock_ms < deadline;
    }
#endif
    while (unsettled(&step) && shared->clock_ms < deadline)
        tick();
    if (unsettled(&step))
        synchronise();
    const struct op *late = unsettled(&step);
    if (late)
        judge(late, step.expect);
#if USES_MESSAGES
    for (const char *const *id = step.ids; step.counts_messages && *id; id++) {
        const struct op *op = op_named(*id);
        if (op->messages != step.messages)
            fail(late ? "timeout" : "wrong-result", "%s took %d messages instead of %d", op->name,
                 op->messages, step.messages);
    }
#endif
}

#define WAIT(...) wait_for((struct wait){__VA_ARGS__})

/* fi_cq(3) defines an error's len as the bytes placed in the buffer, so they must be there. */
static void expect_len(const char *id, size_t len)
{
    EACH_NAMED(op, id) {
        if (op->status != PENDING && op->len != len)
            fail("wrong-result", "%s reported len %zu instead of %zu", op->name, op->len, len);
        if (abs(op->status) == FI_ETRUNC && op->match && op->right_bytes < len)
            fail("corrupt", "%s reported len %zu, but holds only %zu bytes of its message",
                 op->name, len, op->right_bytes);
    }
}

static void expect_olen(const char *id, size_t olen)
{
    EACH_NAMED(op, id)
        if (op->status != PENDING && op->olen != olen)
            fail("wrong-result", "%s reported olen %zu instead of %zu", op->name, op->olen, olen);
}

static void expect_message(const char *id, const char *send_id)
{
    const struct op *send = op_named(send_id);
    EACH_NAMED(op, id)
        if (op->match && op->match->first != send && !op->match->is_ambiguous &&
            (op->status == OK || op->right_bytes >= 4))
            fail("wrong-result", "%s matched %s instead of %s", op->name, op->match->name,
                 send->name);
}
