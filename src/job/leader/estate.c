#include "estate.h"

#include "judge.h"

#include <inttypes.h>

struct estate *estate_create(void)
{
    return NEW(struct estate);
}

void estate_free(struct estate *estate)
{
    ARRAY_EACH(holder, estate->holders) {
        ARRAY_EACH(use, (*holder)->uses)
            free(use->expected.parts.items);
        free((*holder)->uses.items);
        free((*holder)->contents.parts.items);
        free(*holder);
    }
    ARRAY_EACH(region, estate->regions)
        free(*region);
    free(estate->holders.items);
    free(estate->regions.items);
    free(estate);
}

struct holder *estate_find_range(struct trial *trial, const struct action *action,
                                 struct memory_range *range)
{
    const char *name = action_text(action, FIELD_BUFFER);
    const struct position *position = action_position(action, FIELD_BUFFER);
    struct holder *holder = NULL;
    for (size_t i = trial->estate->holders.count; !holder && i-- > 0;)
        if (text_equal(trial->estate->holders.items[i]->name, name))
            holder = trial->estate->holders.items[i];
    if (!holder || holder->is_gone) {
        trial_refuse(trial, position, "the buffer '%s' does not exist at this point", name);
        return NULL;
    }
    uint64_t at = action_number(action, FIELD_AT, 0);
    *range = (struct memory_range){
        holder->number, at,
        action_number(action, FIELD_SIZE, holder->size - SMALLER(at, holder->size))};
    if (at + range->size <= holder->size)
        return holder;
    trial_refuse(trial, position, "this reaches byte %" PRIu64 " of '%s', which has %s",
                 at + range->size, name, text_size(holder->size).text);
    return NULL;
}

struct region *estate_find_region(struct trial *trial, const struct action *action)
{
    const char *name = action_text(action, FIELD_REGION);
    for (size_t i = trial->estate->regions.count; i-- > 0;)
        if (text_equal(trial->estate->regions.items[i]->name, name))
            return trial->estate->regions.items[i];
    trial_refuse(trial, action_position(action, FIELD_REGION),
                 "the step with the id '%s' has not run", name);
    return NULL;
}

bool estate_check_idle(struct trial *trial, const struct action *action,
                       const struct holder *holder, struct memory_range range, bool writes)
{
    ARRAY_EACH(use, holder->uses)
        if (!use->is_remote && (writes || use->writes) && ranges_overlap(use->range, range))
            return trial_refuse(trial, &action->step->position,
                                "cannot %s here: '%s' is busy with the %s; wait for that first",
                                step_specs[action->step->kind].name, holder->name,
                                record_text(use->batch->records).text);
    return true;
}

static bool writes_locally(enum operation_kind kind)
{
    return kind == OPERATION_RECV || kind == OPERATION_READ;
}

bool estate_attach_buffer(struct trial *trial, const struct action *action, int rank,
                          struct post_command *post)
{
    const struct holder *holder = estate_find_range(trial, action, &post->memory);
    if (!holder)
        return false;
    if (holder->seat != trial->members[rank].seat)
        return trial_refuse(trial, action_position(action, FIELD_BUFFER),
                            "the buffer '%s' is in another process than rank %d", holder->name,
                            rank);
    return estate_check_idle(trial, action, holder, post->memory, writes_locally(post->kind));
}

struct region *estate_attach_region(struct trial *trial, const struct action *action,
                                    struct post_command *post)
{
    struct region *region = estate_find_region(trial, action);
    if (region && !region->exists) {
        trial_skip(trial, "'%s' could not be registered", region->name);
        return NULL;
    }
    if (region) {
        post->peer = region->rank;
        post->region = region->remote;
    }
    return region;
}

