/* The steps that post operations, and `cancel`. */
#include "estate.h"
#include "steps.h"
#include "wait.h"

#include <inttypes.h>

static uint64_t fact(const struct trial *trial, const char *name)
{
    return (uint64_t)json_get_integer(trial->facts, name);
}

static bool check_support(struct trial *trial, const struct post_command *post)
{
    uint64_t size = post->memory.size;
    uint64_t data_bits = 8 * fact(trial, "cq_data_size");
    if (size > fact(trial, "max_msg_size"))
        return trial_skip(trial, "%s exceeds the provider's max_msg_size", text_size(size).text);
    if (post->inject && size > fact(trial, "inject_size"))
        return trial_skip(trial, "%s exceeds the provider's inject_size of %" PRIu64,
                          text_size(size).text, fact(trial, "inject_size"));
    if (post->pieces > fact(trial, "iov_limit"))
        return trial_skip(trial, "%u pieces exceed the provider's iov_limit of %" PRIu64,
                          post->pieces, fact(trial, "iov_limit"));
    if (post->tag & ~fact(trial, "tag_mask"))
        return trial_skip(trial, "the tag %#" PRIx64 " has bits that the provider does not carry",
                          post->tag);
    if (post->has_data && data_bits < 64 && post->data >> data_bits)
        return trial_skip(trial, "the provider carries only %" PRIu64 " bits of remote CQ data",
                          data_bits);
    return true;
}

static struct post_command command_of(const struct strand *strand, const struct action *action)
{
    static const enum operation_kind kinds[STEP_KIND_COUNT] = {[STEP_SEND] = OPERATION_SEND,
                                                               [STEP_RECV] = OPERATION_RECV,
                                                               [STEP_PEEK] = OPERATION_PEEK,
                                                               [STEP_WRITE] = OPERATION_WRITE,
                                                               [STEP_READ] = OPERATION_READ};
    enum field peer = action_has(action, FIELD_TO) ? FIELD_TO : FIELD_FROM;
    struct post_command post = ledger_plain_post(
        kinds[action->step->kind], (int32_t)action_number(action, peer, (uint64_t)ANY_PEER),
        action_number(action, FIELD_SIZE, 0));
    bool has_sequel = action_has(action, FIELD_THEN);
    post.count = SMALLER(action_number(action, FIELD_COUNT, 1), MAX_OPERATIONS + 1);
    post.pieces = action_number(action, FIELD_IOV, 0);
    post.descending = action_flag(action, FIELD_DESCENDING);
    post.withhold_registration = !action_number(action, FIELD_REGISTER, true);
    post.tagged = action_has(action, FIELD_TAG);
    post.tag = action_number(action, FIELD_TAG, 0);
    post.ignore = action_number(action, FIELD_IGNORE, 0) & fact(strand->trial, "tag_mask");
    post.has_data = action_has(action, FIELD_DATA);
    post.data = action_number(action, FIELD_DATA, 0);
    post.inject = action_flag(action, FIELD_INJECT);
    post.completion = action_number(action, FIELD_COMPLETION, COMPLETION_DEFAULT);
    post.claim = has_sequel && action_number(action, FIELD_THEN, 0) == THEN_CLAIM;
    post.discard = has_sequel ? !post.claim : action_flag(action, FIELD_DISCARD);
    post.peek_within_ns = interpreter_patience_ns(strand, action);
    post.multi = action_flag(action, FIELD_MULTI);
    post.repost = action_flag(action, FIELD_REPOST);
    post.min_free = (int64_t)action_number(action, FIELD_MIN_FREE, (uint64_t)NONE);
    post.region_offset = action_number(action, FIELD_OFFSET, 0);
    if (post.kind == OPERATION_WRITE && !post.inject && post.completion == COMPLETION_DEFAULT)
        post.completion = COMPLETION_DELIVERY;
    return post;
}

