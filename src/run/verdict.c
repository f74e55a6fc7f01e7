#include "verdict.h"

#include "fabdiag/results/redaction.h"
#include "fabdiag/results/results.h"
#include "fabdiag/util/clock.h"

#include <string.h>

enum {
    MOST_GROUPS_LISTED = 256
};

const json_t *verdict_find_obstacle(const struct dispatch *dispatch)
{
    RESULT_EACH(outcome, dispatch->outcomes)
        if (outcome.verdict == VERDICT_INVALID || outcome.verdict == VERDICT_FATAL)
            return outcome.json;
    return NULL;
}

void verdict_mark_listed(const struct known_list *known, const json_t *provider,
                         const char *version, const struct selected_case *selected, json_t *groups)
{
    bool is_listed = false;
    ARRAY_EACH(defect, known->defects)
        is_listed |=
            known_covers(defect, json_get_text(provider, "provider"), version, selected->point.id);
    for (size_t i = 0; i < json_array_size(groups); i++)
        json_object_set_new(json_array_get(groups, i), "listed", json_boolean(is_listed));
}

/* Without an outcome, any entry that lists the case. */
static const struct known_defect *find_defect(const struct verdict_request *request,
                                              const struct result *outcome)
{
    ARRAY_EACH(defect, request->run->known->defects) {
        if (known_covers(defect, json_get_text(request->provider, "provider"), request->version,
                         request->selected->point.id) &&
            (outcome ? known_explains(defect, outcome) : !defect->flaky))
            return defect;
    }
    return NULL;
}

static const char *host_of(const struct verdict_request *request, int64_t task)
{
    return request->job->hosts[(uint64_t)task % request->job->bootstrap.task_count];
}

/* Leaders know tasks by number only. */
static void name_host(const struct verdict_request *request, json_t *object)
{
    if (json_object_get(object, "task"))
        json_set_text(object, "host", host_of(request, json_get_integer(object, "task")));
    json_object_del(object, "task");
}

static void add_hosts(const struct verdict_request *request, size_t group, json_t *hosts)
{
    const json_t *tasks =
        json_object_get(json_array_get(request->dispatch->groups, group), "tasks");
    for (size_t i = 0; i < json_array_size(tasks); i++)
        json_object_set_new(hosts, host_of(request, json_integer_value(json_array_get(tasks, i))),
                            json_null());
}

/* Takes over the set. */
static json_t *keys_of(json_t *set)
{
    json_t *keys = json_array();
    for (void *at = json_object_iter(set); at; at = json_object_iter_next(set, at))
        json_array_append_new(keys, json_string(json_object_iter_key(at)));
    json_decref(set);
    return keys;
}

/* Takes over the list. */
static json_t *unless_empty(json_t *list)
{
    if (json_array_size(list))
        return list;
    json_decref(list);
    return NULL;
}

static json_t *merge_observations(const json_t *outcomes)
{
    json_t *merged = json_object();
    const char *key = NULL;
    json_t *words = NULL;
    RESULT_EACH(outcome, outcomes)
        json_object_foreach(outcome.observed, key, words)
            for (size_t i = 0; i < json_array_size(words); i++)
                json_add_text(json_child_array(merged, key), json_item_text(words, i));
    json_t *result = json_object();
    json_object_foreach(merged, key, words)
        json_object_set_new(result, key, json_join_sorted(words));
    json_decref(merged);
    return result;
}

/* The caller frees it. */
static char *rerun_command(const struct verdict_request *request)
{
    const char *requested = json_get_text(request->provider, "requested");
    const char *words[] = {"-p", requested, "--case", request->selected->point.id,
                           request->selected->target};
    char *command = text_copy(request->run->rerun_command);
    const struct scenario_case *point = &request->selected->point;
    for (size_t i = 0; i < point->scenario->variable_count; i++) {
        const char *name = point->bindings[i].name;
        if (!json_object_get(request->defines, name))
            continue;
        char *definition = text_format("%s=%s", name, json_get_text(request->defines, name));
        text_add_shell_word(&command, "-D");
        text_add_shell_word(&command, definition);
        free(definition);
    }
    for (size_t i = 0; i < COUNT_OF(words); i++)
        text_add_shell_word(&command, words[i]);
    return command;
}

/* The group that speaks for the case: an unexplained failure before a known one, then a skip. */
static struct result deciding_outcome(const struct verdict_request *request)
{
    struct result best = result_decode(NULL);
    int best_weight = -1;
    RESULT_EACH(outcome, request->dispatch->outcomes) {
        int weight = outcome.verdict == VERDICT_FAIL ? 2 + !find_defect(request, &outcome)
                                                     : outcome.verdict == VERDICT_SKIP;
        if (weight > best_weight) {
            best = outcome;
            best_weight = weight;
        }
    }
    return best;
}

/* Results stay in memory, where every group of every case of a large job would not fit. */
static bool is_listed(const struct verdict_request *request, const struct result *outcome)
{
    size_t count = json_array_size(request->dispatch->outcomes);
    return count > 1 && (count <= MOST_GROUPS_LISTED || request->run->lists_all_groups ||
                         outcome->verdict == VERDICT_FAIL);
}

