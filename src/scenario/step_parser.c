/* YAML nodes to steps: the shape and the keys. Values are judged later, once per case. */
#include "fabdiag/scenario/steps.h"

#include <ctype.h>
#include <string.h>

static int find_step_kind(const char *name)
{
    for (int kind = 0; kind < STEP_KIND_COUNT; kind++)
        if (text_equal(step_specs[kind].name, name))
            return kind;
    return NONE;
}

static bool refuse_step_name(const struct node *name, struct error *error)
{
    struct suggestion suggestion = {.wrong = name->text};
    for (int kind = 0; kind < STEP_KIND_COUNT; kind++)
        suggestion_offer(&suggestion, step_specs[kind].name);
    suggestion_offer(&suggestion, "when");
    return error_at(error, name->position, "unknown step '%s'%s", name->text,
                    suggestion_text(&suggestion).text);
}

static bool mentions_result(const struct node *node)
{
    for (const char *at = strchr(node->text, '$'); at && (at = strchr(at, '.')); at++)
        if (isalpha((unsigned char)at[1]))
            return true;
    return false;
}

static bool parse_fields(const struct node *body, struct step *step, struct error *error)
{
    const struct step_spec *spec = &step_specs[step->kind];
    enum field fields[COUNT_OF(spec->required) + STEP_MAX_FIELDS];
    const char *names[COUNT_OF(fields) + 1];
    size_t count = 0;
    for (const enum field *field = spec->required; *field; field++)
        fields[count++] = *field;
    for (const enum field *field = spec->optional; *field; field++)
        fields[count++] = *field;
    for (size_t i = 0; i < count; i++)
        names[i] = field_specs[fields[i]].name;
    names[count] = NULL;

    if (body->kind == NODE_MAP && node_get(body, "when"))
        return error_at(error, node_get(body, "when")->position,
                        "'when' goes beside '%s', not among its fields", spec->name);
    if (!node_check_keys(body, names, spec->name, error))
        return false;
    for (size_t i = 0; i < count; i++)
        step->fields[fields[i]] = node_get(body, names[i]);
    for (const enum field *field = spec->required; *field; field++)
        if (!step->fields[*field])
            return error_at(error, step->position, "%s needs '%s'", spec->name,
                            field_specs[*field].name);
    return true;
}

static bool parse_branches(struct arena *arena, struct step *step, struct error *error)
{
    const struct node *branches = step->fields[FIELD_BRANCHES];
    if (!branches && !step->fields[FIELD_STEPS])
        return true;
    if (branches && !node_require(branches, NODE_LIST, "parallel", error))
        return false;
    step->branch_count = branches ? branches->count : 1;
    step->branches = arena_allocate(arena, step->branch_count, sizeof *step->branches);
    for (size_t i = 0; i < step->branch_count; i++)
        if (!step_list_parse(arena, branches ? branches->items[i] : step->fields[FIELD_STEPS],
                             &step->branches[i], error))
            return false;
    return true;
}

/* Finds the one key that is not `when`. */
static bool find_step_key(const struct node *node, size_t *index, struct error *error)
{
    if (node->kind != NODE_MAP || node->count == 0)
        return error_at(error, node->position,
                        "a step is a name and its fields, as in "
                        "'- send: {rank: 0, to: 1, size: 8}'");
    const struct node *found = NULL;
    for (size_t i = 0; i < node->count; i++) {
        const struct node *key = node->keys[i];
        if (text_equal(key->text, "when"))
            continue;
        if (found)
            return error_at(error, key->position,
                            "'%s' stands beside '%s'; only 'when' may: indent a field under its "
                            "step, and start each step with '-'",
                            key->text, found->text);
        if (find_step_kind(key->text) == NONE)
            return refuse_step_name(key, error);
        found = key;
        *index = i;
    }
    return found || error_at(error, node->position, "'when' needs a step beside it");
}

static bool parse_step(struct arena *arena, const struct node *node, struct step *step,
                       struct error *error)
{
    size_t index = 0;
    if (!find_step_key(node, &index, error))
        return false;
    const struct node *body = node->items[index];
    step->kind = find_step_kind(node->keys[index]->text);
    step->position = node->keys[index]->position;
    step->when = node_get(node, "when");
    enum field short_form = step_specs[step->kind].short_form;
    if (short_form && body->kind != NODE_MAP && !body->is_empty)
        step->fields[short_form] = body;
    else if (!parse_fields(body, step, error))
        return false;

    step->uses_results = step->when && mentions_result(step->when);
    step->text_bytes = step->when ? step->when->text_bytes : 0;
    for (int field = 0; field < FIELD_TOTAL; field++) {
        const struct node *value = step->fields[field];
        step->uses_results |= value && mentions_result(value);
        step->text_bytes += value && field_specs[field].type != TYPE_STEPS ? value->text_bytes : 0;
    }
    return parse_branches(arena, step, error);
}

bool step_list_parse(struct arena *arena, const struct node *node, struct step_list *list,
                     struct error *error)
{
    list->count = node_length(node);
    if (list->count == 0)
        return error_at(error, node->position, "the list of steps is empty");
    list->steps = arena_allocate(arena, list->count, sizeof *list->steps);
    for (size_t i = 0; i < list->count; i++)
        if (!parse_step(arena, node_item(node, i), &list->steps[i], error))
            return false;
    return true;
}
