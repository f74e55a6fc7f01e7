#if USES_CONTENT_CHECKS
/* ---- Whether a receive holds the message that it should ---- */

#endif

static bool allows(const struct op *recv, const struct op *send)
{
    return send->kind == OP_SEND && !send->was_refused && send->peer == recv->rank &&
           (recv->peer == ANY || recv->peer == send->rank) && send->tagged == recv->tagged &&
           !((send->tag ^ recv->tag) & ~recv->ignore);
}

static bool may_take(const struct op *recv, const struct op *send)
{
#if USES_PEEK
    if (recv->claimed)
        return allows(recv, send) && (send->match == recv->claimed || send->is_ambiguous);
#endif
    return allows(recv, send) && (!send->match || send->is_ambiguous);
}

/* What in a completion does not fit that send, or NULL. */
static const char *mismatch(const struct op *recv, const struct fi_cq_err_entry *entry, size_t at,
                            const struct op *send)
{
    bool peeks = recv->kind == OP_PEEK;
    if (recv->flags & FI_DISCARD)
        return NULL;
    if (entry->len != (peeks ? send->size : smaller(send->size, recv->size)))
        return "length";
    if (send->tagged && entry->tag != send->tag)
        return "tag";
    if (send->has_data && !peeks &&
        (!(entry->flags & FI_REMOTE_CQ_DATA) || entry->data != send->data))
        return "remote CQ data";
    return peeks || agreeing_bytes(recv, at, entry->len, send) == entry->len ? NULL : "bytes";
}

static _Noreturn void fail_to_match(const struct op *recv, const struct fi_cq_err_entry *entry,
                                    size_t at)
{
    const struct op *due = NULL;
    size_t start = recv->kind == OP_PEEK ? 0 : smaller(smaller(entry->len, recv->size - at), 8);
    EACH_OP(send) {
        bool starts_alike = send->kind == OP_SEND && send->peer == recv->rank && !send->match &&
                            start >= 4 && agreeing_bytes(recv, at, start, send) == start;
        if (starts_alike ||
            (may_take(recv, send) && (!due || (due->tag != entry->tag && send->tag == entry->tag))))
            due = send;
        if (starts_alike && may_take(recv, send))
            break;
    }
    if (!due)
        fail("wrong-result", "%s completed, but no message was left for it", recv->name);
    if (!may_take(recv, due))
        fail("wrong-result", "%s holds %s, which it does not allow", recv->name, due->name);
    const char *wrong = mismatch(recv, entry, at, due);
    if (strcmp(wrong, "bytes") != 0)
        fail("wrong-result", "%s has the wrong %s for %s: len %zu, tag 0x%llx, data 0x%llx",
             recv->name, wrong, due->name, entry->len, (unsigned long long)entry->tag,
             (unsigned long long)entry->data);
    size_t i = agreeing_bytes(recv, at, entry->len, due);
    fail_byte(recv->name, at + i, *byte_at(recv, at + i), pattern(due->seed, due->at + i));
}

static bool has_earlier_receive(const struct op *recv, const struct op *send)
{
    EACH_OP(op)
        if (op->kind == OP_RECV && is_outstanding(op) && op != recv &&
            (op < recv || recv->is_loose) && allows(op, send))
            return true;
    return false;
}

static bool has_other_message(const struct op *recv, const struct op *taken)
{
    EACH_OP(send)
        if (may_take(recv, send) &&
            (send->rank != taken->rank || send < taken || send->is_ambiguous))
            return true;
    return false;
}

/* One sender's messages match in order, each with the earliest receive that allows it. */
static void check_order(const struct op *recv, const struct op *send)
{
    EACH_OP(op) {
        bool is_sibling = op->kind == OP_SEND && op->rank == send->rank;
        if (is_sibling && op < send && !op->is_loose && allows(recv, op) &&
            (op->match ? op->match > recv && !recv->is_loose
                       : !(recv->flags & FI_MULTI_RECV) && !has_earlier_receive(recv, op)))
            fail("wrong-result", "%s took %s, but %s came first", recv->name, send->name, op->name);
        if (is_sibling && op > send && !op->is_ambiguous && !send->is_loose && op->match &&
            op->match < recv && !op->match->is_loose && allows(op->match, send))
            fail("wrong-result", "%s took %s, but %s came first", op->match->name, op->name,
                 send->name);
        if (op->kind == OP_RECV && op < recv && is_outstanding(op) && !op->is_loose &&
            !(op->flags & FI_MULTI_RECV) && allows(op, send) && !has_other_message(op, send))
            fail("wrong-result", "%s took %s, which was due to %s", recv->name, send->name,
                 op->name);
    }
}

/* Where several messages fit a completion, it proves nothing about their order. */
static void check_message(struct op *recv, const struct fi_cq_err_entry *entry, size_t at)
{
    struct op *send = NULL;
    EACH_OP(op) {
        if (!may_take(recv, op) || mismatch(recv, entry, at, op))
            continue;
        if (send && (op->rank != send->rank || send->is_loose || has_earlier_receive(recv, send)))
            send->is_ambiguous = send->is_loose = op->is_ambiguous = op->is_loose = true;
        if (!send || (send->match && !op->match))
            send = op;
    }
    if (!send)
        fail_to_match(recv, entry, at);
#if USES_ORDER_CHECKS
    if (!send->is_ambiguous && !send->match)
        check_order(recv, send);
#endif
    recv->match = send;
    recv->is_cut_short |= recv->kind == OP_RECV && recv->pieces && send->size > recv->size;
    if (!send->match && (recv->kind == OP_RECV || recv->flags & (FI_CLAIM | FI_DISCARD)))
        send->match = recv;
}

/* Any message that a failed receive allows may be gone with it. */
static void note_failure(struct op *recv, int status)
{
    size_t blank = 0;
    while (blank < recv->size && *byte_at(recv, blank) == BLANK)
        blank++;
    bool was_cancelled = status == FI_ECANCELED && recv->is_cancelled;
    if (was_cancelled && blank == recv->size)
        return;
    EACH_OP(send) {
        if (!may_take(recv, send) || (abs(status) == FI_ETRUNC && send->size <= recv->size &&
                                      !(recv->flags & FI_MULTI_RECV)))
            continue;
        size_t right = agreeing_bytes(recv, 0, smaller(recv->size, send->size), send);
        if (!recv->match || right > recv->right_bytes) {
            recv->match = send;
            recv->right_bytes = right;
        }
        send->is_loose = true;
    }
    if (was_cancelled && !recv->match)
        check_filled(recv, 0, BLANK);
}