static json_t *describe_group(const struct verdict_request *request, size_t index,
                              const struct result *outcome)
{
    json_t *hosts = json_object();
    add_hosts(request, index, hosts);
    struct result group = result_decode(NULL);
    group.hosts = keys_of(hosts);
    group.verdict = outcome->verdict;
    group.kind = outcome->kind;
    if (request->run->lists_all_groups)
        group.stage = outcome->stage;
    group.message = outcome->message;
    group.measures = outcome->measures;
    group.disturbed = outcome->disturbed;
    json_t *json = result_encode(&group);
    json_decref(group.hosts);
    return json;
}

/* The lists and maps that it sets are the caller's to release. */
static void merge_groups(const struct verdict_request *request, struct result *result)
{
    const json_t *outcomes = request->dispatch->outcomes;
    json_t *hosts = json_object();
    json_t *failed_hosts = json_object();
    json_t *groups = json_array();
    json_t *disturbed = json_array();
    if (request->disturbance)
        json_add_text(disturbed, request->disturbance);
    RESULT_EACH(outcome, outcomes) {
        add_hosts(request, outcome_index, hosts);
        if (outcome.verdict == VERDICT_FAIL && outcome.task >= 0)
            json_object_set_new(failed_hosts, host_of(request, outcome.task), json_null());
        else if (outcome.verdict == VERDICT_FAIL)
            add_hosts(request, outcome_index, failed_hosts);
        if (is_listed(request, &outcome))
            json_array_append_new(groups, describe_group(request, outcome_index, &outcome));
        for (size_t i = 0; i < json_array_size(outcome.disturbed); i++)
            json_add_text(disturbed, json_item_text(outcome.disturbed, i));
    }
    result->group_count = json_array_size(outcomes) > 1 ? (int64_t)json_array_size(outcomes) : 0;
    result->groups = unless_empty(groups);
    result->disturbed = unless_empty(disturbed);
    result->hosts = keys_of(hosts);
    result->failed_hosts = keys_of(failed_hosts);
    result->observed = merge_observations(outcomes);
}

static void explain_failure(const struct verdict_request *request, struct result *result)
{
    if (result->task >= 0)
        result->host = host_of(request, result->task);
    result->task = -1;
    for (size_t i = 0; i < json_array_size(result->ranks); i++)
        name_host(request, json_array_get(result->ranks, i));
    const struct known_defect *defect = find_defect(request, result);
    if (!defect)
        return;
    result->defect = defect->id;
    result->flaky = (struct optional_flag){true, defect->flaky};
    if (!request->run->strict)
        result->verdict = VERDICT_KNOWN;
}

static void identify(const struct verdict_request *request, struct result *result)
{
    const struct scenario *scenario = request->selected->point.scenario;
    result->id = request->selected->point.id;
    result->scenario = scenario->name;
    result->provider = json_get_text(request->provider, "provider");
    result->requested_provider = json_get_text(request->provider, "requested");
    result->about = scenario->about;
    result->rule = scenario->rule;
    result->file = scenario->file->path;
}

static void judge(const struct verdict_request *request, struct result *result)
{
    if (result->verdict == VERDICT_FAIL) {
        explain_failure(request, result);
    } else if (!result->json || *request->skip_reason) {
        result->verdict = VERDICT_SKIP;
        result->message = request->skip_reason;
    } else if (result->verdict == VERDICT_PASS && !result->disturbed &&
               find_defect(request, NULL)) {
        result->passed_despite = find_defect(request, NULL)->id;
    }
}

json_t *verdict_make(const struct verdict_request *request)
{
    struct result result = deciding_outcome(request);
    identify(request, &result);
    merge_groups(request, &result);
    judge(request, &result);
    char *rerun =
        result_has_failed(&result) && request->run->rerun_command ? rerun_command(request) : NULL;
    int64_t elapsed_ns = request->dispatch->ended_ns - request->dispatch->started_ns;
    result.rerun = rerun;
    result.seconds = (struct optional_real){true, (double)elapsed_ns / SECOND};
    result.measures = result.measures ? json_incref(result.measures) : json_object();
    result.environment =
        json_object_size(request->environment) ? json_deep_copy(request->environment) : NULL;
    json_t *json = result_encode(&result);
    redact_case(json);
    json_t *owned[] = {result.groups,   result.disturbed, result.hosts,      result.failed_hosts,
                       result.observed, result.measures,  result.environment};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        json_decref(owned[i]);
    free(rerun);
    return json;
}

static struct defect_tally tally_of(const struct known_defect *defect, json_t *defects)
{
    for (size_t i = 0; i < json_array_size(defects); i++)
        if (text_equal(defect_tally_decode(json_array_get(defects, i)).id, defect->id))
            return defect_tally_decode(json_array_get(defects, i));
    struct defect_tally tally = {
        defect->id,   defect->summary, defect->evidence, {true, defect->flaky},
        json_array(), json_array(),    json_array()};
    json_array_append_new(defects, defect_tally_encode(&tally));
    json_decref(tally.providers);
    json_decref(tally.failed);
    json_decref(tally.passed);
    return tally;
}

void verdict_tally_defect(const struct known_list *known, const json_t *json, json_t *defects)
{
    struct result result = result_decode(json);
    bool passed = *result.passed_despite;
    ARRAY_EACH(defect, known->defects) {
        if (!text_equal(defect->id, passed ? result.passed_despite : result.defect))
            continue;
        struct defect_tally tally = tally_of(defect, defects);
        json_add_text(tally.providers, result.provider);
        json_array_append_new(passed ? tally.passed : tally.failed, json_text(result.id));
    }
}
