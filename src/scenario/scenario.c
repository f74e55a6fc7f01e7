#include "fabdiag/scenario/scenario.h"

#include "fabdiag/scenario/keys.h"

#include <ctype.h>
#include <string.h>

/* Comes first, since a newer language is the likely cause of any unknown key. */
static bool check_version(const struct node *root, struct error *error)
{
    const struct node *version = node_get(root, "version");
    if (!version)
        return true;
    struct quantity number;
    if (!quantity_parse(version->text, &number, error) || number.kind == QUANTITY_TIME ||
        quantity_as_real(&number) < 1)
        return error_at(error, version->position, "'version' must be a number, from 1");
    return quantity_as_real(&number) <= LANGUAGE_VERSION ||
           error_at(error, version->position,
                    "language version %s needs a newer fabdiag; this one reads version %d",
                    version->text, LANGUAGE_VERSION);
}

static bool check_words(const struct node *root, const char *key, struct error *error)
{
    const struct node *list = node_get(root, key);
    for (size_t i = 0; i < node_length(list); i++)
        if (!node_require(node_item(list, i), NODE_SCALAR, phrase("an item of '%s'", key).text,
                          error))
            return false;
    return true;
}

/* A list of words reads as one text. */
static const char *joined_text(struct arena *arena, const struct node *node)
{
    json_t *words = json_array();
    for (size_t i = 0; i < node_length(node); i++)
        json_array_append_new(words, json_text(node_item(node, i)->text));
    char *joined = json_join(words, ", ");
    for (size_t end = strlen(joined); end && isspace((unsigned char)joined[end - 1]);)
        joined[--end] = '\0';
    const char *text = arena_copy(arena, joined);
    free(joined);
    json_decref(words);
    return text;
}

static bool parse_description(struct scenario_file *file, struct scenario *scenario,
                              struct error *error)
{
    const struct node *root = scenario->root;
    const struct node *name = node_get(root, "name");
    if ((name && !node_require(name, NODE_SCALAR, "'name'", error)) ||
        !check_words(root, "about", error) || !check_words(root, "rule", error) ||
        !check_words(root, "tags", error) || !check_words(root, "providers", error))
        return false;
    char *numbered = text_format("%s.%zu", file->default_name, scenario->index + 1);
    scenario->name = name && *name->text ? name->text
                     : scenario->index   ? arena_copy(&file->arena, numbered)
                                         : file->default_name;
    free(numbered);
    scenario->about = joined_text(&file->arena, node_get(root, "about"));
    scenario->rule = joined_text(&file->arena, node_get(root, "rule"));
    return true;
}

static const struct node *parse_override(struct arena *arena, const char *name, const char *values,
                                         struct error *error)
{
    char *list = text_format(values[strspn(values, " ")] == '[' ? "%s" : "[%s]", values);
    const struct node *documents = document_parse(arena, phrase("-D %s", name).text,
                                                  (struct bytes){list, strlen(list)}, error);
    free(list);
    return documents ? documents->items[0] : NULL;
}

static bool check_variable(const struct node *key, const struct node *values, struct error *error)
{
    if (!expression_is_variable_name(key->text))
        return error_at(error, key->position,
                        "a variable's name has only letters, digits and '_', unlike '%s'",
                        key->text);
    if (text_index(built_in_variables, key->text) >= 0)
        return error_at(error, key->position, "'$%s' is built in; choose another name", key->text);
    if (node_length(values) == 0)
        return error_at(error, values->position, "'%s' needs at least one value", key->text);
    for (size_t i = 0; i < node_length(values); i++) {
        const struct node *value = node_item(values, i);
        if (value->kind == NODE_MAP || value->is_empty)
            return error_at(error, value->position, "a matrix value is a word, number or list");
    }
    return true;
}

static bool parse_matrix(struct arena *arena, struct scenario *scenario, const json_t *overrides,
                         struct error *error)
{
    const struct node *matrix = node_get(scenario->root, "matrix");
    scenario->case_count = 1;
    if (node_length(matrix) == 0)
        return true;
    if (!node_require(matrix, NODE_MAP, "'matrix'", error))
        return false;
    scenario->variables = arena_allocate(arena, matrix->count, sizeof *scenario->variables);
    for (size_t i = 0; i < matrix->count; i++) {
        const char *name = matrix->keys[i]->text;
        const struct node *values =
            json_object_get(overrides, name)
                ? parse_override(arena, name, json_get_text(overrides, name), error)
                : matrix->items[i];
        if (!values || !check_variable(matrix->keys[i], values, error))
            return false;
        scenario->variables[scenario->variable_count++] = (struct matrix_variable){name, values};
        scenario->case_count *= node_length(values);
        if (scenario->case_count > MAX_MATRIX_CASES)
            return error_at(error, matrix->keys[i]->position,
                            "the matrix exceeds the limit of 10,000 cases");
    }
    return true;
}

