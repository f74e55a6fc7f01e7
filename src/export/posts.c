/* The steps that post operations, each with the call that the worker picks, and `cancel`. */
#include "translation.h"

#include <inttypes.h>
#include <string.h>

static void add_flag(struct phrase *flags, bool is_set, const char *name)
{
    if (is_set)
        text_append(flags->text, sizeof flags->text, "%s%s", *flags->text ? " | " : "", name);
}

static struct phrase flags_of(const struct action *action)
{
    enum step_kind kind = action->step->kind;
    uint64_t level = action_number(action, FIELD_COMPLETION, COMPLETION_DEFAULT);
    uint64_t sequel = action_number(action, FIELD_THEN, UINT64_MAX);
    if (kind == STEP_WRITE && level == COMPLETION_DEFAULT && !action_flag(action, FIELD_INJECT))
        level = COMPLETION_DELIVERY;
    struct phrase flags = {""};
    add_flag(&flags, level != COMPLETION_DEFAULT,
             phrase("FI_%s_COMPLETE", c_name(field_specs[FIELD_COMPLETION].words[level], true).text)
                 .text);
    add_flag(&flags, kind == STEP_PEEK, "FI_PEEK");
    add_flag(&flags, sequel == THEN_CLAIM || action_has(action, FIELD_CLAIM), "FI_CLAIM");
    add_flag(&flags, sequel == THEN_DISCARD || action_flag(action, FIELD_DISCARD), "FI_DISCARD");
    add_flag(&flags, action_flag(action, FIELD_MULTI), "FI_MULTI_RECV");
    return flags;
}

/* As in worker/transfer.c: the plainest call that can express it. */
static struct phrase call_of(const struct action *action, bool has_flags)
{
    enum step_kind kind = action->step->kind;
    bool injects = action_flag(action, FIELD_INJECT);
    bool has_data = action_has(action, FIELD_DATA);
    bool is_vectored = action_has(action, FIELD_IOV);
    if (kind == STEP_READ)
        return phrase("fi_read%s", has_flags ? "msg" : "");
    if (kind == STEP_WRITE)
        return phrase("%s", injects ? "fi_inject_write" : "fi_writemsg");
    const char *verb = injects ? "inject" : kind == STEP_SEND ? "send" : "recv";
    const char *form = has_flags || (is_vectored && has_data) ? "msg"
                       : is_vectored                          ? "v"
                       : has_data                             ? "data"
                                                              : "";
    bool is_tagged = action_has(action, FIELD_TAG) || action_has(action, FIELD_CLAIM);
    return phrase("fi_%s%s%s", is_tagged ? "t" : "", verb, form);
}

static void emit_memory(struct translation *self, const struct action *action, uint64_t count)
{
    uint64_t size = action_number(action, FIELD_SIZE, 0);
    if (action_has(action, FIELD_BUFFER)) {
        size = translation_part_size(self, action);
        emit_string(self, ".buffer = ", action_text(action, FIELD_BUFFER), "");
        translation_use(self, "buffer");
    } else {
        self->operation_bytes += self->rounds * (double)count * (double)size;
    }
    emit_number(self, action, FIELD_AT, "at");
    if (action->step->kind != STEP_PEEK && !action_flag(action, FIELD_DISCARD)) {
        emit_argument(self, ".size = %" PRIu64, size);
        emit_number(self, action, FIELD_IOV, "pieces");
        emit_flag(self, action, FIELD_DESCENDING, "descending");
    }
    self->most_pieces = LARGER(self->most_pieces, action_number(action, FIELD_IOV, 1));
    if (!action_number(action, FIELD_REGISTER, true)) {
        emit_argument(self, ".is_unregistered = true");
        translation_use(self, "unregistered");
    }
}

static void emit_envelope(struct translation *self, const struct action *action)
{
    if (action_has(action, FIELD_TAG))
        emit_argument(self, ".tagged = true");
    emit_number(self, action, FIELD_TAG, "tag");
    uint64_t mask = json_object_get(self->variables, "tag_mask")
                        ? (uint64_t)json_get_integer(self->variables, "tag_mask")
                        : UINT64_MAX;
    if (action_number(action, FIELD_IGNORE, 0) & mask)
        emit_argument(self, ".ignore = %#" PRIx64, action_number(action, FIELD_IGNORE, 0) & mask);
    if (action_has(action, FIELD_DATA))
        emit_argument(self, ".has_data = true");
    emit_number(self, action, FIELD_DATA, "data");
}

static void emit_peer(struct translation *self, const struct action *action)
{
    enum field reference = action_has(action, FIELD_REGION) ? FIELD_REGION : FIELD_CLAIM;
    if (action_has(action, reference)) {
        translation_extent(self, action, action_text(action, reference));
        emit_string(self, phrase(".%s = ", field_specs[reference].name).text,
                    action_text(action, reference), "");
        emit_number(self, action, FIELD_OFFSET, "offset");
    } else if (action_has(action, FIELD_TO) || action_has(action, FIELD_FROM)) {
        emit_number(self, action, action_has(action, FIELD_TO) ? FIELD_TO : FIELD_FROM, "peer");
    } else {
        emit_argument(self, ".peer = ANY");
    }
}

void translate_post(struct translation *self, const struct action *action)
{
    uint64_t count = action_number(action, FIELD_COUNT, 1);
    const char *id = action_text(action, FIELD_ID);
    struct phrase flags = flags_of(action);
    self->operations += self->rounds * (double)count;
    if (id)
        json_set_integer(self->extents, id, (int64_t)count);
    if (!count)
        return;
    emit_call(self, action_has(action, FIELD_CLAIM)
                        ? "CLAIM"
                        : c_name(step_specs[action->step->kind].name, true).text);
    emit_argument(self, "call_%s", call_of(action, *flags.text).text);
    if (id)
        emit_string(self, ".id = ", id, "");
    emit_number(self, action, FIELD_RANK, "rank");
    emit_peer(self, action);
    emit_number(self, action, FIELD_COUNT, "count");
    emit_memory(self, action, count);
    if (!action_has(action, FIELD_CLAIM))
        emit_envelope(self, action);
    emit_flag(self, action, FIELD_INJECT, "injects");
    if (*flags.text)
        emit_argument(self, ".flags = %s", flags.text);
    if (action_number(action, FIELD_COMPLETION, COMPLETION_DEFAULT) == COMPLETION_MATCH)
        translation_use(self, "match-complete");
    if (action_flag(action, FIELD_MULTI))
        translation_use(self, "multi");
    if (action_has(action, FIELD_MIN_FREE))
        emit_argument(self, ".sets_min_free = true");
    emit_number(self, action, FIELD_MIN_FREE, "min_free");
    emit_flag(self, action, FIELD_REPOST, "reposts");
    if (action->step->kind == STEP_PEEK)
        emit_patience(self, action);
    emit_end(self);
}

void translate_cancel(struct translation *self, const struct action *action)
{
    if (action_flag(action, FIELD_UNKNOWN)) {
        self->operations += self->rounds; /* it takes a context */
        emit_line(self, "cancel_unknown(%" PRIu64 ");", action_number(action, FIELD_RANK, 0));
        return;
    }
    const struct node *ids = action->operands[FIELD_FOR].node;
    for (size_t i = 0; i < node_length(ids); i++) {
        const char *id = scope_substitute(&self->scope, node_item(ids, i))->text;
        if (!translation_extent(self, action, id))
            continue;
        emit_call(self, "cancel");
        emit_string(self, "", id, "");
        emit_end(self);
    }
}
