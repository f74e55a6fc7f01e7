#include "fabdiag/scenario/setup.h"

#include "fabdiag/providers/providers.h"
#include "fabdiag/scenario/keys.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

struct evaluation {
    struct scope scope;
    const struct node *root;
    const json_t *facts;
    struct value unknown;
    struct error *error;
    bool failed;
    uint32_t ranks;
};

struct value value_from_json(const json_t *object, const char *key, const char *variable)
{
    const json_t *number = json_object_get(object, key);
    if (json_is_real(number))
        return (struct value){.kind = VALUE_QUANTITY,
                              .quantity = {QUANTITY_REAL, .real = json_real_value(number)}};
    /* JSON integers are signed, so masks and sizes travel as their bit patterns. */
    return json_is_integer(number) ? value_integer((uint64_t)json_integer_value(number))
                                   : value_unknown(variable);
}

static bool look_up(void *context, const char *name, const char *field, struct value *value,
                    struct error *error)
{
    const struct evaluation *evaluation = context;
    if (field || text_equal(name, "rendezvous_threshold"))
        return error_set(error, "$%s is not known until the ranks have started", name);
    if (text_equal(name, "ranks")) {
        *value = value_integer(evaluation->ranks);
        return evaluation->ranks != RANKS_ALL ||
               error_set(error, "outside 'steps', $ranks needs 'ranks' to be a number");
    }
    *value = text_equal(name, "page_size") ? value_integer(sysconf(_SC_PAGESIZE))
                                           : value_from_json(evaluation->facts, name, name);
    return true;
}

/* The value under the spec's name. After an error it does nothing, so that calls can follow one
 * another without a test between them. */
static uint64_t take(struct evaluation *evaluation, const struct node *map, struct field_spec spec,
                     uint64_t otherwise)
{
    const struct node *node = node_get(map, spec.name);
    if (!node || evaluation->failed)
        return otherwise;
    struct operand operand;
    evaluation->failed = !operand_evaluate(&spec, node, &evaluation->scope, &operand,
                                           &evaluation->unknown, evaluation->error);
    return evaluation->failed || operand.unknown ? otherwise : operand.number;
}

static uint64_t take_key(struct evaluation *evaluation, enum setup_key key, uint64_t otherwise)
{
    const struct key_spec *spec = &key_specs[key];
    const struct node *root = evaluation->root;
    const struct node *map = spec->section ? node_get(root, spec->section) : root;
    return take(evaluation, node_length(map) ? map : NULL, spec->field, otherwise);
}

static const struct node *section(struct evaluation *evaluation, const struct node *root,
                                  const char *key, const char *const *keys)
{
    const struct node *map = node_get(root, key);
    if (node_length(map) == 0 || evaluation->failed)
        return NULL;
    struct phrase what = phrase("'%s'", key);
    evaluation->failed = !(keys ? node_check_keys(map, keys, what.text, evaluation->error)
                                : node_require(map, NODE_MAP, what.text, evaluation->error));
    return evaluation->failed ? NULL : map;
}

static const struct node *check_section(struct evaluation *evaluation, const char *name)
{
    const char *keys[KEY_COUNT + 1] = {NULL};
    for (int key = 0, count = 0; key < KEY_COUNT; key++)
        if (text_equal(key_specs[key].section, name))
            keys[count++] = key_specs[key].field.name;
    return section(evaluation, evaluation->root, name, keys);
}

static void evaluate_endpoint(struct evaluation *evaluation, struct setup *setup)
{
    const struct node *map = check_section(evaluation, "endpoint");
    struct endpoint_options *options = &setup->endpoint;
    options->cq_size = take_key(evaluation, KEY_CQ_SIZE, 0);
    options->separate_queues = take_key(evaluation, KEY_CQS, false);
    options->separate_domains = take_key(evaluation, KEY_DOMAINS, false);
    options->offer_mr_local = take_key(evaluation, KEY_MR_LOCAL, false);
    options->hold_kdreg = take_key(evaluation, KEY_HOLD, false);
    options->churn = take_key(evaluation, KEY_CHURN, false);
    options->reuses_contexts = take_key(evaluation, KEY_REUSE_CONTEXTS, false);
    setup->lazy_connect = take_key(evaluation, KEY_CONNECT, false);
    setup->ranks_per_process = take_key(evaluation, KEY_PER_PROCESS, 1);
    evaluation->failed =
        evaluation->failed || !expectation_parse(node_get(map, "expect"), &evaluation->scope,
                                                 &setup->open_expectation, evaluation->error);

    check_section(evaluation, "limits");
    options->memlock_limit = (int64_t)take_key(evaluation, KEY_MEMLOCK, NONE);
    options->files_limit = (int64_t)take_key(evaluation, KEY_FILES, NONE);
}

static void evaluate_tune(struct evaluation *evaluation, json_t *tune)
{
    const struct node *map = section(evaluation, evaluation->root, "tune", setting_names);
    for (int setting = 0; setting < SETTING_COUNT; setting++) {
        struct field_spec spec = key_of_setting(setting);
        if (!node_get(map, spec.name))
            continue;
        uint64_t value = take(evaluation, map, spec, 0);
        if (spec.type == TYPE_NUMBER)
            json_set_text(tune, spec.name, phrase("%" PRIu64, value).text);
        else
            json_set_text(tune, spec.name, spec.words ? spec.words[value] : value ? "on" : "off");
    }
}