/* Every case keeps its id, so a long one would be multiplied by the matrix. */
static bool check_id_length(const struct scenario *scenario, struct error *error)
{
    size_t length = strlen(scenario->name);
    for (size_t i = 0; i < scenario->variable_count; i++) {
        const struct node *values = scenario->variables[i].values;
        size_t longest = 0;
        for (size_t k = 0; k < node_length(values); k++)
            longest =
                LARGER(longest, node_item(values, k)->text_bytes + node_item(values, k)->weight);
        length += strlen(scenario->variables[i].name) + 1 + longest;
    }
    return length <= MAX_ID_BYTES ||
           error_at(error, scenario->root->position,
                    "the name and matrix values of a case exceed the limit of 1,000 bytes");
}

static bool parse_scenario(struct scenario_file *file, struct scenario *scenario,
                           const json_t *overrides, struct error *error)
{
    const struct node *root = scenario->root;
    if (root->kind != NODE_MAP)
        return error_at(error, root->position, "a scenario is a map with the key 'steps'%s",
                        root->count && node_get(root->items[0], "evidence")
                            ? "; give a list of defects with --known"
                            : "");
    if (!check_version(root, error) || !node_check_keys(root, scenario_keys, "a scenario", error))
        return false;
    if (!node_get(root, "steps"))
        return error_at(error, root->position, "a scenario needs 'steps'");
    return parse_description(file, scenario, error) &&
           parse_matrix(&file->arena, scenario, overrides, error) &&
           check_id_length(scenario, error) &&
           step_list_parse(&file->arena, node_get(root, "steps"), &scenario->steps, error);
}

static bool parse_scenarios(struct scenario_file *file, const json_t *overrides,
                            struct error *error)
{
    const struct node *documents = document_parse(&file->arena, file->path, file->source, error);
    if (!documents)
        return false;
    if (documents->count == 0)
        return error_at(error, documents->position, "the file is empty; a scenario needs 'steps'");
    file->count = documents->count;
    file->scenarios = arena_allocate(&file->arena, file->count, sizeof *file->scenarios);
    for (size_t i = 0, cases = 0; i < file->count; i++) {
        file->scenarios[i] =
            (struct scenario){.file = file, .index = i, .root = documents->items[i]};
        if (!parse_scenario(file, &file->scenarios[i], overrides, error))
            return false;
        cases += file->scenarios[i].case_count;
        if (cases > MAX_FILE_CASES)
            return error_at(error, documents->items[i]->position,
                            "the file exceeds the limit of 100,000 cases");
    }
    return true;
}

struct scenario_file *scenario_file_parse(const char *path, const char *default_name,
                                          struct bytes source, const json_t *overrides,
                                          struct error *error)
{
    struct scenario_file *file = NEW(struct scenario_file);
    file->path = arena_copy(&file->arena, path);
    file->default_name = arena_copy(&file->arena, default_name);
    file->source = (struct bytes){arena_allocate(&file->arena, source.size + 1, 1), source.size};
    memcpy(file->source.data, source.data, source.size);
    if (parse_scenarios(file, overrides, error))
        return file;
    scenario_file_free(file);
    return NULL;
}

void scenario_file_free(struct scenario_file *file)
{
    if (file)
        arena_free(&file->arena);
    free(file);
}

static void add_leaves(const struct scenario *scenario, const struct node *node, bool *followed,
                       struct leaves *leaves)
{
    for (size_t i = 0; i < node->count; i++)
        add_leaves(scenario, node->items[i], followed, leaves);
    for (size_t i = 0; node->text[0] == '$' && i < scenario->variable_count; i++) {
        if (!text_equal(scenario->variables[i].name, node->text + 1))
            continue;
        const struct node *written = node_get(scenario->root, "matrix")->items[i];
        if (followed[i])
            return;
        followed[i] = true;
        add_leaves(scenario, written, followed, leaves);
        if (scenario->variables[i].values != written)
            add_leaves(scenario, scenario->variables[i].values, followed, leaves);
        return;
    }
    if (node->kind == NODE_SCALAR && !node->is_empty)
        ARRAY_PUSH(leaves->all, node);
}

struct leaves scenario_leaves(const struct scenario *scenario, const struct node *node)
{
    struct leaves leaves = {0};
    bool *followed = allocate(scenario->variable_count + 1, sizeof *followed);
    if (node)
        add_leaves(scenario, node, followed, &leaves);
    free(followed);
    return leaves;
}

json_t *scenario_tags(const struct scenario *scenario)
{
    const struct node *tags = node_get(scenario->root, "tags");
    json_t *array = json_array();
    for (size_t i = 0; i < node_length(tags); i++)
        json_array_append_new(array, json_text(node_item(tags, i)->text));
    return array;
}

bool scenario_has_tag(const struct scenario *scenario, const char *tag)
{
    json_t *tags = scenario_tags(scenario);
    bool found = json_has_text(tags, tag);
    json_decref(tags);
    return found;
}
