#include "fabdiag/model/operations.h"

#include "judge.h"
#include "memory_use.h"

#include <string.h>

struct batch *operations_find(const struct model *model, const char *id)
{
    const json_t *number = id ? json_object_get(model->log.batch_numbers, id) : NULL;
    return number ? model->log.batches.items[json_integer_value(number)] : NULL;
}

static bool is_down(const struct model *model, int32_t rank)
{
    return rank != ANY_PEER && model->ranks[rank].states & (RANK_CLOSED | RANK_KILLED);
}

static void enter_in_model(struct model *model, struct record *record, uint32_t index)
{
    const struct batch *batch = record->batch;
    const struct post_command *post = &batch->post;
    if (operation_is_message(post->kind)) {
        record->message = (struct message){.source = batch->rank,
                                           .tagged = post->tagged,
                                           .tag = post->tag,
                                           .bytes = {post->memory.size, post->memory.at,
                                                     post->payload + index * post->payload_step},
                                           .has_data = post->has_data,
                                           .data = post->data,
                                           .may_have_twins = !post->payload_step,
                                           .optional = is_down(model, post->peer),
                                           .owner = record};
        matching_add_message(&model->ranks[post->peer].matching, &record->message);
    } else if (operation_is_receiving(post->kind)) {
        record->receive =
            (struct receive){.source = post->peer,
                             .tagged = post->tagged,
                             .tag = post->tag,
                             .ignore = post->ignore,
                             .size = post->memory.size,
                             .multi = post->multi,
                             .peeks = !operation_takes_message(post->kind),
                             .bystander = !operation_takes_message(post->kind) || post->claim,
                             .unordered = post->repost || is_down(model, post->peer),
                             .owner = record};
        matching_add_receive(&model->ranks[batch->rank].matching, &record->receive);
    }
}

static void choose_payload(struct model *model, struct post_command *post)
{
    if (!operation_reads_local(post->kind))
        return;
    /* Writes of one step land on each other, so they must agree. */
    post->payload_step = operation_is_message(post->kind) && post->memory.buffer == NONE;
    if (!memory_payload_in_flight(model, post->memory.buffer, &post->payload))
        post->payload = model_new_payloads(model, post->payload_step ? post->count : 1);
}

struct batch *operations_post(struct model *model, int rank, struct post_command post,
                              const char *id, const struct position *position,
                              struct region *region)
{
    post.first_operation = (uint32_t)model->log.records.count;
    choose_payload(model, &post);
    struct batch *batch = allocate(1, sizeof *batch + post.count * sizeof *batch->records);
    *batch = (struct batch){
        id,
        position,
        rank,
        post,
        region,
        .claimed = post.claimed_peek == NONE ? NULL : model->log.records.items[post.claimed_peek]};
    if (id)
        json_set_integer(model->log.batch_numbers, id, (int64_t)model->log.batches.count);
    batch->posted_at = ++model->log.clock;
    ARRAY_PUSH(model->log.batches, batch);
    for (uint32_t i = 0; i < post.count; i++) {
        struct record *record = &batch->records[i];
        *record = (struct record){batch, STATUS_PENDING, .is_excused = is_down(model, post.peer)};
        ARRAY_PUSH(model->log.records, record);
        enter_in_model(model, record, i);
    }
    model->log.pending_count += post.count;
    model->log.pending_bytes += post.count * post.memory.size;
    memory_begin_use(model, batch);
    return batch;
}

bool operations_check_high_tags_free(struct model *model, int rank, const struct position *position)
{
    const struct matching *matching = &model->ranks[rank].matching;
    uint64_t highest_bit = matching->tag_mask ^ matching->tag_mask >> 1;
    LIST_EACH(struct receive, receive, matching->receives)
        if (receive->tagged && !receive->bystander &&
            (receive->tag | receive->ignore) & highest_bit)
            return finding_refuse(
                model->finding, position,
                "this step uses tags with the highest bit set, which the %s could take; "
                "leave that bit out of its tag and its ignore mask",
                record_text(receive->owner).text);
    return true;
}

static void set_backlogged(struct record *record, bool is_backlogged)
{
    record->batch->backlogged += (uint32_t)is_backlogged - (uint32_t)record->is_backlogged;
    record->is_backlogged = is_backlogged;
}

