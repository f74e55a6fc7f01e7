#include "ledger.h"

#include "estate.h"
#include "judge.h"

#include <errno.h>

enum {
    /* What an operation costs apart from its size, for the sake of deadlines. */
    OPERATION_WEIGHT_BYTES = 16 * 1024
};

struct ledger *ledger_create(void)
{
    struct ledger *ledger = NEW(struct ledger);
    ledger->batch_numbers = json_object();
    ledger->next_payload = 1;
    return ledger;
}

void ledger_free(struct ledger *ledger)
{
    ARRAY_EACH(batch, ledger->batches)
        free(*batch);
    free(ledger->batches.items);
    free(ledger->records.items);
    json_decref(ledger->batch_numbers);
    free(ledger);
}

struct batch *ledger_find(const struct ledger *ledger, const char *id)
{
    const json_t *number = id ? json_object_get(ledger->batch_numbers, id) : NULL;
    return number ? ledger->batches.items[json_integer_value(number)] : NULL;
}

uint32_t ledger_new_payloads(struct ledger *ledger, uint32_t count)
{
    if (ledger->next_payload + count > PAYLOAD_SERIAL_MASK)
        ledger->next_payload = 1;
    ledger->next_payload += count;
    return PAYLOAD_MESSAGE | (ledger->next_payload - count);
}

int64_t ledger_allowance_ns(const struct trial *trial)
{
    const struct ledger *ledger = trial->ledger;
    return params_transfer_ns(trial->params, ledger->pending_bytes +
                                                 ledger->pending_count * OPERATION_WEIGHT_BYTES);
}

struct post_command ledger_plain_post(enum operation_kind kind, int32_t peer, uint64_t size)
{
    return (struct post_command){.kind = kind,
                                 .count = 1,
                                 .peer = peer,
                                 .memory = {NONE, 0, size},
                                 .claimed_peek = NONE,
                                 .min_free = NONE};
}

static bool is_down(const struct trial *trial, int32_t rank)
{
    return rank != ANY_PEER && trial->members[rank].states & (RANK_CLOSED | RANK_KILLED);
}

static void enter_in_model(struct trial *trial, struct record *record, uint32_t index)
{
    const struct batch *batch = record->batch;
    const struct post_command *post = &batch->post;
    if (post->kind == OPERATION_SEND) {
        record->message = (struct message){.source = batch->rank,
                                           .tagged = post->tagged,
                                           .tag = post->tag,
                                           .bytes = {post->memory.size, post->memory.at,
                                                     post->payload + index * post->payload_step},
                                           .has_data = post->has_data,
                                           .data = post->data,
                                           .may_have_twins = !post->payload_step,
                                           .optional = is_down(trial, post->peer),
                                           .owner = record};
        matching_add_message(&trial->members[post->peer].matching, &record->message);
    } else if (operation_is_receiving(post->kind)) {
        record->receive = (struct receive){.source = post->peer,
                                           .tagged = post->tagged,
                                           .tag = post->tag,
                                           .ignore = post->ignore,
                                           .size = post->memory.size,
                                           .multi = post->multi,
                                           .peeks = post->kind == OPERATION_PEEK,
                                           .bystander = post->kind == OPERATION_PEEK || post->claim,
                                           .unordered = post->repost || is_down(trial, post->peer),
                                           .owner = record};
        matching_add_receive(&trial->members[batch->rank].matching, &record->receive);
    }
}

static void choose_payload(struct trial *trial, struct post_command *post)
{
    if (post->kind != OPERATION_SEND && post->kind != OPERATION_WRITE)
        return;
    /* Writes of one step land on each other, so they must agree. */
    post->payload_step = post->kind == OPERATION_SEND && post->memory.buffer == NONE;
    if (!estate_lent_payload(trial->estate, post->memory.buffer, &post->payload))
        post->payload = ledger_new_payloads(trial->ledger, post->payload_step ? post->count : 1);
}

struct batch *ledger_post(struct strand *strand, int rank, struct post_command post, const char *id,
                          struct region *region)
{
    struct trial *trial = strand->trial;
    struct ledger *ledger = trial->ledger;
    post.first_operation = (uint32_t)ledger->records.count;
    choose_payload(trial, &post);
    struct batch *batch = allocate(1, sizeof *batch + post.count * sizeof *batch->records);
    *batch = (struct batch){
        id,
        strand->position,
        rank,
        post,
        region,
        .claimed = post.claimed_peek == NONE ? NULL : ledger->records.items[post.claimed_peek]};
    if (id)
        json_set_integer(ledger->batch_numbers, id, (int64_t)ledger->batches.count);
    ARRAY_PUSH(ledger->batches, batch);
    for (uint32_t i = 0; i < post.count; i++) {
        struct record *record = &batch->records[i];
        *record = (struct record){batch, STATUS_PENDING, .is_excused = is_down(trial, post.peer)};
        ARRAY_PUSH(ledger->records, record);
        enter_in_model(trial, record, i);
    }
    ledger->pending_count += post.count;
    ledger->pending_bytes += post.count * post.memory.size;
    trial_allow(trial, params_transfer_ns(trial->params, post.count * post.memory.size));
    estate_begin_use(trial, batch);
    if (post.count)
        strand_tell(strand, rank, (struct command){COMMAND_POST, .post = post});
    return batch;
}