/* Marks the uses that a change to the range races with, and says whether there were any. */
static bool contest(struct holder *holder, const struct use *newcomer)
{
    bool any = false;
    ARRAY_EACH(use, holder->uses) {
        bool shares_loan = !use->is_remote && !newcomer->is_remote && newcomer->batch &&
                           use->range.at == newcomer->range.at &&
                           use->range.size == newcomer->range.size;
        bool both_read_remotely =
            use->is_remote && newcomer->is_remote && !use->writes && !newcomer->writes;
        if (ranges_overlap(use->range, newcomer->range) && !shares_loan && !both_read_remotely)
            any = use->is_contested = true;
    }
    return any;
}

uint32_t estate_fill(struct trial *trial, struct holder *holder, struct memory_range range)
{
    uint32_t payload = ledger_new_payloads(trial->ledger, 1);
    bool is_contested = contest(holder, &(struct use){.range = range, .writes = true}) ||
                        extents_has_landing(&holder->contents, range);
    holder->version++;
    extents_forget(&holder->contents, range);
    if (!is_contested)
        extents_set(&holder->contents,
                    (struct extent){range.at, .run = {range.size, range.at, payload}});
    return payload;
}

bool estate_lent_payload(const struct estate *estate, int32_t buffer, uint32_t *payload)
{
    if (buffer == NONE)
        return false;
    ARRAY_EACH(use, estate->holders.items[buffer]->uses) {
        if (!use->is_remote && !use->writes) {
            *payload = use->batch->post.payload;
            return true;
        }
    }
    return false;
}

static void add_use(struct holder *holder, struct use use)
{
    bool changes_bytes = use.writes || !use.is_remote; /* a send fills and overwrites its buffer */
    use.is_contested |= contest(holder, &use) || extents_has_landing(&holder->contents, use.range);
    use.batch->follows_remap |= holder->was_remapped;
    if (changes_bytes) {
        holder->version++;
        extents_forget(&holder->contents, use.range);
    } else {
        extents_copy(&holder->contents, use.range, false, &use.expected);
    }
    ARRAY_PUSH(holder->uses, use);
}

/* An access without the right must leave the target alone, so it gets a use of no bytes. Of one
 * that is out of bounds, the part within them may go either way. */
static void begin_remote_use(struct trial *trial, struct batch *batch)
{
    const struct region *region = batch->region;
    const struct post_command *post = &batch->post;
    bool writes = post->kind == OPERATION_WRITE;
    uint64_t offset = SMALLER(post->region_offset, region->range.size);
    uint64_t within = SMALLER(post->memory.size, region->range.size - offset);
    /* fi_mr(3) lets a cache keep a closed region's key alive. */
    bool key_may_work = region->is_open || region->is_lost || trial->provider.caches_registrations;
    bool has_access = region->access & (writes ? ACCESS_REMOTE_WRITE : ACCESS_REMOTE_READ);
    bool is_entitled = region->is_open && has_access && within == post->memory.size;
    if (!is_entitled)
        trial->members[batch->rank].may_be_disabled = trial->members[region->rank].may_be_disabled =
            true;
    struct memory_range range = {.at = region->range.at + offset,
                                 .size = key_may_work && has_access ? within : 0};
    add_use(region->holder, (struct use){batch, range, true, writes, .is_contested = !is_entitled});
}

void estate_begin_use(struct trial *trial, struct batch *batch)
{
    const struct post_command *post = &batch->post;
    if (post->count && post->memory.buffer != NONE)
        add_use(trial->estate->holders.items[post->memory.buffer],
                (struct use){batch, post->memory, .writes = writes_locally(post->kind)});
    if (post->count && batch->region)
        begin_remote_use(trial, batch);
}

static bool find_use(const struct holder *holder, const struct batch *batch, bool is_remote,
                     size_t *index)
{
    for (*index = 0; *index < holder->uses.count; ++*index)
        if (holder->uses.items[*index].batch == batch &&
            holder->uses.items[*index].is_remote == is_remote)
            return true;
    return false;
}

static struct use take_use(struct holder *holder, const struct batch *batch, bool is_remote)
{
    size_t index = 0;
    if (!find_use(holder, batch, is_remote, &index))
        return (struct use){.is_contested = true};
    struct use use = holder->uses.items[index];
    ARRAY_REMOVE(holder->uses, index);
    free(use.expected.parts.items);
    return use;
}

