/* --rerun: from what an earlier run has left to do to the arguments that select them. */
#include "cli.h"

#include "fabdiag/report/report.h"
#include "fabdiag/results/results.h"

/* A library scenario is found by its name, wherever the library is now. */
static const char *target_of(const struct result *result)
{
    const char *file = result->file;
    const char *name = result->scenario;
    char *library = file_shipped(phrase("scenarios/%s.yaml", name).text);
    bool is_of_library = library && text_ends_with(file, phrase("/scenarios/%s.yaml", name).text);
    free(library);
    return is_of_library ? name : file;
}

static void add_case(struct rerun *rerun, struct arguments *arguments, const struct result *result,
                     json_t *targets)
{
    const char *requested = result->requested_provider;
    json_t *ids = json_child_object(rerun->only, *requested ? requested : result->provider);
    json_object_set_new(ids, result->id, json_true());
    ARRAY_PUSH(arguments->values[OPTION_CASE], result->id);
    const char *target = target_of(result);
    if (targets && !json_has_text(targets, target)) {
        json_add_text(targets, target);
        ARRAY_PUSH(arguments->operands, target);
    }
}

/* Only those that a selected case has, since one that changes nothing is an error. */
static void add_definitions(struct rerun *rerun, struct arguments *arguments)
{
    const char *name = NULL;
    json_t *values = NULL;
    json_object_foreach(json_object_get(rerun->results, "defines"), name, values) {
        bool is_used = false;
        ARRAY_EACH(id, arguments->values[OPTION_CASE])
            is_used |= text_matches(phrase("*[%s=*", name).text, *id) ||
                       text_matches(phrase("*,%s=*", name).text, *id);
        if (!is_used || !json_is_string(values))
            continue;
        ARRAY_PUSH(rerun->definitions, text_format("%s=%s", name, json_string_value(values)));
        ARRAY_PUSH(arguments->values[OPTION_DEFINE],
                   rerun->definitions.items[rerun->definitions.count - 1]);
    }
}

void rerun_select(struct rerun *rerun, struct arguments *arguments, const json_t *cases)
{
    rerun->only = json_object();
    json_t *targets = arguments->operands.count ? NULL : json_array();
    json_t *providers = json_array();
    RESULT_EACH(result, cases)
        add_case(rerun, arguments, &result, targets);
    add_definitions(rerun, arguments);
    for (void *at = json_object_iter(rerun->only); at; at = json_object_iter_next(rerun->only, at))
        json_add_text(providers, json_object_iter_key(at));
    rerun->providers = json_join(providers, ",");
    if (!option_value(arguments, OPTION_PROVIDER))
        ARRAY_PUSH(arguments->values[OPTION_PROVIDER], rerun->providers);
    json_decref(providers);
    json_decref(targets);
}

bool rerun_prepare(struct rerun *rerun, struct arguments *arguments, struct error *error)
{
    if (option_value(arguments, OPTION_CASE) || option_value(arguments, OPTION_TAG) ||
        option_value(arguments, OPTION_DEFINE))
        return error_set(error, "--rerun selects the cases, so it cannot go with --case, -t or -D");
    rerun->results = results_load(option_value(arguments, OPTION_RERUN), error);
    rerun->cases = rerun->results ? unfinished_cases(rerun->results, arguments, error) : NULL;
    rerun_select(rerun, arguments, rerun->cases);
    return rerun->cases != NULL;
}

static bool had_failed(const struct rerun *rerun, const struct result *result)
{
    RESULT_EACH(old, rerun->cases)
        if (old.verdict == VERDICT_FAIL && text_equal(old.id, result->id) &&
            text_equal(old.requested_provider, result->requested_provider))
            return true;
    return false;
}

const json_t *rerun_find_skipped(const struct rerun *rerun, const json_t *results)
{
    const json_t *cases = results_decode(results).cases;
    RESULT_EACH(result, cases)
        if (result.verdict == VERDICT_SKIP && had_failed(rerun, &result))
            return result.json;
    return NULL;
}

void rerun_clear(struct rerun *rerun)
{
    ARRAY_EACH(definition, rerun->definitions)
        free((char *)*definition);
    free(rerun->definitions.items);
    free(rerun->providers);
    json_decref(rerun->cases);
    json_decref(rerun->only);
    json_decref(rerun->results);
}
