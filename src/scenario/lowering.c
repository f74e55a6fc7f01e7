#include "fabdiag/scenario/lowering.h"

#include "fabdiag/model/atomic_value.h"
#include "fabdiag/model/calls.h"

enum operation_kind lower_operation_kind(const struct action *action)
{
    enum atomic_op op = action_number(action, FIELD_OP, ATOMIC_SUM);
    if (op == ATOMIC_READ)
        return OPERATION_ATOMIC_READ;
    if (atomic_op_compares(op))
        return OPERATION_ATOMIC_COMPARE;
    return action_flag(action, FIELD_FETCH) ? OPERATION_ATOMIC_FETCH
                                            : step_specs[action->step->kind].operation;
}

static void lower_atomic(const struct action *action, struct post_command *post)
{
    struct atomic_arguments *atomic = &post->atomic;
    atomic->op = action_number(action, FIELD_OP, 0);
    atomic->type = action_number(action, FIELD_TYPE, 0);
    atomic_value_from_number(atomic->type, action_quantity(action, FIELD_VALUE, 1),
                             &atomic->operand);
    atomic_value_from_number(atomic->type, action_quantity(action, FIELD_COMPARE, 0),
                             &atomic->compare);
    post->memory.size = action_number(action, FIELD_ELEMENTS, 1) * atomic_type_size(atomic->type);
}

struct post_command lower_post(const struct action *action, uint64_t tag_mask)
{
    enum field peer = action_has(action, FIELD_TO) ? FIELD_TO : FIELD_FROM;
    struct post_command post = plain_post(lower_operation_kind(action),
                                          (int32_t)action_number(action, peer, (uint64_t)ANY_PEER),
                                          action_number(action, FIELD_SIZE, 0));
    bool has_sequel = action_has(action, FIELD_THEN);
    post.count = SMALLER(action_number(action, FIELD_COUNT, 1), MAX_OPERATIONS + 1);
    post.pieces = action_number(action, FIELD_IOV, 0);
    post.descending = action_flag(action, FIELD_DESCENDING);
    post.withhold_registration = !action_number(action, FIELD_REGISTER, true);
    post.tagged = action_has(action, FIELD_TAG) || action_has(action, FIELD_CLAIM);
    post.tag = action_number(action, FIELD_TAG, 0);
    post.ignore = action_number(action, FIELD_IGNORE, 0) & tag_mask;
    post.has_data = action_has(action, FIELD_DATA);
    post.data = action_number(action, FIELD_DATA, 0);
    post.inject = action_flag(action, FIELD_INJECT);
    post.completion = call_completion_level(
        post.kind, post.inject, action_number(action, FIELD_COMPLETION, COMPLETION_DEFAULT));
    post.claim = has_sequel ? action_number(action, FIELD_THEN, 0) == THEN_CLAIM
                            : action_has(action, FIELD_CLAIM);
    post.discard = has_sequel ? !post.claim : action_flag(action, FIELD_DISCARD);
    post.multi = action_flag(action, FIELD_MULTI);
    post.repost = action_flag(action, FIELD_REPOST);
    post.min_free = (int64_t)action_number(action, FIELD_MIN_FREE, (uint64_t)NONE);
    post.region_offset = action_number(action, FIELD_OFFSET, 0);
    if (operation_is_atomic(post.kind))
        lower_atomic(action, &post);
    return post;
}