static void end_local_use(struct holder *holder, const struct batch *batch)
{
    struct use use = take_use(holder, batch, false);
    struct memory_range range = use.range;
    const struct record *record = batch->records;
    ARRAY_EACH(other, holder->uses)
        use.is_contested |= ranges_overlap(other->range, range);
    if (use.is_contested || batch->abandoned)
        return;
    if (!use.writes) {
        extents_set(&holder->contents,
                    (struct extent){range.at, .run = {range.size, range.at,
                                                      payload_spent(batch->post.payload)}});
    } else if (batch->post.kind == OPERATION_RECV && !batch->post.multi &&
               (record->status == STATUS_OK ||
                (record->is_cancelled && !record->receive.message))) {
        extents_set(&holder->contents,
                    (struct extent){range.at, .run = {range.size, range.at, PAYLOAD_BLANK}});
        if (record->receive.message) {
            struct run bytes = record->receive.message->bytes;
            bytes.size = SMALLER(bytes.size, range.size);
            extents_set(&holder->contents, (struct extent){range.at, .run = bytes});
        }
    }
}

static void end_remote_use(struct trial *trial, struct batch *batch)
{
    const struct post_command *post = &batch->post;
    struct holder *holder = batch->region->holder;
    struct use use = take_use(holder, batch, true);
    if (post->kind != OPERATION_WRITE || holder->is_gone)
        return;
    bool has_landed = post->completion == COMPLETION_DELIVERY;
    if (batch->failed || batch->abandoned)
        use.is_contested = true;
    if (!use.is_contested)
        extents_set(&holder->contents,
                    (struct extent){use.range.at,
                                    {use.range.size, post->memory.at, post->payload},
                                    !has_landed,
                                    batch->rank});
    else if (use.range.size && (!has_landed || batch->failed || batch->abandoned))
        /* It may land at any time from now on, so these bytes are never again certain. */
        ARRAY_PUSH(holder->uses, (struct use){batch, use.range, true, true, true, {{0}}});
    estate_inspect_after(trial, batch, holder,
                         use.is_contested ? (struct memory_range){.size = holder->size}
                                          : use.range);
}

void estate_end_use(struct trial *trial, struct batch *batch)
{
    if (batch->post.memory.buffer != NONE)
        end_local_use(trial->estate->holders.items[batch->post.memory.buffer], batch);
    if (batch->region)
        end_remote_use(trial, batch);
}

void estate_check_read(struct trial *trial, const struct record *record,
                       const struct contents *contents)
{
    const struct batch *batch = record->batch;
    const struct holder *holder = batch->region->holder;
    size_t index = 0;
    struct extent wrong;
    if (!find_use(holder, batch, true, &index) || holder->uses.items[index].is_contested ||
        extents_agree(&holder->uses.items[index].expected, contents, &wrong))
        return;
    judge_fail_bytes(
        trial, (struct blame){batch->position, batch->rank, NULL, NULL},
        phrase("on rank %d, the %s returned wrong data", batch->rank, record_text(record).text)
            .text,
        contents, wrong.at, wrong.run, batch->follows_remap);
}

void estate_lose_endpoint(struct trial *trial, int rank)
{
    ARRAY_EACH(entry, trial->estate->regions) {
        struct region *region = *entry;
        /* A write that was on its way, from or to that endpoint, is no longer owed. */
        extents_forget_landings(&region->holder->contents, region->range,
                                region->rank == rank ? NONE : rank);
        if (region->rank != rank || !region->is_open)
            continue;
        region->is_open = false;
        region->is_lost = true;
        ARRAY_EACH(use, region->holder->uses)
            use->is_contested |= use->is_remote && use->writes;
    }
}

void estate_lose_process(struct trial *trial, uint32_t seat)
{
    ARRAY_EACH(holder, trial->estate->holders)
        (*holder)->is_gone |= (*holder)->seat == seat;
}