/* Replaces each matrix variable in a text such as "/opt/$build/lib". */
static bool interpolate(const struct scope *scope, const char *text, FILE *result)
{
    while (*text) {
        if (*text != '$') {
            fputc(*text++, result);
            continue;
        }
        int length = 1;
        while (text[length] && expression_is_variable_name(phrase("%.*s", length, text + 1).text))
            length++;
        struct phrase name = phrase("%.*s", length, text);
        const struct node *value = scope_substitute(scope, &(struct node){.text = name.text});
        if (text_equal(value->text, name.text))
            return false;
        fputs(value->text, result);
        text += length;
    }
    return true;
}

/* Providers cannot read "64KiB" or "$size + 1", so a number that comes from a variable is given
 * to them in decimal. Text without a variable is passed on untouched. */
static bool evaluate_variable(struct evaluation *evaluation, const struct node *node,
                              const char *name, json_t *environment)
{
    const char *bound = scope_substitute(&evaluation->scope, node)->text;
    struct value value = {.kind = VALUE_WORD};
    bool is_expression = strchr(node->text, '$') &&
                         expression_evaluate(&evaluation->scope, node, &value, evaluation->error);
    bool flag = false;
    if (is_expression && value.kind == VALUE_UNKNOWN)
        evaluation->unknown = value;
    if (is_expression && value.kind != VALUE_WORD && value.quantity.kind != QUANTITY_TIME &&
        !quantity_parse_flag(bound, &flag) && bound[strspn(bound, "0123456789.")]) {
        json_set_text(environment, name, value_text(&value).text);
        return true;
    }
    char *text = NULL;
    size_t size = 0;
    FILE *stream = memory_stream(&text, &size);
    bool ok = interpolate(&evaluation->scope, node->text, stream);
    fclose(stream);
    json_set_text(environment, name, text);
    free(text);
    return ok || (is_expression &&
                  error_at(evaluation->error, node->position, "'%s' has no text", node->text));
}

bool setup_variable_is_harmless(const char *name)
{
    static const char *const forbidden[] = {
        "LD_*",           "GCONV_PATH", "GLIBC_TUNABLES", "MALLOC_TRACE", "*SAN_OPTIONS",
        "IBV_DRIVERS",    "*_DRIVERS",  "*PATH",          "*_DIR",        "*_FILE*",
        "*_LOG_LOCATION", "TMPDIR",     "OPENSSL_*",      "*_PLUGIN*",    "*_LIBRARY*",
    };
    for (size_t i = 0; i < COUNT_OF(forbidden); i++)
        if (text_matches(forbidden[i], name))
            return false;
    return true;
}

/* A scenario is data: it must not be able to load code, or name a file to be written. */
static bool check_variable_name(const struct node *key, struct error *error)
{
    if (!expression_is_variable_name(key->text))
        return error_at(error, key->position, "'%s' is no name for an environment variable",
                        key->text);
    return setup_variable_is_harmless(key->text) ||
           error_at(error, key->position,
                    "a scenario cannot set %s, which could load code or write a file; "
                    "set it in fabdiag's own environment",
                    key->text);
}

static bool evaluate_environment(struct evaluation *evaluation, const struct node *root,
                                 json_t *environment)
{
    const struct node *map = section(evaluation, root, "env", NULL);
    for (size_t i = 0; map && i < map->count; i++) {
        const struct node *value = map->items[i];
        if (!check_variable_name(map->keys[i], evaluation->error) ||
            !node_require(value, NODE_SCALAR, map->keys[i]->text, evaluation->error) ||
            !evaluate_variable(evaluation, value, map->keys[i]->text, environment))
            return false;
    }
    return !evaluation->failed;
}

static uint32_t evaluate_ranks(struct evaluation *evaluation, const struct node *root)
{
    const struct node *ranks = node_get(root, "ranks");
    if (ranks && strcasecmp(scope_substitute(&evaluation->scope, ranks)->text, "all") == 0)
        return RANKS_ALL;
    return take_key(evaluation, KEY_RANKS, 2);
}

bool setup_evaluate(const struct scenario_case *point, const json_t *facts, struct setup *setup,
                    struct error *error)
{
    const struct node *root = point->scenario->root;
    struct evaluation state = {
        scenario_case_scope(point), root, facts, value_unknown(""), error, false, RANKS_ALL};
    struct evaluation *evaluation = &state;
    state.scope.look_up = look_up;
    state.scope.context = evaluation;

    *setup = (struct setup){.environment = json_object(), .tune = json_object()};
    setup->ranks = state.ranks = evaluate_ranks(evaluation, root);
    setup->within_node = take_key(evaluation, KEY_PLACEMENT, false);
    setup->is_question = take_key(evaluation, KEY_QUESTION, false);
    setup->needs = take_key(evaluation, KEY_NEEDS, 0);
    setup->timeout_ns = (int64_t)take_key(evaluation, KEY_TIMEOUT, 0);
    setup->watchdog_ns = (int64_t)take_key(evaluation, KEY_WATCHDOG, 0);
    evaluate_endpoint(evaluation, setup);
    evaluate_tune(evaluation, setup->tune);
    bool ok = evaluate_environment(evaluation, root, setup->environment);
    TEXT_SET(setup->unknown_variable, state.unknown.word);
    return ok;
}

void setup_clear(struct setup *setup)
{
    json_decref(setup->environment);
    json_decref(setup->tune);
    *setup = (struct setup){0};
}

bool scenario_accepts_provider(const struct scenario_case *point, const char *full_name)
{
    const struct node *list = node_get(point->scenario->root, "providers");
    if (node_length(list) == 0)
        return true;
    struct scope scope = scenario_case_scope(point);
    list = scope_substitute(&scope, list);
    for (size_t i = 0; i < node_length(list); i++)
        if (provider_has_layers(full_name, scope_substitute(&scope, node_item(list, i))->text))
            return true;
    return false;
}
