/* The cases that an earlier run has left to do. Its results have only the number of those that it
 * never reached, so its selection is made again. */
#include "cli.h"

#include "fabdiag/report/report.h"
#include "fabdiag/results/results.h"

enum {
    MOST_RERUNS_IN_A_ROW = 50
};

struct search {
    const struct arguments *arguments; /* whose operands say where the scenarios are now */
    int depth;
    struct error *error;
};

static json_t *list_unfinished(const json_t *results, struct search search);

/* Each has what a result would say of where the case comes from. */
static json_t *select_again(const struct arguments *earlier, struct search search)
{
    struct arguments selecting = *earlier;
    selecting.job = search.arguments->job;
    if (search.arguments->operands.count)
        selecting.operands = search.arguments->operands;
    struct selection selection;
    json_t *cases = load_selection(&selecting, false, &selection, NULL) ? json_array() : NULL;
    for (size_t i = 0; cases && i < selection.cases.count; i++) {
        const struct scenario_case *point = &selection.cases.items[i].point;
        json_array_append_new(cases, json_pack("{sososo}", "id", json_text(point->id), "scenario",
                                               json_text(point->scenario->name), "file",
                                               json_text(point->scenario->file->path)));
    }
    selection_clear(&selection);
    if (!cases)
        error_describe(search.error, NULL, "if its scenarios have moved, name them as operands");
    return cases;
}

/* A run that was itself a rerun had what those results had left. */
static json_t *select_as_rerun(const char *path, struct search search)
{
    if (search.depth++ == MOST_RERUNS_IN_A_ROW) {
        error_describe(search.error, NULL, "%s has been overwritten by a later rerun", path);
        return NULL;
    }
    json_t *results = results_load(path, search.error);
    json_t *cases = results ? list_unfinished(results, search) : NULL;
    json_decref(results);
    return cases;
}

/* By provider: the ids that have "ended", and the name that was "requested" for it. */
static json_t *index_results(const json_t *results)
{
    json_t *index = json_object();
    const json_t *cases = results_decode(results).cases;
    RESULT_EACH(result, cases) {
        json_t *entry = json_child_object(index, result.provider);
        json_object_set(entry, "requested", json_object_get(result.json, "requested_provider"));
        json_object_set_new(json_child_object(entry, "ended"), result.id, json_true());
    }
    return index;
}

/* A selected case that names a provider was meant for that one alone, if the run had it. */
static void add_unreached_on(const json_t *results, const char *provider, const json_t *selected,
                             json_t *cases)
{
    json_t *index = index_results(results);
    json_t *entry = json_child_object(index, provider);
    json_t *ended = json_child_object(entry, "ended");
    json_t *each = NULL;
    for (size_t i = 0; (each = json_array_get(selected, i)); i++) {
        const char *meant_for = json_get_text(each, "provider");
        if (json_object_get(ended, json_get_text(each, "id")) ||
            (!text_equal(meant_for, provider) &&
             json_has_text(json_object_get(results, "providers"), meant_for)))
            continue;
        json_object_set_new(ended, json_get_text(each, "id"), json_true());
        json_t *unreached =
            json_pack("{sOsOsOso}", "id", json_object_get(each, "id"), "scenario",
                      json_object_get(each, "scenario"), "file", json_object_get(each, "file"),
                      "provider", json_text(provider));
        json_object_set(unreached, "requested_provider", json_object_get(entry, "requested"));
        json_array_append_new(cases, unreached);
    }
    json_decref(index);
}

static bool add_unreached(const json_t *results, struct search search, json_t *cases)
{
    struct earlier_command command;
    json_t *selected = NULL;
    if (earlier_command_parse(results, &command, search.error)) {
        const char *source = option_value(&command.arguments, OPTION_RERUN);
        selected =
            source ? select_as_rerun(source, search) : select_again(&command.arguments, search);
    }
    earlier_command_clear(&command);
    if (!selected)
        return false;
    size_t before = json_array_size(cases);
    const json_t *providers = json_object_get(results, "providers");
    for (size_t i = 0; i < json_array_size(providers); i++)
        add_unreached_on(results, json_item_text(providers, i), selected, cases);
    json_decref(selected);
    int64_t found = (int64_t)(json_array_size(cases) - before);
    return found >= results_count_unreached(results) ||
           error_set(search.error, "only %d of those %d are still in its scenarios", (int)found,
                     (int)results_count_unreached(results));
}

static json_t *list_unfinished(const json_t *results, struct search search)
{
    json_t *cases = json_array();
    const json_t *ended = results_decode(results).cases;
    RESULT_EACH(result, ended)
        if (result.verdict == VERDICT_FAIL)
            json_array_append(cases, result.json);
    if (!results_count_unreached(results) || add_unreached(results, search, cases))
        return cases;
    json_decref(cases);
    return NULL;
}

json_t *unfinished_cases(const json_t *results, const struct arguments *arguments,
                         struct error *error)
{
    json_t *cases = list_unfinished(results, (struct search){arguments, 0, error});
    if (!cases)
        error_describe(error, NULL, "%s: cannot find the cases that the run never reached: %s",
                       option_value(arguments, OPTION_RERUN), error->text);
    return cases;
}
