#if USES_ALLOC
/* ---- Named buffers, and what each of their bytes must be ---- */

static struct buffer *buffer_named(const char *id)
{
    struct buffer *buffer = shared->buffers + shared->buffer_count - 1;
    while (strcmp(buffer->id, id) != 0)
        buffer--;
    return buffer;
}

struct range {
    struct buffer *buffer;
    size_t at, size;
};

static bool overlap(struct range a, struct range b)
{
    return a.buffer && a.buffer == b.buffer && a.size && b.size && a.at < b.at + b.size &&
           b.at < a.at + a.size;
}

static struct range local_range(const struct op *op)
{
    return (struct range){op->memory, op->at, op->size};
}

static void forget(struct range range)
{
    for (size_t i = range.at; i < range.at + range.size; i++)
        range.buffer->expected[i] = -1;
}

static void remember(struct range range)
{
    for (size_t i = range.at; i < range.at + range.size; i++)
        range.buffer->expected[i] = range.buffer->data[i];
}

#if USES_WRITE || USES_READ
static struct range remote_range(const struct op *op)
{
    return op->target ? (struct range){op->target->memory, op->target->at + op->offset, op->reach}
                      : (struct range){0};
}

/* Marks the operations that a use of these bytes races with. `user` may be NULL. */
static bool contest(struct range range, const struct op *user, bool is_remote)
{
    bool any = false;
    EACH_OP(op) {
        if ((user && op->first == user->first) || !(is_outstanding(op) || op->is_flying))
            continue;
        bool both_read = is_remote && user->kind == OP_READ && op->kind == OP_READ;
        if ((overlap(range, remote_range(op)) && !both_read) ||
            (overlap(range, local_range(op)) && is_remote && is_outstanding(op)))
            any = op->is_raced = true;
    }
    return any;
}

static bool can_progress(const struct rank *rank)
{
    return is_running(rank) && !rank->is_down && !rank->may_be_disabled &&
           !(rank->is_paused[0] && rank->is_paused[1]);
}

/* A write that has completed, but has not been seen in the buffer. */
static bool is_landing(const struct op *op, const struct buffer *buffer)
{
    return op->is_flying && op->target->memory == buffer && !op->is_raced;
}

static void look_for_landing(struct op *write)
{
    struct range range = remote_range(write);
    for (size_t i = 0; i < range.size; i++)
        if (range.buffer->data[range.at + i] != pattern(write->seed, write->at + i))
            return;
    write->is_flying = false;
    remember(range);
}

#endif
static void inspect_here(void *argument)
{
    struct buffer *buffer = argument;
    buffer->is_due = false;
    check_guards(buffer->name, buffer->data, buffer->size);
    for (size_t i = 0; i < buffer->size; i++)
        if (buffer->expected[i] >= 0 && buffer->data[i] != buffer->expected[i])
            fail_byte(buffer->name, i, buffer->data[i], buffer->expected[i]);
#if USES_WRITE
    EACH_OP(op)
        if (is_landing(op, buffer))
            look_for_landing(op);
#endif
}

static void inspect(struct buffer *buffer)
{
    on_rank(buffer->rank, inspect_here, buffer);
#if USES_WRITE
    double deadline = shared->clock_ms + WAIT_MS + buffer->size / BYTES_PER_MS;
    EACH_OP(op) {
        while (is_landing(op, buffer) && can_progress(&shared->ranks[op->rank]) &&
               can_progress(&shared->ranks[op->peer])) {
            if (shared->clock_ms > deadline)
                fail("corrupt", "%s completed, but never landed", op->name);
            sleep_ms(2);
            on_rank(buffer->rank, inspect_here, buffer);
        }
    }
#endif
}

static void fill_anew(struct range range)
{
    static unsigned seed = MAX_OPS;
    seed++;
    for (size_t i = range.at; i < range.at + range.size; i++)
        range.buffer->data[i] = pattern(seed + 16 * me, i);
    remember(range);
#if USES_WRITE || USES_READ
    if (contest(range, NULL, false))
        forget(range);
#endif
}

