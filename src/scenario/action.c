/* A step's fields to values of their types. */
#include "fabdiag/scenario/steps.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

/* Words for the error are made only if there is one, as this runs for every step of every case. */
static bool require_scalar(const struct field_spec *spec, const struct node *node,
                           struct error *error)
{
    return (node->kind == NODE_SCALAR && !node->is_empty) ||
           node_require(node, NODE_SCALAR, phrase("'%s'", spec->name).text, error);
}

/* A '$' that substitution left standing can only be a mistake where a word belongs. */
static bool require_word(const struct node *node, const char *what, const struct scope *scope,
                         struct error *error)
{
    if (!node_require(node, NODE_SCALAR, what, error))
        return false;
    struct value unused;
    return node->text[0] != '$' ||
           (expression_evaluate(scope, node, &unused, error) &&
            error_at(error, node->position, "%s takes a word or a matrix variable", what));
}

static bool require_field_word(const struct field_spec *spec, const struct node *node,
                               const struct scope *scope, struct error *error)
{
    return require_scalar(spec, node, error) &&
           (node->text[0] != '$' ||
            require_word(node, phrase("'%s'", spec->name).text, scope, error));
}

static bool evaluate_word(const struct field_spec *spec, const struct node *node,
                          const struct scope *scope, uint64_t *index, struct error *error)
{
    node = scope_substitute(scope, node);
    if (!require_field_word(spec, node, scope, error))
        return false;
    for (*index = 0; spec->words[*index]; ++*index)
        if (strcasecmp(spec->words[*index], node->text) == 0)
            return true;
    return error_at(error, node->position, "'%s' cannot be '%s'%s", spec->name, node->text,
                    text_suggest(node->text, spec->words).text);
}

static bool evaluate_words(const struct field_spec *spec, const struct scope *scope,
                           struct operand *operand, struct error *error)
{
    for (size_t i = 0; i < node_length(operand->node); i++) {
        uint64_t index = 0;
        if (!evaluate_word(spec, node_item(operand->node, i), scope, &index, error))
            return false;
        operand->number |= UINT64_C(1) << index;
    }
    return true;
}

static bool check_type(const struct field_spec *spec, const struct value *value,
                       const struct node *node, struct error *error)
{
    bool is_number = value->kind == VALUE_QUANTITY;
    enum quantity_kind kind = value->quantity.kind;
    const char *wanted = NULL;
    if (spec->type == TYPE_TIME)
        wanted =
            is_number && kind == QUANTITY_TIME ? NULL : "a time with a unit, such as 20ms or 2s";
    else if (spec->type == TYPE_ANY_NUMBER)
        wanted = is_number && kind != QUANTITY_TIME ? NULL : "a number";
    else if (!is_number || kind != QUANTITY_INTEGER)
        wanted = spec->type == TYPE_FLAG        ? "true or false"
                 : spec->type == TYPE_CONDITION ? "a comparison"
                 : spec->type == TYPE_TAG       ? "a whole number or 'none'"
                                                : "a whole number";
    else if (spec->type == TYPE_FLAG &&
             (value->quantity.integer < 0 || value->quantity.integer > 1))
        wanted = "true or false";
    return !wanted || error_at(error, node->position, "'%s' must be %s, not '%s'", spec->name,
                               wanted, node->text);
}

static bool check_range(const struct field_spec *spec, const struct value *value,
                        const struct node *node, struct error *error)
{
    bool is_rank = spec->type == TYPE_RANK || spec->type == TYPE_RANK_PAIR;
    uint64_t highest = is_rank ? MAX_RANKS - 1 : spec->highest ? spec->highest : UINT64_MAX;
    wide_integer number = value->quantity.integer;
    if (number < spec->lowest && spec->type == TYPE_TIME)
        return error_at(error, node->position, "'%s' must be a time above zero", spec->name);
    if (number < spec->lowest && spec->type != TYPE_CONDITION)
        return error_at(error, node->position, "'%s' must be at least %" PRIu64 ", not %s",
                        spec->name, spec->lowest, value_text(value).text);
    return number <= highest || error_at(error, node->position,
                                         "'%s' exceeds the limit of %" PRIu64, spec->name, highest);
}

bool operand_evaluate(const struct field_spec *spec, const struct node *node,
                      const struct scope *scope, struct operand *operand,
                      struct value *unknown_variable, struct error *error)
{
    node = scope_substitute(scope, node);
    *operand = (struct operand){.given = true, .node = node};
    if (spec->type == TYPE_WORD)
        return evaluate_word(spec, node, scope, &operand->number, error);
    if (spec->type == TYPE_WORDS)
        return evaluate_words(spec, scope, operand, error);

