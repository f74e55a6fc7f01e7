#include "fabdiag/scenario/setup.h"

#include "fabdiag/providers/providers.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define WORDS(...)                            \
    TYPE_WORD, .words = (const char *const[]) \
    {                                         \
        __VA_ARGS__, NULL                     \
    }

struct evaluation {
    struct scope scope;
    const json_t *facts;
    struct value unknown;
    struct error *error;
    bool failed;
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

#define TAKE(map, otherwise, ...) \
    take(evaluation, map, (struct field_spec){.name = __VA_ARGS__}, otherwise)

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

static void evaluate_endpoint(struct evaluation *evaluation, const struct node *root,
                              struct setup *setup)
{
    static const char *const keys[] = {
        "cq-size", "cqs",    "per-process", "domains",        "mr-local", "connect",
        "hold",    "expect", "churn",       "reuse-contexts", NULL};
    const struct node *map = section(evaluation, root, "endpoint", keys);
    struct endpoint_options *options = &setup->endpoint;
    options->cq_size = TAKE(map, 0, "cq-size", TYPE_NUMBER, .lowest = 1, .highest = 1 << 24);
    options->separate_queues = TAKE(map, false, "cqs", WORDS("shared", "separate"));
    options->separate_domains = TAKE(map, false, "domains", WORDS("shared", "separate"));
    options->offer_mr_local = TAKE(map, false, "mr-local", TYPE_FLAG);
    options->hold_kdreg = TAKE(map, false, "hold", WORDS("none", "kdreg"));
    options->churn = TAKE(map, false, "churn", TYPE_FLAG);
    options->reuses_contexts = TAKE(map, false, "reuse-contexts", TYPE_FLAG);
    setup->lazy_connect = TAKE(map, false, "connect", WORDS("eager", "lazy"));
    setup->ranks_per_process =
        TAKE(map, 1, "per-process", TYPE_NUMBER, .lowest = 1, .highest = MAX_RANKS_PER_PROCESS);
    evaluation->failed =
        evaluation->failed || !expectation_parse(node_get(map, "expect"), &evaluation->scope,
                                                 &setup->open_expectation, evaluation->error);

    map = section(evaluation, root, "limits", (const char *const[]){"memlock", "files", NULL});
    options->memlock_limit = (int64_t)TAKE(map, NONE, "memlock", TYPE_NUMBER, .highest = INT64_MAX);
    options->files_limit = (int64_t)TAKE(map, NONE, "files", TYPE_NUMBER, .highest = INT32_MAX);
}

static void evaluate_tune(struct evaluation *evaluation, const struct node *root, json_t *tune)
{
    static const char *const caches[] = {"default", "off",      "on",    "memhooks", "userfaultfd",
                                         "kdreg2",  "internal", "udreg", NULL};
    const struct node *map = section(evaluation, root, "tune", setting_names);
    for (int setting = 0; setting < SETTING_COUNT; setting++) {
        const char *name = setting_names[setting];
        if (!node_get(map, name))
            continue;
        if (setting == SETTING_MR_CACHE)
            json_set_text(tune, name, caches[TAKE(map, 0, name, TYPE_WORD, .words = caches)]);
        else if (setting == SETTING_LAZY_DEREGISTRATION)
            json_set_text(tune, name, TAKE(map, false, name, TYPE_FLAG) ? "on" : "off");
        else
            json_set_text(
                tune, name,
                phrase("%" PRIu64, TAKE(map, 0, name, TYPE_NUMBER, .highest = INT64_MAX)).text);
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
    FILE *stream = allocated(open_memstream(&text, &size));
    bool ok = interpolate(&evaluation->scope, node->text, stream);
    fclose(stream);
    json_set_text(environment, name, text);
    free(text);
    return ok || (is_expression &&
                  error_at(evaluation->error, node->position, "'%s' has no text", node->text));
}

/* A scenario is data: it must not be able to load code, or name a file to be written. */
static bool check_variable_name(const struct node *key, struct error *error)
{
    static const char *const forbidden[] = {
        "LD_*",           "GCONV_PATH", "GLIBC_TUNABLES", "MALLOC_TRACE", "*SAN_OPTIONS",
        "IBV_DRIVERS",    "*_DRIVERS",  "*PATH",          "*_DIR",        "*_FILE*",
        "*_LOG_LOCATION", "TMPDIR",     "OPENSSL_*",      "*_PLUGIN*",    "*_LIBRARY*",
    };
    if (!expression_is_variable_name(key->text))
        return error_at(error, key->position, "'%s' is no name for an environment variable",
                        key->text);
    for (size_t i = 0; i < COUNT_OF(forbidden); i++)
        if (text_matches(forbidden[i], key->text))
            return error_at(error, key->position,
                            "a scenario cannot set %s, which could load code or write a file; "
                            "set it in fabdiag's own environment",
                            key->text);
    return true;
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
    return TAKE(root, 2, "ranks", TYPE_NUMBER, .lowest = 1, .highest = MAX_RANKS);
}

bool setup_evaluate(const struct scenario_case *point, const json_t *facts, struct setup *setup,
                    struct error *error)
{
    static const char *const needs[] = {"mr-cache", "rendezvous", "manual-progress", NULL};
    struct evaluation state = {scenario_case_scope(point), facts, value_unknown(""), error, false};
    struct evaluation *evaluation = &state;
    state.scope.look_up = look_up;
    state.scope.context = evaluation;

    const struct node *root = point->scenario->root;
    *setup = (struct setup){.environment = json_object(), .tune = json_object()};
    setup->ranks = evaluate_ranks(evaluation, root);
    setup->within_node = TAKE(root, false, "placement", WORDS("across", "within"));
    setup->is_question = TAKE(root, false, "question", TYPE_FLAG);
    setup->needs = TAKE(root, 0, "needs", TYPE_WORDS, .words = needs);
    setup->timeout_ns = (int64_t)TAKE(root, 0, "timeout", TYPE_TIME, .lowest = 1);
    setup->watchdog_ns = (int64_t)TAKE(root, 0, "watchdog", TYPE_TIME, .lowest = 1);
    evaluate_endpoint(evaluation, root, setup);
    evaluate_tune(evaluation, root, setup->tune);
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
