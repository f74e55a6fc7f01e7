/* Ids in a dry run: each is defined once, before its use, and by the right kind of step. */
#include "surveyor.h"

#include <string.h>
#include <unistd.h>

struct symbol *symbol_find(const struct surveyor *surveyor, const char *name)
{
    const json_t *number = name ? json_object_get(surveyor->symbol_numbers, name) : NULL;
    return number ? &surveyor->symbols.items[json_integer_value(number)] : NULL;
}

struct symbol *symbol_named_by(const struct surveyor *surveyor, const struct action *action,
                               enum field field)
{
    return symbol_find(surveyor, action_text(action, field));
}

struct symbol *symbol_in_list(const struct surveyor *surveyor, const struct action *action,
                              size_t index)
{
    const struct node *item = node_item(action->operands[FIELD_FOR].node, index);
    return symbol_find(surveyor, scope_substitute(&surveyor->scope, item)->text);
}

static const struct symbol *find_usable(const struct surveyor *surveyor, const char *name,
                                        struct error *error)
{
    const struct symbol *symbol = symbol_find(surveyor, name);
    if (symbol && symbol->in_scope)
        return symbol;
    if (symbol) {
        error_describe(error, NULL, "the id '%s' belongs to one round of the repeat at line %d",
                       name, symbol->step->position.line);
        return NULL;
    }
    struct suggestion suggestion = {.wrong = name};
    ARRAY_EACH(known, surveyor->symbols)
        suggestion_offer(&suggestion, known->name);
    error_describe(error, NULL, "no step that runs before this one has the id '%s'%s", name,
                   suggestion_text(&suggestion).text);
    return NULL;
}

static bool check_reference(const struct surveyor *surveyor, const struct field_spec *spec,
                            const struct node *node)
{
    struct error *error = surveyor->error;
    const struct symbol *symbol = find_usable(surveyor, node->text, error);
    if (!symbol)
        return error_at(error, node->position, "%s", error->text);
    if (spec->refers_to & STEP_BIT(symbol->step->kind))
        return true;
    char wanted[128] = "";
    for (int kind = 0; kind < STEP_KIND_COUNT; kind++)
        if (spec->refers_to & STEP_BIT(kind))
            text_append(wanted, sizeof wanted, "%s%s", *wanted ? ", " : "", step_specs[kind].name);
    return error_at(error, node->position, "'%s' is the id of the %s at line %d; wanted here: %s",
                    node->text, step_specs[symbol->step->kind].name, symbol->step->position.line,
                    wanted);
}

bool symbols_check_references(struct surveyor *surveyor, const struct action *action)
{
    for (int field = 0; field < FIELD_TOTAL; field++) {
        if (!field_specs[field].refers_to || !action_has(action, field))
            continue;
        const struct node *ids = action->operands[field].node;
        for (size_t i = 0; i < node_length(ids); i++)
            if (!check_reference(surveyor, &field_specs[field],
                                 scope_substitute(&surveyor->scope, node_item(ids, i))))
                return false;
    }
    return true;
}

bool symbols_define(struct surveyor *surveyor, const struct action *action, int rank)
{
    const char *name = action_text(action, FIELD_ID);
    if (!name)
        return true;
    struct symbol *earlier = symbol_find(surveyor, name);
    /* Steps under conditions may be alternatives to each other. */
    if (earlier && earlier->in_scope &&
        !(earlier->conditional && surveyor->conditional &&
          (earlier->step->kind == action->step->kind ||
           (step_posts(earlier->step->kind) && step_posts(action->step->kind)))))
        return error_at(surveyor->error, *action_position(action, FIELD_ID),
                        "the id '%s' is already used at line %d", name,
                        earlier->step->position.line);
    bool has_twin = earlier && earlier->in_scope;
    struct symbol symbol = {
        .name = name,
        .step = action->step,
        .rank = has_twin && earlier->rank != rank ? UNKNOWN_RANK : rank,
        .conditional = surveyor->conditional,
        .in_scope = true,
        .settled = surveyor->conditional || action_flag(action, FIELD_INJECT) ||
                   (action_has(action, FIELD_COUNT) && !action_number(action, FIELD_COUNT, 0)),
        .claims = action_number(action, FIELD_THEN, THEN_DISCARD) == THEN_CLAIM,
        .is_multi = action_flag(action, FIELD_MULTI),
        .size_known = action_knows(action, FIELD_SIZE) && !has_twin,
        .size = action_number(action, FIELD_SIZE, 0),
        .memory = action_number(action, FIELD_KIND, MEMORY_MMAP),
    };
    if (earlier) {
        *earlier = symbol;
    } else {
        json_set_integer(surveyor->symbol_numbers, name, (int64_t)surveyor->symbols.count);
        ARRAY_PUSH(surveyor->symbols, symbol);
    }
    return true;
}

void symbols_leave(struct surveyor *surveyor, const struct step_list *steps)
{
    for (const struct step *step = steps->steps; step < steps->steps + steps->count; step++) {
        const struct node *id = step->fields[FIELD_ID];
        struct symbol *symbol =
            id ? symbol_find(surveyor, scope_substitute(&surveyor->scope, id)->text) : NULL;
        if (symbol && symbol->step == step)
            symbol->in_scope = false;
        for (size_t i = 0; i < step->branch_count; i++)
            symbols_leave(surveyor, &step->branches[i]);
    }
}

bool symbols_look_up(void *context, const char *name, const char *field, struct value *value,
                     struct error *error)
{
    struct surveyor *surveyor = context;
    *value = value_unknown(name);
    if (!field) {
        if (text_equal(name, "ranks") && surveyor->ranks != RANKS_ALL)
            *value = value_integer(surveyor->ranks);
        if (text_equal(name, "page_size"))
            *value = value_integer(sysconf(_SC_PAGESIZE));
        surveyor->survey->uses_threshold |= text_equal(name, "rendezvous_threshold");
        return true;
    }
    const struct symbol *symbol = find_usable(surveyor, name, error);
    if (!symbol)
        return false;
    const struct step_spec *spec = &step_specs[symbol->step->kind];
    if (!spec->results)
        return error_set(error, "'%s' is the id of a step without results: %s", name, spec->name);
    return text_index(spec->results, field) >= 0 ||
           error_set(error, "%s has no result '%s'%s", spec->name, field,
                     text_suggest(field, spec->results).text);
}
