#if USES_REGISTER || USES_MR_LOCAL
/* ---- Memory regions ---- */

static uint64_t last_key;

static struct fid_mr *open_mr(void *start, size_t size, uint64_t access, uint64_t key)
{
    struct fid_mr *mr = NULL;
    MUST(fi_mr_reg, domain, start, size, access, 0, key, 0, &mr, NULL);
    if (info->domain_attr->mr_mode & FI_MR_ENDPOINT) {
        MUST(fi_mr_bind, mr, &ep->fid, 0);
        MUST(fi_mr_enable, mr);
    }
    return mr;
}

static void find_descriptors(struct op *op)
{
    static const uint64_t rights[] = {FI_SEND, FI_RECV, 0, FI_WRITE, FI_READ};
    struct fid_mr *mr = NULL;
    if (op->is_unregistered || !op->size)
        return;
#if USES_REGISTER
    for (struct region *region = shared->regions;
         !mr && region < shared->regions + shared->region_count; region++)
        if (region->memory == op->memory && region->access & rights[op->kind] &&
            region->at <= op->at && op->at + op->size <= region->at + region->size)
            mr = region->mr;
#endif
#if USES_MR_LOCAL
    uint8_t *ends[] = {op->iov[0].iov_base, op->iov[op->pieces - 1].iov_base};
    size_t last = ends[0] < ends[1] ? op->pieces - 1 : 0;
    uint8_t *start = ends[ends[1] < ends[0]];
    size_t span = (uint8_t *)op->iov[last].iov_base + op->iov[last].iov_len - start;
    if (!mr && !op->injects && info->domain_attr->mr_mode & FI_MR_LOCAL)
        mr = op->own_mr = open_mr(start, span, rights[op->kind], ++last_key);
#endif
    for (size_t i = 0; mr && i < op->pieces; i++)
        op->desc[i] = fi_mr_desc(mr);
}

#endif
#if USES_REGISTER
static uint64_t freed_key;

static struct region *region_named(const char *id)
{
    struct region *region = shared->regions + shared->region_count - 1;
    while (strcmp(region->id, id) != 0)
        region--;
    return region;
}

static void register_here(void *argument)
{
    struct region *region = argument;
    uint8_t *start = region->memory->data + region->at;
    fill_anew((struct range){region->memory, region->at, region->size});
    region->requested_key = region->reuses_key && freed_key ? freed_key : ++last_key;
    freed_key = region->reuses_key ? 0 : freed_key;
    region->mr = open_mr(start, region->size, region->access, region->requested_key);
    region->key = fi_mr_key(region->mr);
    region->address = info->domain_attr->mr_mode & FI_MR_VIRT_ADDR ? (uintptr_t)start : 0;
}

static void register_memory(struct region step)
{
    step.memory = buffer_named(step.buffer);
    shared->regions[shared->region_count] = step;
    on_rank(step.memory->rank, register_here, &shared->regions[shared->region_count++]);
}

#define REGISTER(...) register_memory((struct region){__VA_ARGS__})

/* A write that is still on its way is no longer owed. */
static void lose_region(struct region *region)
{
    region->mr = NULL;
#if USES_WRITE
    EACH_OP(op)
        op->is_raced |= op->kind == OP_WRITE && op->target == region;
#endif
}

static void deregister_here(void *argument)
{
    struct region *region = argument;
    struct fid_mr *mr = region->mr;
    lose_region(region);
    freed_key = region->requested_key;
    MUST(fi_close, &mr->fid);
}

static void deregister(const char *id)
{
    struct region *region = region_named(id);
    if (!region->mr)
        return;
#if USES_WRITE
    EACH_OP(op)
        if (is_landing(op, region->memory))
            inspect(region->memory);
#endif
    on_rank(region->memory->rank, deregister_here, region);
}

#endif
#if USES_WRITE || USES_READ
/* An access without the right must leave its target alone, and may disable both endpoints. */
static void begin_access(struct op *op)
{
    const struct region *region = op->target;
    bool has_right = region->access & (op->kind == OP_WRITE ? FI_REMOTE_WRITE : FI_REMOTE_READ);
    op->reach = smaller(op->size, region->size - smaller(op->offset, region->size));
    if (!region->mr || !has_right || op->reach < op->size)
        op->is_raced = self->may_be_disabled = shared->ranks[op->peer].may_be_disabled = true;
#if USES_CACHE
    if (!has_right) /* fi_mr(3) lets a cache keep a closed region's key alive */
#else
    if (!has_right || !(region->mr || region->is_lost))
#endif
        op->reach = 0;
    op->is_raced |= contest(remote_range(op), op, true);
    if (op->kind == OP_WRITE)
        forget(remote_range(op));
}

static void end_access(struct op *op)
{
    struct range range = remote_range(op);
    struct rank *target = &shared->ranks[op->peer];
    bool is_certain = op->status == OK && !op->is_raced;
    if (op->status != OK && !op->is_abandoned && !op->was_refused) {
        op->is_first_error = !self->may_be_disabled && !target->may_be_disabled;
        self->may_be_disabled = target->may_be_disabled = true;
    }
    for (size_t i = 0; is_certain && op->kind == OP_READ && i < range.size; i++) {
        int expected = range.buffer->expected[range.at + i];
        if (expected >= 0 && *byte_at(op, i) != expected)
            fail_byte(op->name, i, *byte_at(op, i), expected);
    }
    if (op->kind == OP_READ)
        return;
    op->is_flying = op->status != OK || !(op->flags & FI_DELIVERY_COMPLETE);
    op->is_raced = !is_certain;
    for (size_t i = 0; is_certain && !op->is_flying && i < range.size; i++)
        range.buffer->expected[range.at + i] = pattern(op->seed, op->at + i);
    range.buffer->is_due = true;
}
#endif
