#include "verdict.h"

#include "fabdiag/results/redaction.h"
#include "fabdiag/util/clock.h"

#include <string.h>

enum {
    MOST_GROUPS_LISTED = 256
};

static bool has_verdict(const json_t *outcome, const char *verdict)
{
    return text_equal(json_get_text(outcome, "verdict"), verdict);
}

const json_t *verdict_find_obstacle(const struct dispatch *dispatch)
{
    for (size_t i = 0; i < json_array_size(dispatch->outcomes); i++) {
        const json_t *outcome = json_array_get(dispatch->outcomes, i);
        if (has_verdict(outcome, "invalid") || has_verdict(outcome, "fatal"))
            return outcome;
    }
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
                                              const json_t *outcome)
{
    struct result failure = result_decode(outcome);
    ARRAY_EACH(defect, request->run->known->defects) {
        if (known_covers(defect, json_get_text(request->provider, "provider"), request->version,
                         request->selected->point.id) &&
            (outcome ? known_explains(defect, &failure) : !defect->flaky))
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

static json_t *merge_observations(const json_t *outcomes)
{
    json_t *merged = json_object();
    const char *key = NULL;
    json_t *words = NULL;
    for (size_t group = 0; group < json_array_size(outcomes); group++) {
        json_t *observed = json_object_get(json_array_get(outcomes, group), "observed");
        json_object_foreach(observed, key, words)
            for (size_t i = 0; i < json_array_size(words); i++)
                json_add_text(json_child_array(merged, key),
                              json_string_value(json_array_get(words, i)));
    }
    json_t *result = json_object();
    json_object_foreach(merged, key, words)
        json_object_set_new(result, key, json_join_sorted(words));
    json_decref(merged);
    return result;
}

static json_t *rerun_command(const struct verdict_request *request)
{
    const char *requested = json_get_text(request->provider, "requested");
    const char *words[] = {"-p", requested, "--case", request->selected->point.id,
                           request->selected->target};
    char *command = text_copy(request->run->rerun_command);
    const struct scenario_case *point = &request->selected->point;
    for (size_t i = 0; i < point->scenario->variable_count; i++) {
        const char *name = point->bindings[i].name;
        if (!json_object_get(request->run->overrides, name))
            continue;
        char *definition = text_format("%s=%s", name, json_get_text(request->run->overrides, name));
        text_add_shell_word(&command, "-D");
        text_add_shell_word(&command, definition);
        free(definition);
    }
    for (size_t i = 0; i < COUNT_OF(words); i++)
        text_add_shell_word(&command, words[i]);
    json_t *value = json_text(command);
    free(command);
    return value;
}

/* The group that speaks for the case: an unexplained failure before a known one, then a skip. */
static json_t *deciding_outcome(const struct verdict_request *request)
{
    json_t *best = NULL;
    int best_weight = -1;
    for (size_t i = 0; i < json_array_size(request->dispatch->outcomes); i++) {
        json_t *outcome = json_array_get(request->dispatch->outcomes, i);
        int weight = has_verdict(outcome, "fail") ? 2 + !find_defect(request, outcome)
                                                  : has_verdict(outcome, "skip");
        if (weight > best_weight) {
            best = outcome;
            best_weight = weight;
        }
    }
    return best;
}

/* Results stay in memory, where every group of every case of a large job would not fit. */
static bool is_listed(const struct verdict_request *request, const json_t *outcome)
{
    size_t count = json_array_size(request->dispatch->outcomes);
    return count > 1 && (count <= MOST_GROUPS_LISTED || request->run->lists_all_groups ||
                         has_verdict(outcome, "fail"));
}

static void add_groups(const struct verdict_request *request, json_t *result)
{
    static const char *const fields[] = {"verdict", "kind", "message", "measures", "disturbed"};
    const json_t *outcomes = request->dispatch->outcomes;
    json_t *hosts = json_object();
    json_t *failed_hosts = json_object();
    for (size_t i = 0; i < json_array_size(outcomes); i++) {
        const json_t *outcome = json_array_get(outcomes, i);
        add_hosts(request, i, hosts);
        if (has_verdict(outcome, "fail") && json_object_get(outcome, "task"))
            json_object_set_new(failed_hosts, host_of(request, json_get_integer(outcome, "task")),
                                json_null());
        else if (has_verdict(outcome, "fail"))
            add_hosts(request, i, failed_hosts);
        if (!is_listed(request, outcome))
            continue;
        json_t *own_hosts = json_object();
        add_hosts(request, i, own_hosts);
        json_t *group = json_pack("{so}", "hosts", keys_of(own_hosts));
        for (size_t field = 0; field < COUNT_OF(fields); field++)
            json_object_set(group, fields[field], json_object_get(outcome, fields[field]));
        json_array_append_new(json_child_array(result, "groups"), group);
    }
    if (json_array_size(outcomes) > 1)
        json_set_integer(result, "group_count", (int64_t)json_array_size(outcomes));
    json_object_set_new(result, "hosts", keys_of(hosts));
    json_object_set_new(result, "failed_hosts", keys_of(failed_hosts));
    json_object_set_new(result, "observed", merge_observations(outcomes));
}

static void add_disturbances(const struct verdict_request *request, json_t *result)
{
    json_t *all = json_array();
    if (request->disturbance)
        json_add_text(all, request->disturbance);
    for (size_t group = 0; group < json_array_size(request->dispatch->outcomes); group++) {
        const json_t *marks =
            json_object_get(json_array_get(request->dispatch->outcomes, group), "disturbed");
        for (size_t i = 0; i < json_array_size(marks); i++)
            json_add_text(all, json_item_text(marks, i));
    }
    if (json_array_size(all))
        json_object_set(result, "disturbed", all);
    json_decref(all);
}

static void explain_failure(const struct verdict_request *request, json_t *result)
{
    name_host(request, result);
    const json_t *ranks = json_object_get(result, "ranks");
    for (size_t i = 0; i < json_array_size(ranks); i++)
        name_host(request, json_array_get(ranks, i));
    if (request->run->rerun_command)
        json_object_set_new(result, "rerun", rerun_command(request));
    const struct known_defect *defect = find_defect(request, result);
    if (!defect)
        return;
    json_set_text(result, "defect", defect->id);
    json_object_set_new(result, "flaky", json_boolean(defect->flaky));
    if (!request->run->strict)
        json_set_text(result, "verdict", "known");
}

static json_t *identify(const struct verdict_request *request)
{
    const struct scenario *scenario = request->selected->point.scenario;
    json_t *result = json_object();
    json_set_text(result, "id", request->selected->point.id);
    json_set_text(result, "scenario", scenario->name);
    json_set_text(result, "provider", json_get_text(request->provider, "provider"));
    json_set_text(result, "requested_provider", json_get_text(request->provider, "requested"));
    json_set_text(result, "verdict", "skip");
    json_set_text(result, "about", scenario->about);
    json_set_text(result, "rule", scenario->rule);
    json_set_text(result, "file", scenario->file->path);
    return result;
}

json_t *verdict_make(const struct verdict_request *request)
{
    json_t *result = identify(request);
    json_t *outcome = deciding_outcome(request);
    if (outcome)
        json_object_update(result, outcome);
    json_child_object(result, "measures");
    add_groups(request, result);
    add_disturbances(request, result);
    json_set_real(result, "seconds",
                  (double)(request->dispatch->ended_ns - request->dispatch->started_ns) / SECOND);
    if (json_object_size(request->environment))
        json_object_set_new(result, "environment", json_deep_copy(request->environment));
    redact_case(result);

    if (has_verdict(result, "fail")) {
        explain_failure(request, result);
    } else if (!outcome || *request->skip_reason) {
        json_set_text(result, "verdict", "skip");
        json_set_text(result, "message", request->skip_reason);
    } else if (has_verdict(result, "pass") && !json_object_get(result, "disturbed") &&
               find_defect(request, NULL)) {
        json_set_text(result, "passed_despite", find_defect(request, NULL)->id);
    }
    return result;
}

void verdict_tally_defect(const struct known_list *known, const json_t *result, json_t *defects)
{
    bool passed = json_object_get(result, "passed_despite") != NULL;
    const char *id = json_get_text(result, passed ? "passed_despite" : "defect");
    ARRAY_EACH(defect, known->defects) {
        if (!text_equal(defect->id, id))
            continue;
        size_t index = 0;
        while (index < json_array_size(defects) &&
               !text_equal(json_get_text(json_array_get(defects, index), "id"), id))
            index++;
        if (index == json_array_size(defects))
            json_array_append_new(defects,
                                  json_pack("{sssssssbs[]s[]s[]}", "id", id, "summary",
                                            defect->summary, "evidence", defect->evidence, "flaky",
                                            defect->flaky, "providers", "failed", "passed"));
        json_t *entry = json_array_get(defects, index);
        json_add_text(json_object_get(entry, "providers"), json_get_text(result, "provider"));
        json_array_append(json_object_get(entry, passed ? "passed" : "failed"),
                          json_object_get(result, "id"));
    }
}
