/* The steps that post operations, and `cancel`. */
#include "fabdiag/model/expectations.h"
#include "fabdiag/model/operations.h"
#include "fabdiag/scenario/lowering.h"
#include "posting.h"
#include "steps.h"
#include "wait.h"

#include <inttypes.h>

static bool attach_buffer(struct case_run *run, const struct action *action, int rank,
                          struct post_command *post)
{
    const struct buffer *buffer = operand_buffer(run, action, &post->memory);
    return buffer &&
           memory_check_owner(run->model, action_position(action, FIELD_BUFFER), buffer, rank) &&
           memory_check_idle(run->model, operand_attempt(action), buffer, post->memory,
                             operation_writes_local(post->kind));
}

static struct region *attach_region(struct case_run *run, const struct action *action,
                                    struct post_command *post)
{
    struct region *region = operand_region(run, action);
    if (region && !region->exists) {
        finding_skip(run->finding, "'%s' could not be registered", region->name);
        return NULL;
    }
    if (region) {
        post->peer = region->rank;
        post->region = region->remote;
    }
    return region;
}

static bool attach_claim(struct branch *branch, const struct action *action,
                         struct post_command *post)
{
    struct case_run *run = branch->run;
    struct batch *peek = operations_find(run->model, action_text(action, FIELD_CLAIM));
    if (peek && peek->records->status != STATUS_OK && !peek->records->is_excused)
        return expect_fail_status(run->model, peek->records, branch->position, "ok");
    if (!peek || peek->records->status != STATUS_OK || peek->was_claimed || !peek->post.claim ||
        peek->rank != (int)action_number(action, FIELD_RANK, 0))
        return finding_refuse(run->finding, action_position(action, FIELD_CLAIM),
                              "'%s' has no message left for this rank to claim",
                              action_text(action, FIELD_CLAIM));
    peek->was_claimed = true;
    post->claimed_peek = (int32_t)peek->post.first_operation;
    post->tag = peek->post.tag;
    post->ignore = peek->post.ignore;
    post->peer = peek->post.peer;
    return true;
}

/* Each form, operator and type is asked about once in a case. */
static bool find_atomic_limit(struct branch *branch, int rank, const struct post_command *post,
                              uint64_t *limit)
{
    struct case_run *run = branch->run;
    ARRAY_EACH(known, run->atomic_limits) {
        *limit = known->most_elements;
        if (known->kind == post->kind && known->op == post->atomic.op &&
            known->type == post->atomic.type)
            return true;
    }
    struct reply reply = {0};
    int64_t jitter_ns = branch->jitter_ns; /* which is meant for the posting */
    branch->jitter_ns = 0;
    if (!branch_ask(branch, rank, (struct command){COMMAND_ATOMIC_LIMIT, .post = *post}, &reply))
        return false;
    branch->jitter_ns = jitter_ns;
    *limit = SMALLER(reply.answer.most_elements, MAX_ATOMIC_ELEMENTS);
    if (!reply.is_lost)
        ARRAY_PUSH(run->atomic_limits,
                   (struct atomic_limit){post->kind, post->atomic.op, post->atomic.type, *limit});
    return true;
}

/* With `if-valid`, one that the provider does not offer is left with a count of 0. */
static bool check_atomic(struct branch *branch, const struct action *action, int rank,
                         struct post_command *post, uint64_t *limit)
{
    struct case_run *run = branch->run;
    uint64_t elements = post->memory.size / atomic_type_size(post->atomic.type);
    if (!find_atomic_limit(branch, rank, post, limit) || !operand_check_state(branch, action, rank))
        return false;
    if (elements <= *limit)
        return true;
    const char *noun = operation_row(post->kind)->noun;
    const char *op = atomic_op_names[post->atomic.op];
    const char *type = atomic_type_names[post->atomic.type];
    if (!action_flag(action, FIELD_IF_VALID))
        return *limit
                   ? finding_skip(run->finding,
                                  "%" PRIu64 " elements exceed the provider's limit of %" PRIu64
                                  " for the %s %s of %s",
                                  elements, *limit, noun, op, type)
                   : finding_skip(run->finding, "the provider has no %s %s of %s", noun, op, type);
    notes_observe(&run->notes, "not-valid", phrase("%s %s", noun, op).text);
    post->count = 0;
    return true;
}

static bool await_peek(struct branch *branch, struct batch *batch)
{
    struct watchlist list = {.batches = {&batch, 1, 1}};
    int64_t patience =
        batch->post.peek_within_ns + params_deadline_ns(branch->run->params, PARAM_DEADLINE_WAIT);
    return branch_settle(branch) && wait_for_end(branch, &list, patience) &&
           (batch_is_over(batch) || expect_fail_status(branch->run->model, batch->records,
                                                       branch->position, "ok or FI_ENOMSG"));
}

bool perform_post(struct branch *branch, const struct action *action)
{
    struct case_run *run = branch->run;
    int rank = (int)action_number(action, FIELD_RANK, 0);
    struct post_command post = lower_post(action, run->limits.tag_mask);
    post.peek_within_ns = operand_patience_ns(branch, action);
    struct region *region = NULL;
    uint64_t limit = 0;
    if (operation_is_atomic(post.kind) && !check_atomic(branch, action, rank, &post, &limit))
        return false;
    if ((action_has(action, FIELD_CLAIM) && !attach_claim(branch, action, &post)) ||
        (action_has(action, FIELD_BUFFER) && !attach_buffer(run, action, rank, &post)) ||
        (action_has(action, FIELD_REGION) && !(region = attach_region(run, action, &post))))
        return false;
    if (region && operation_is_atomic(post.kind) &&
        !memory_check_aligned(run->model, action_position(action, FIELD_OFFSET), region, &post))
        return false;
    struct error reason;
    if (!legality_check_limits(&post, &run->limits, &reason))
        return finding_skip(run->finding, "%s", reason.text);
    if (run->model->log.records.count + post.count > MAX_OPERATIONS)
        return finding_refuse(run->finding, branch->position,
                              "the case exceeds the limit of 10 million operations");
    struct batch *batch = posting_start(branch, rank, post, action_text(action, FIELD_ID), region);
    batch->most_elements = limit;
    return action->step->kind != STEP_PEEK || await_peek(branch, batch);
}

static bool cancel_and_observe(struct branch *branch, int rank, struct cancel_command cancel,
                               const char *name)
{
    struct reply reply = {0};
    if (!branch_ask(branch, rank, (struct command){COMMAND_CANCEL, .cancel = cancel}, &reply))
        return false;
    notes_observe(&branch->run->notes, phrase("%s.cancel", name).text,
                  status_name(reply.answer.status).text);
    return true;
}

bool perform_cancel(struct branch *branch, const struct action *action)
{
    if (action_flag(action, FIELD_UNKNOWN))
        return cancel_and_observe(branch, (int)action_number(action, FIELD_RANK, 0),
                                  (struct cancel_command){NONE, 1}, "unknown");
    for (size_t i = 0; i < node_length(action->operands[FIELD_FOR].node); i++) {
        struct batch *batch = operand_batch(branch, action, i);
        if (!batch || !operand_check_state(branch, action, batch->rank))
            return false;
        operations_cancel(batch);
        /* Those of an endpoint that has closed are unknown to the present one. */
        struct cancel_command cancel = {(int32_t)batch->post.first_operation, batch->post.count};
        if (cancel.count && !batch->abandoned &&
            !cancel_and_observe(branch, batch->rank, cancel, batch->id))
            return false;
    }
    return true;
}
