/* Goes through two runs provider by provider, and adds what differs between them as wholes. */
#include "changes.h"

#include "fabdiag/util/hostlist.h"
#include "fabdiag/util/memory.h"
#include "pairing.h"

static json_t *settings_of(const json_t *results)
{
    static const char *const plain[] = {"fabdiag", "libfabric", "library", "bootstrap"};
    json_t *settings = json_object();
    for (size_t i = 0; i < COUNT_OF(plain); i++)
        json_object_set(settings, plain[i], json_object_get(results, plain[i]));
    json_set_text(settings, "hosts", hostlist_phrase(json_object_get(results, "hosts")).text);
    json_set_text(settings, "tasks", phrase("%d", (int)json_get_integer(results, "tasks")).text);
    json_object_update(settings, json_object_get(results, "libfabric_parameters"));
    return settings;
}

static void compare_settings(struct comparison *self)
{
    json_t *old = settings_of(self->request.old);
    json_t *new = settings_of(self->request.new);
    /* A parameter that one release lacks has not been changed by anybody. */
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(json_object_get(self->request.new, "parameters"), name, value)
        if (json_object_set(
                old, name,
                json_object_get(json_object_get(self->request.old, "parameters"), name)) == 0)
            json_object_set(new, name, value);
    changes_of_settings(self, NULL, old, new);
    json_decref(old);
    json_decref(new);
}

/* Those of the first case that has its provider's defaults: it is one change, not hundreds. */
static void compare_domain_values(struct comparison *self, json_t *old_cases, json_t *new_cases)
{
    const char *id = NULL;
    json_t *result = NULL;
    json_object_foreach(new_cases, id, result) {
        json_t *before = json_object_get(json_object_get(old_cases, id), "domain_values");
        if (before && json_object_get(result, "domain_values")) {
            changes_of_settings(self, result, before, json_object_get(result, "domain_values"));
            return;
        }
    }
}

static void list_missing(struct comparison *self, json_t *old_cases, const json_t *new_cases)
{
    const char *id = NULL;
    json_t *result = NULL;
    json_object_foreach(old_cases, id, result)
        if (!json_object_get(new_cases, id))
            changes_of_missing_case(self, result_decode(result));
}

static json_t *compare_provider(struct comparison *self, const char *old_name, json_t *old_cases,
                                const char *new_name, json_t *new_cases)
{
    const char *id = NULL;
    json_t *result = NULL;
    size_t paired = 0;
    json_object_foreach(new_cases, id, result) {
        paired += json_object_get(old_cases, id) != NULL;
        changes_of_case(self, result_decode(json_object_get(old_cases, id)), result_decode(result));
    }
    if (new_name && !self->request.omissions.of_cases)
        list_missing(self, old_cases, new_cases);
    compare_domain_values(self, old_cases, new_cases);
    return json_pack("{ss?ss?sIsIsI}", "old", old_name, "new", new_name, "paired",
                     (json_int_t)paired, "only_old",
                     (json_int_t)(json_object_size(old_cases) - paired), "only_new",
                     (json_int_t)(json_object_size(new_cases) - paired));
}

static json_t *cases_of(const json_t *index, const char *name)
{
    return name ? json_object_get(json_object_get(index, name), "cases") : NULL;
}

static bool is_cut_short(const json_t *results)
{
    return *results_decode(results).stopped || results_count_unreached(results);
}

/* A run that was cut short may just not have reached it. */
static void judge_absent_provider(struct comparison *self, const char *name, json_t *cases)
{
    const json_t *new = self->request.new;
    if (self->request.omissions.of_providers)
        return;
    if (new && !is_cut_short(new) && !json_has_text(json_object_get(new, "providers"), name))
        json_set_text(changes_add(self, CHANGE_VANISHED, NULL, JUDGED_WORSE,
                                  phrase("%zu cases", json_object_size(cases)).text, "none"),
                      "provider", name);
    else if (!self->request.omissions.of_cases)
        list_missing(self, cases, NULL);
}

static json_t *compare_providers(struct comparison *self)
{
    json_t *old = pairing_index(self->request.old);
    json_t *new = pairing_index(self->request.new);
    json_t *pairs = pairing_make(old, new);
    json_t *providers = json_array();
    const char *name = NULL;
    json_t *unused = NULL;
    json_object_foreach(new, name, unused) {
        const char *partner = json_string_value(json_object_get(pairs, name));
        json_array_append_new(providers, compare_provider(self, partner, cases_of(old, partner),
                                                          name, cases_of(new, name)));
        if (partner)
            json_object_del(old, partner);
    }
    json_object_foreach(old, name, unused) {
        json_array_append_new(providers,
                              compare_provider(self, name, cases_of(old, name), NULL, NULL));
        judge_absent_provider(self, name, cases_of(old, name));
    }
    json_decref(pairs);
    json_decref(old);
    json_decref(new);
    return providers;
}

static json_t *describe_run(const json_t *results, const char *name)
{
    static const char *const fields[] = {"libfabric", "started", "summary", "stopped"};
    json_t *run = json_pack("{so}", "file", json_text(name));
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        json_object_set(run, fields[i], json_object_get(results, fields[i]));
    if (results_count_unreached(results))
        json_set_integer(run, "unreached", results_count_unreached(results));
    return run;
}

static int64_t count_changes(const struct comparison *self, enum judgement judgement)
{
    int64_t count = 0;
    for (size_t i = 0; i < json_array_size(self->changes); i++) {
        struct change change = change_decode(json_array_get(self->changes, i));
        count += judgement == JUDGED_WORSE ? change.regression.is_true : change.unchecked.is_true;
    }
    return count;
}

/* Finding nothing worse means nothing unless everything has been looked at. NULL if it has. */
static const char *why_undecided(const struct comparison *self)
{
    if (!self->request.old || !self->request.new)
        return "a triage ended before it ran any scenario";
    if (is_cut_short(self->request.new))
        return "the new run was cut short";
    if (!self->cases_compared)
        return "the two runs have no case in common, other than skips";
    if (!count_changes(self, NOT_JUDGED))
        return NULL;
    return is_cut_short(self->request.old) ? "the old run was cut short"
                                           : "some results have nothing to be compared with";
}

json_t *compare_results(struct compare_request whole)
{
    struct compare_request request = whole;
    request.old = results_of_cases(whole.old);
    request.new = results_of_cases(whole.new);
    struct comparison self = {request, json_array(),
                              .old_least_noise = speeds_least_noise(request.old),
                              .new_least_noise = speeds_least_noise(request.new)};
    if (request.old && request.new)
        compare_settings(&self);
    if (results_are_triage(whole.new))
        triages_compare(&self, whole.old, whole.new);
    json_t *providers = compare_providers(&self);
    json_t *summary = json_object();
    for (size_t i = 0; i < json_array_size(self.changes); i++)
        json_add_integer(summary,
                         change_kind_names[change_decode(json_array_get(self.changes, i)).kind], 1);
    return json_pack("{sssosososIss*sosIsIso}", "format", "fabdiag-compare/1", "old",
                     describe_run(request.old, request.old_name), "new",
                     describe_run(request.new, request.new_name), "providers", providers,
                     "regressions", (json_int_t)count_changes(&self, JUDGED_WORSE), "undecided",
                     why_undecided(&self), "summary", summary, "speeds_compared",
                     (json_int_t)self.speeds_compared, "speeds_without_noise",
                     (json_int_t)self.speeds_without_noise, "changes", self.changes);
}