bool ledger_check_high_tags_free(struct strand *strand, int rank)
{
    const struct matching *matching = &strand->trial->members[rank].matching;
    uint64_t highest_bit = matching->tag_mask ^ matching->tag_mask >> 1;
    LIST_EACH(struct receive, receive, matching->receives)
        if (receive->tagged && !receive->bystander &&
            (receive->tag | receive->ignore) & highest_bit)
            return trial_refuse(
                strand->trial, strand->position,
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

static void close_record(struct trial *trial, struct record *record)
{
    struct batch *batch = record->batch;
    trial->ledger->pending_count--;
    trial->ledger->pending_bytes -= batch->post.memory.size;
    if (operation_is_receiving(batch->post.kind))
        matching_end_receive(&trial->members[batch->rank].matching, &record->receive);
    if (batch_is_over(batch))
        estate_end_use(trial, batch);
}

static void note_rma_error(struct trial *trial, struct record *record)
{
    struct member *initiator = &trial->members[record->batch->rank];
    struct member *target = &trial->members[record->batch->post.peer];
    record->is_first_rma_error = !initiator->may_be_disabled && !target->may_be_disabled;
    initiator->may_be_disabled = target->may_be_disabled = true;
}

static void note_failure(struct trial *trial, struct record *record, bool from_call)
{
    const struct batch *batch = record->batch;
    if (batch->post.kind == OPERATION_SEND && from_call)
        matching_withdraw_message(&trial->members[batch->post.peer].matching, &record->message);
    else if (batch->post.kind == OPERATION_SEND)
        record->message.optional = true;
    else if (batch->region && !from_call)
        note_rma_error(trial, record);
}

bool ledger_take_completion(struct trial *trial, const struct completion *completion,
                            const struct contents *contents)
{
    if (completion->operation >= trial->ledger->records.count)
        return false;
    struct record *record = trial->ledger->records.items[completion->operation];
    struct batch *batch = record->batch;
    if (batch->rank != completion->rank || record->status != STATUS_PENDING ||
        completion->status == STATUS_PENDING)
        return false;
    trial->members[batch->rank].completions_seen++;
    if (record->is_abandoned)
        return true;
    judge_completion(trial, record, completion, contents);
    if (!completion->is_last)
        return true;
    record->status = completion->status;
    record->provider_errno = completion->provider_errno;
    batch->ended++;
    batch->failed += record->status != STATUS_OK;
    if (record->status != STATUS_OK)
        note_failure(trial, record, completion->from_call);
    close_record(trial, record);
    return true;
}

void ledger_take_backlog(struct trial *trial, const struct notice *notice)
{
    bool is_backlogged = notice->kind == NOTICE_BACKLOGGED;
    uint64_t end = (uint64_t)notice->operation + (is_backlogged ? notice->count : 1);
    for (uint64_t number = notice->operation; number < SMALLER(end, trial->ledger->records.count);
         number++)
        set_backlogged(trial->ledger->records.items[number], is_backlogged);
}

void ledger_lose_rank(struct trial *trial, int rank)
{
    ARRAY_EACH(entry, trial->ledger->records) {
        struct record *record = *entry;
        struct batch *batch = record->batch;
        if (batch->rank != rank && batch->post.peer != rank)
            continue;
        record->is_excused = record->is_severed = true;
        if (batch->post.kind == OPERATION_SEND && batch->rank == rank)
            record->message.is_bereft = true;
        if (batch->post.kind == OPERATION_SEND)
            record->message.optional = true;
        else if (operation_is_receiving(batch->post.kind))
            record->receive.unordered = true; /* the address that it names may never send again */
        batch->was_claimed |= batch->rank == rank;
        if (batch->rank == rank && record->status == STATUS_PENDING && !record->is_abandoned) {
            record->is_abandoned = true;
            batch->abandoned++;
            close_record(trial, record);
        }
    }
}

json_t *batch_results(const struct batch *batch)
{
    return json_pack("{sIsIsIsIsI}", "ok", (json_int_t)batch->ended - batch->failed, "failed",
                     (json_int_t)batch->failed, "pending",
                     (json_int_t)batch->post.count - batch->ended, "unposted",
                     (json_int_t)batch->backlogged, "messages", (json_int_t)batch->messages);
}

struct phrase record_text(const struct record *record)
{
    const struct batch *batch = record->batch;
    const struct post_command *post = &batch->post;
    struct phrase text =
        operation_text(post->kind, post->memory.size, post->peer, post->tagged, post->tag);
    if (batch->id)
        text_append(text.text, sizeof text.text, " ('%.60s'", batch->id);
    else
        text_append(text.text, sizeof text.text, " (line %d", batch->position->line);
    if (post->count > 1)
        text_append(text.text, sizeof text.text, ", number %td of %u", record - batch->records + 1,
                    post->count);
    text_append(text.text, sizeof text.text, ")");
    return text;
}