static void prepare_buffer(struct buffer *buffer)
{
    memset(buffer->data - GUARD_BYTES, GUARD, GUARD_BYTES);
    memset(buffer->data + buffer->size, GUARD, GUARD_BYTES);
    fill_anew((struct range){buffer, 0, buffer->size});
}

#if USES_HEAP
static char *take_from_heap(size_t span)
{
#if USES_BRK
    /* The break can only shrink from its top, so malloc gets a reserve below and stays there. */
    void *filler[512];
    int count = 0;
    mallopt(M_TOP_PAD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, INT32_MAX);
    for (void *top = sbrk(0); top == sbrk(0) && count < 512;)
        filler[count++] = malloc(1 << 16);
    while (count)
        free(filler[--count]);
    return sbrk((intptr_t)span);
#else
    mallopt(M_MMAP_THRESHOLD, 128 << 10); /* or glibc stops unmapping after the first free */
    return malloc(span);
#endif
}

#endif
static char *take_pages(struct buffer *buffer)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS;
    buffer->file = -1;
#if USES_HEAP
    if (buffer->on_heap)
        return take_from_heap(buffer->span);
#endif
#if USES_MEMFD
    if (buffer->in_memfd) {
        flags = MAP_SHARED;
        buffer->file = memfd_create("buffer", 0);
        if (ftruncate(buffer->file, (off_t)buffer->span) != 0)
            return NULL;
    }
#endif
    return mmap(NULL, buffer->span, PROT_READ | PROT_WRITE, flags, buffer->file, 0);
}

/* A page on each side holds the guards, and the heap needs one more to align with. */
static void allocate_here(void *argument)
{
    struct buffer *buffer = argument;
    size_t page = getpagesize();
    buffer->span =
        ((buffer->misalign + buffer->size + page - 1) / page + 2 + buffer->on_heap) * page;
    buffer->base = take_pages(buffer);
    if (!buffer->base || buffer->base == MAP_FAILED)
        fail("cannot run", "there is no memory for %s", buffer->name);
    buffer->data =
        (uint8_t *)buffer->base + -(uintptr_t)buffer->base % page + page + buffer->misalign;
    prepare_buffer(buffer);
}

static void allocate(struct buffer step)
{
    snprintf(step.name, sizeof step.name, "rank %d's buffer (line %d)", step.rank, step.line);
    step.expected = shared->expected + shared->bytes_used;
    shared->bytes_used += step.size;
    shared->buffers[shared->buffer_count] = step;
    on_rank(step.rank, allocate_here, &shared->buffers[shared->buffer_count++]);
}

#define ALLOC(...) allocate((struct buffer){.line = __LINE__, __VA_ARGS__})

static void free_here(void *argument)
{
    struct buffer *buffer = argument;
    fill_anew((struct range){buffer, 0, buffer->size});
    buffer->data = NULL;
    enter_call("free");
    if (!buffer->on_heap)
        munmap(buffer->base, buffer->span);
#if USES_BRK
    else if (sbrk(0) == buffer->base + buffer->span)
        sbrk(-(intptr_t)buffer->span);
#else
    else
        free(buffer->base);
#endif
    leave_call(0);
}

static void free_buffer(const char *id)
{
    inspect(buffer_named(id));
    on_rank(buffer_named(id)->rank, free_here, buffer_named(id));
}

/* Sources that are outstanding together from one buffer carry the same bytes. */
static void borrow_memory(struct op *op)
{
    op->memory = buffer_named(op->buffer);
    cut_pieces(op, op->memory->data + op->at, 0);
    EACH_OP(other)
        if (is_source(op) && is_source(other) && is_outstanding(other) && other < op &&
            other->memory == op->memory)
            op->seed = other->seed;
    forget(local_range(op));
#if USES_WRITE || USES_READ
    op->is_raced |= contest(local_range(op), op, false);
#endif
}

static void return_memory(const struct op *op)
{
    EACH_OP(other)
        if (is_outstanding(other) && overlap(local_range(op), local_range(other)))
            return;
    if (is_source(op))
        fill(op, SPENT);
    if (!op->is_raced && !op->is_abandoned &&
        (is_source(op) || op->status == OK ||
         (op->kind == OP_RECV && op->is_cancelled && !op->match)))
        remember(local_range(op));
}
#endif
