/* The steps that post operations, each with the call that the worker picks, and `cancel`. */
#include "translation.h"

#include "fabdiag/model/calls.h"
#include "fabdiag/scenario/lowering.h"

#include <inttypes.h>
#include <string.h>

static struct phrase flags_text(uint64_t flags)
{
#define FLAG(name)  \
    {               \
        name, #name \
    }
    static const struct {
        uint64_t flag;
        const char *name;
    } names[] = {FLAG(FI_INJECT_COMPLETE),
                 FLAG(FI_TRANSMIT_COMPLETE),
                 FLAG(FI_DELIVERY_COMPLETE),
                 FLAG(FI_MATCH_COMPLETE),
                 FLAG(FI_PEEK),
                 FLAG(FI_CLAIM),
                 FLAG(FI_DISCARD),
                 FLAG(FI_MULTI_RECV)};
    struct phrase text = {""};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (flags & names[i].flag)
            text_append(text.text, sizeof text.text, "%s%s", *text.text ? " | " : "",
                        names[i].name);
    return text;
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
    struct post_command post = lower_post(action, UINT64_MAX);
    struct call_form form = call_form_of(&post);
    self->operations += self->rounds * (double)count;
    if (id)
        json_set_integer(self->extents, id, (int64_t)count);
    if (!count)
        return;
    emit_call(self, action_has(action, FIELD_CLAIM)
                        ? "CLAIM"
                        : c_name(step_specs[action->step->kind].name, true).text);
    emit_argument(self, "call_%s", page_call_name(call_choose(&form)));
    if (id)
        emit_string(self, ".id = ", id, "");
    emit_number(self, action, FIELD_RANK, "rank");
    emit_peer(self, action);
    emit_number(self, action, FIELD_COUNT, "count");
    emit_memory(self, action, count);
    if (!action_has(action, FIELD_CLAIM))
        emit_envelope(self, action);
    emit_flag(self, action, FIELD_INJECT, "injects");
    if (form.flags)
        emit_argument(self, ".flags = %s", flags_text(form.flags).text);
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
