/* The `wait` step, and the details that it can ask for. */
#include "translation.h"

#include <inttypes.h>

enum {
    LAST_CODE_OF_EVERY_RELEASE = 268 /* FI_EOVERRUN */
};

/* Old headers lack the names of some codes. */
static struct phrase outcome_name(int status)
{
    if (status == STATUS_ANY_ERROR)
        return phrase("ANY_ERROR");
    return status_is_error(status) && status > LAST_CODE_OF_EVERY_RELEASE
               ? phrase("%d /* %s */", status, status_name(status).text)
               : c_name(status_name(status).text, true);
}

static void emit_expectation(struct translation *self, const struct action *action)
{
    const struct expectation *expectation = &action->expectation;
    for (int i = 0; i < expectation->count; i++) {
        if (expectation->statuses[i] == STATUS_EXHAUSTED)
            translation_refuse(self, action_position(action, FIELD_EXPECT),
                               "cannot export the outcome 'exhausted'");
        emit_argument(self, "%s%s%s", i ? "" : ".expect = {",
                      outcome_name(expectation->statuses[i]).text,
                      i + 1 == expectation->count ? "}" : "");
    }
}

static void emit_details(struct translation *self, const struct action *action, const char *id)
{
    static const enum field details[] = {FIELD_LEN, FIELD_OLEN, FIELD_MESSAGE};
    for (const enum field *field = details; field < details + COUNT_OF(details); field++) {
        const char *text = action_text(action, *field);
        if (!text || (*field == FIELD_MESSAGE && !translation_extent(self, action, text)))
            continue;
        translation_use(self, "details");
        emit_call(self, phrase("expect_%s", field_specs[*field].name).text);
        emit_string(self, "", id, "");
        if (*field == FIELD_MESSAGE)
            emit_string(self, "", text, "");
        else
            emit_argument(self, "%" PRIu64 "%s", action_number(action, *field, 0),
                          action_number(action, *field, 0) > INT64_MAX ? "u" : "");
        emit_end(self);
    }
}

static void emit_wait(struct translation *self, const struct action *action, const json_t *ids)
{
    size_t count = json_array_size(ids);
    self->most_ids = LARGER(self->most_ids, count);
    emit_call(self, "WAIT");
    for (size_t i = 0; i < count; i++)
        emit_string(self, i ? "" : ".ids = {", json_item_text(ids, i), i + 1 == count ? "}" : "");
    emit_expectation(self, action);
    emit_patience(self, action);
    emit_flag(self, action, FIELD_BLOCK, "blocks");
    if (action_has(action, FIELD_MESSAGES))
        emit_argument(self, ".counts_messages = true");
    emit_number(self, action, FIELD_MESSAGES, "messages");
    emit_end(self);
}

void translate_wait(struct translation *self, const struct action *action)
{
    const struct node *listed = action->operands[FIELD_FOR].node;
    json_t *ids = json_array();
    for (size_t i = 0; i < node_length(listed); i++) {
        const char *id = scope_substitute(&self->scope, node_item(listed, i))->text;
        if (translation_extent(self, action, id))
            json_add_text(ids, id);
    }
    if (json_array_size(ids))
        emit_wait(self, action, ids);
    for (size_t i = 0; i < json_array_size(ids); i++)
        emit_details(self, action, json_item_text(ids, i));
    json_decref(ids);
}