static bool attach_claim(struct strand *strand, const struct action *action,
                         struct post_command *post)
{
    struct trial *trial = strand->trial;
    struct batch *peek = ledger_find(trial->ledger, action_text(action, FIELD_CLAIM));
    if (peek && peek->records->status != STATUS_OK && !peek->records->is_excused)
        return wait_fail_status(trial, peek->records, strand->position, "ok");
    if (!peek || peek->records->status != STATUS_OK || peek->was_claimed || !peek->post.claim ||
        peek->rank != (int)action_number(action, FIELD_RANK, 0))
        return trial_refuse(trial, action_position(action, FIELD_CLAIM),
                            "'%s' has no message left for this rank to claim",
                            action_text(action, FIELD_CLAIM));
    peek->was_claimed = true;
    post->claim = post->tagged = true;
    post->claimed_peek = (int32_t)peek->post.first_operation;
    post->tag = peek->post.tag;
    post->ignore = peek->post.ignore;
    post->peer = peek->post.peer;
    return true;
}

static bool await_peek(struct strand *strand, struct batch *batch)
{
    struct watchlist list = {.batches = {&batch, 1, 1}};
    int64_t patience =
        batch->post.peek_within_ns + params_deadline_ns(strand->trial->params, PARAM_DEADLINE_WAIT);
    return strand_settle(strand) && wait_for_end(strand, &list, patience) &&
           (batch_is_over(batch) ||
            wait_fail_status(strand->trial, batch->records, strand->position, "ok or FI_ENOMSG"));
}

bool perform_post(struct strand *strand, const struct action *action)
{
    struct trial *trial = strand->trial;
    int rank = (int)action_number(action, FIELD_RANK, 0);
    struct post_command post = command_of(strand, action);
    struct region *region = NULL;
    if ((action_has(action, FIELD_CLAIM) && !attach_claim(strand, action, &post)) ||
        (action_has(action, FIELD_BUFFER) && !estate_attach_buffer(trial, action, rank, &post)) ||
        (action_has(action, FIELD_REGION) &&
         !(region = estate_attach_region(trial, action, &post))) ||
        !check_support(trial, &post))
        return false;
    if (trial->ledger->records.count + post.count > MAX_OPERATIONS)
        return trial_refuse(trial, strand->position,
                            "the case exceeds the limit of 10 million operations");
    struct batch *batch = ledger_post(strand, rank, post, action_text(action, FIELD_ID), region);
    return post.kind != OPERATION_PEEK || await_peek(strand, batch);
}

static bool cancel_and_observe(struct strand *strand, int rank, struct cancel_command cancel,
                               const char *name)
{
    struct reply reply = {0};
    if (!strand_ask(strand, rank, (struct command){COMMAND_CANCEL, .cancel = cancel}, &reply))
        return false;
    trial_observe(strand->trial, phrase("%s.cancel", name).text,
                  status_name(reply.answer.status).text);
    return true;
}

bool perform_cancel(struct strand *strand, const struct action *action)
{
    if (action_flag(action, FIELD_UNKNOWN))
        return cancel_and_observe(strand, (int)action_number(action, FIELD_RANK, 0),
                                  (struct cancel_command){NONE, 1}, "unknown");
    for (size_t i = 0; i < node_length(action->operands[FIELD_FOR].node); i++) {
        struct batch *batch = wait_listed_batch(strand, action, i);
        if (!batch || !interpreter_check_state(strand, action, batch->rank))
            return false;
        for (uint32_t k = 0; k < batch->post.count; k++) {
            batch->records[k].is_cancelled = true;
            if (batch->post.kind == OPERATION_SEND)
                batch->records[k].message.optional = true;
            else if (operation_is_receiving(batch->post.kind))
                batch->records[k].receive.unordered = true;
        }
        /* Those of an endpoint that has closed are unknown to the present one. */
        struct cancel_command cancel = {(int32_t)batch->post.first_operation, batch->post.count};
        if (cancel.count && !batch->abandoned &&
            !cancel_and_observe(strand, batch->rank, cancel, batch->id))
            return false;
    }
    return true;
}