static void close_record(struct model *model, struct record *record)
{
    struct batch *batch = record->batch;
    model->log.pending_count--;
    model->log.pending_bytes -= batch->post.memory.size;
    if (operation_is_receiving(batch->post.kind))
        matching_end_receive(&model->ranks[batch->rank].matching, &record->receive);
    if (batch_is_over(batch))
        memory_end_use(model, batch);
}

static void note_rma_error(struct model *model, struct record *record)
{
    struct model_rank *initiator = &model->ranks[record->batch->rank];
    struct model_rank *target = &model->ranks[record->batch->post.peer];
    record->is_first_rma_error = !initiator->may_be_disabled && !target->may_be_disabled;
    initiator->may_be_disabled = target->may_be_disabled = true;
}

static void note_failure(struct model *model, struct record *record, bool from_call)
{
    const struct batch *batch = record->batch;
    if (operation_is_message(batch->post.kind) && from_call)
        matching_withdraw_message(&model->ranks[batch->post.peer].matching, &record->message);
    else if (operation_is_message(batch->post.kind))
        record->message.optional = true;
    else if (batch->region && !from_call)
        note_rma_error(model, record);
}

/* False if `found` makes no sense. An atomic is judged with the others on its memory. */
static bool take_found(struct model *model, struct record *record,
                       const struct completion *completion, struct bytes found)
{
    const struct post_command *post = &record->batch->post;
    if (operation_is_atomic(post->kind)) {
        bool has_fetched = operation_fetches(post->kind) && completion->status == STATUS_OK;
        if (!completion->is_last || (has_fetched && found.size != post->memory.size))
            return false;
        record->atomic = (struct atomic_ending){
            ++model->log.clock, completion->from_call,
            has_fetched ? memcpy(allocate(found.size, 1), found.data, found.size) : NULL};
        return true;
    }
    struct contents contents;
    if (!contents_load(&contents, found.data, found.size))
        return false;
    judge_completion(model, record, completion, &contents);
    return true;
}

bool operations_complete(struct model *model, const struct completion *completion,
                         struct bytes found)
{
    if (completion->operation >= model->log.records.count)
        return false;
    struct record *record = model->log.records.items[completion->operation];
    struct batch *batch = record->batch;
    if (batch->rank != completion->rank || record->status != STATUS_PENDING ||
        completion->status == STATUS_PENDING)
        return false;
    if (record->is_abandoned)
        return true;
    if (!take_found(model, record, completion, found))
        return false;
    if (!completion->is_last)
        return true;
    record->status = completion->status;
    record->provider_errno = completion->provider_errno;
    batch->ended++;
    batch->failed += record->status != STATUS_OK;
    if (record->status != STATUS_OK)
        note_failure(model, record, completion->from_call);
    close_record(model, record);
    return true;
}

/* Its message may never arrive, or its receive may leave its place in line. */
static void loosen_matching(struct record *record)
{
    if (operation_is_message(record->batch->post.kind))
        record->message.optional = true;
    else if (operation_is_receiving(record->batch->post.kind))
        record->receive.unordered = true;
}

void operations_take_backlog(struct model *model, const struct notice *notice)
{
    bool is_backlogged = notice->kind == NOTICE_BACKLOGGED;
    uint64_t end = (uint64_t)notice->operation + (is_backlogged ? notice->count : 1);
    for (uint64_t number = notice->operation; number < SMALLER(end, model->log.records.count);
         number++)
        set_backlogged(model->log.records.items[number], is_backlogged);
}

void operations_cancel(struct batch *batch)
{
    for (struct record *record = batch->records; record < batch->records + batch->post.count;
         record++) {
        record->is_cancelled = true;
        loosen_matching(record);
    }
}

void operations_lose_endpoint(struct model *model, int rank)
{
    model->ranks[rank].paused = (struct pause_command){0};
    model->ranks[rank].may_be_disabled = false;
    ARRAY_EACH(entry, model->log.records) {
        struct record *record = *entry;
        struct batch *batch = record->batch;
        if (batch->rank != rank && batch->post.peer != rank)
            continue;
        record->is_excused = record->is_severed = true;
        if (operation_is_message(batch->post.kind) && batch->rank == rank)
            record->message.is_bereft = true;
        loosen_matching(record);
        batch->was_claimed |= batch->rank == rank;
        if (batch->rank == rank && record->status == STATUS_PENDING && !record->is_abandoned) {
            record->is_abandoned = true;
            batch->abandoned++;
            close_record(model, record);
        }
    }
    memory_lose_endpoint(model, rank);
}
