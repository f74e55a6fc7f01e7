/* ---- What memory holds. Each message has its own bytes, all below 0x80. ---- */

enum {
    BLANK = 0xbb, /* a receive buffer, before and after its use */
    SPENT = 0xdd, /* a source buffer, once it is the application's again */
    GUARD = 0xee,
    GUARD_BYTES = 64,
};

static uint8_t pattern(unsigned seed, size_t offset)
{
    uint64_t mixed = (offset + 1) * UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ mixed >> 32) * (UINT64_C(0xd6e8feb86659fd93) + UINT64_C(2) * (seed / 128));
    return ((mixed >> 32) + seed) % 128;
}

static uint8_t *byte_at(const struct op *op, size_t offset)
{
#if USES_IOV
    size_t length = op->size / op->pieces;
    size_t piece = length ? smaller(offset / length, op->pieces - 1) : op->pieces - 1;
    return (uint8_t *)op->iov[piece].iov_base + offset - piece * length;
#else
    return (uint8_t *)op->iov[0].iov_base + offset;
#endif
}

static _Noreturn void fail_byte(const char *owner, size_t offset, int got, int expected)
{
    fail("corrupt", "%s: byte %zu is 0x%02x instead of 0x%02x%s", owner, offset, got, expected,
         got == SPENT   ? "; the source was read after it had been given back"
         : got == BLANK ? "; nothing was written there"
                        : "");
}

static void fill(const struct op *op, int value)
{
    for (size_t i = 0; i < op->pieces; i++)
        memset(op->iov[i].iov_base, value, op->iov[i].iov_len);
}

static void check_filled(const struct op *op, size_t from, int value)
{
    for (size_t i = from; i < op->size; i++)
        if (*byte_at(op, i) != value)
            fail_byte(op->name, i, *byte_at(op, i), value);
}

/* How many of a send's bytes stand in an operation's buffer at that offset. */
static size_t agreeing_bytes(const struct op *op, size_t at, size_t size, const struct op *send)
{
    size_t i = 0;
    while (i < size && *byte_at(op, at + i) == pattern(send->seed, send->at + i))
        i++;
#if USES_WRITE
    if (op->is_raced || send->is_raced)
        return size;
#endif
    return i;
}

static void check_guards(const char *owner, const uint8_t *start, size_t size)
{
    for (int i = 0; i < GUARD_BYTES; i++)
        if (start[-1 - i] != GUARD || start[size + i] != GUARD)
            fail("corrupt", "%s: the guard %s its memory was overwritten", owner,
                 start[size + i] != GUARD ? "after" : "before");
}

static void check_own_guards(const struct op *op)
{
    for (size_t i = 0; i < op->pieces; i++)
        check_guards(op->name, op->iov[i].iov_base, op->iov[i].iov_len);
}

static void cut_pieces(struct op *op, uint8_t *start, size_t gap)
{
    for (size_t place = 0; place < op->pieces; place++) {
#if USES_IOV
        size_t i = op->descending ? op->pieces - 1 - place : place;
#else
        size_t i = place;
#endif
        size_t length = op->size / op->pieces + (i + 1 == op->pieces ? op->size % op->pieces : 0);
        op->iov[i] = (struct iovec){start, length};
        start += length + gap;
    }
}

/* It is never freed, so that a late write shows. */
static void make_own_memory(struct op *op)
{
    size_t span = op->size + (op->pieces + 1) * GUARD_BYTES;
    uint8_t *start = malloc(span);
    if (!start)
        fail("cannot run", "there is no memory for %s", op->name);
    memset(start, GUARD, span);
    cut_pieces(op, start + GUARD_BYTES, GUARD_BYTES);
}