    struct value value;
    if (!require_scalar(spec, node, error) || !expression_evaluate(scope, node, &value, error))
        return false;
    if (value.kind == VALUE_UNKNOWN) {
        operand->unknown = true;
        if (unknown_variable && !*unknown_variable->word)
            *unknown_variable = value;
        return true;
    }
    if (spec->type == TYPE_TAG && value.kind == VALUE_WORD && !strcasecmp(value.word, "none")) {
        operand->given = false;
        return true;
    }
    if (!check_type(spec, &value, node, error))
        return false;
    if (value.quantity.kind == QUANTITY_REAL) {
        operand->is_real = true;
        operand->real = value.quantity.real;
        return true;
    }
    operand->high_bits = (int64_t)(value.quantity.integer >> 64);
    if (spec->type != TYPE_ANY_NUMBER && !check_range(spec, &value, node, error))
        return false;
    operand->number = spec->type == TYPE_CONDITION ? value.quantity.integer != 0
                                                   : (uint64_t)value.quantity.integer;
    return true;
}

bool expectation_parse(const struct node *node, const struct scope *scope,
                       struct expectation *expectation, struct error *error)
{
    *expectation = (struct expectation){.count = 1, .statuses = {STATUS_OK}};
    if (!node)
        return true;
    node = scope_substitute(scope, node);
    if (node_length(node) == 0 || node_length(node) > COUNT_OF(expectation->statuses))
        return error_at(error, node->position, "'expect' takes from 1 to %zu outcomes",
                        COUNT_OF(expectation->statuses));
    expectation->count = (int)node_length(node);
    for (int i = 0; i < expectation->count; i++) {
        const struct node *item = scope_substitute(scope, node_item(node, i));
        if (!require_word(item, "an outcome", scope, error))
            return false;
        if (!status_parse(item->text, &expectation->statuses[i], error))
            return error_at(error, item->position, "%s", error->text);
    }
    return true;
}

static bool evaluate_pair(const struct scope *scope, struct action *action, enum field field,
                          struct value *unknown, struct error *error)
{
    struct operand *first = &action->operands[field];
    const struct node *pair = first->node;
    if (pair->kind != NODE_LIST || pair->count != 2)
        return error_at(error, pair->position, "'%s' takes two ranks, as in [0, 1]",
                        field_specs[field].name);
    struct operand second;
    if (!operand_evaluate(&field_specs[field], pair->items[0], scope, first, unknown, error) ||
        !operand_evaluate(&field_specs[field], pair->items[1], scope, &second, unknown, error))
        return false;
    first->unknown |= second.unknown;
    action->second_rank = second.number;
    return true;
}

static bool check_names(const struct field_spec *spec, const struct node *node,
                        const struct scope *scope, struct error *error)
{
    if (spec->type != TYPE_REFERENCES || node_length(node) == 0)
        return require_field_word(spec, node, scope, error);
    for (size_t i = 0; i < node_length(node); i++)
        if (!require_field_word(spec, scope_substitute(scope, node_item(node, i)), scope, error))
            return false;
    return true;
}

static bool evaluate_field(const struct scope *scope, struct action *action, enum field field,
                           struct value *unknown, struct error *error)
{
    const struct field_spec *spec = &field_specs[field];
    const struct node *node = scope_substitute(scope, action->step->fields[field]);
    action->operands[field] = (struct operand){.given = true, .node = node};
    switch (spec->type) {
    case TYPE_STEPS:
    case TYPE_EXPECTATION:
        return true;
    case TYPE_TEXT:
        return require_scalar(spec, node, error);
    case TYPE_NAME:
    case TYPE_REFERENCE:
    case TYPE_REFERENCES:
        return check_names(spec, node, scope, error);
    case TYPE_RANK_PAIR:
        return evaluate_pair(scope, action, field, unknown, error);
    default:
        return operand_evaluate(spec, node, scope, &action->operands[field], unknown, error);
    }
}

bool action_evaluate(const struct step *step, const struct scope *scope, struct action *action,
                     enum step_fate *fate, struct error *error)
{
    static const struct field_spec when_spec = {"when", .type = TYPE_CONDITION};
    *action = (struct action){.step = step};
    struct value unknown = value_unknown("");
    struct operand when = {.number = true};
    if (step->when && !operand_evaluate(&when_spec, step->when, scope, &when, &unknown, error))
        return false;
    *fate = when.unknown ? STEP_MAY_RUN : when.number ? STEP_RUNS : STEP_IS_LEFT_OUT;
    if (*fate == STEP_IS_LEFT_OUT)
        return true;

    for (int field = 0; field < FIELD_TOTAL; field++)
        if (step->fields[field] && !evaluate_field(scope, action, field, &unknown, error))
            return false;
    TEXT_SET(action->unknown_variable, unknown.word);
    const struct step_spec *spec = &step_specs[step->kind];
    return expectation_parse(step->fields[FIELD_EXPECT], scope, &action->expectation, error) &&
           (!spec->check_fields || spec->check_fields(action, error));
}
