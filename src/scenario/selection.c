#include "fabdiag/scenario/selection.h"

#include "fabdiag/scenario/survey.h"
#include "finder.h"
#include "words.h"

#include <string.h>
#include <time.h>

/* Of CPU time, so that a busy node does not make a small selection talk. */
#define PROGRESS_PERIOD (2 * CLOCKS_PER_SEC)

struct loader {
    const struct selection_request *request;
    struct selection *selection;
    json_t *places;    /* case id to where its scenario is */
    json_t *tags;      /* every one that was seen, for suggestions */
    json_t *variables; /* of the selected scenarios */
    json_t *ids;       /* of the cases that were seen */
    clock_t last_said;
};

static void note_seen(json_t *seen, const char *word)
{
    json_object_set_new_nocheck(seen, word, json_true());
}

static bool is_selected(const struct loader *loader, const struct scenario *scenario)
{
    const struct selection_request *request = loader->request;
    json_t *tags = scenario_tags(scenario);
    bool has_tag = false;
    for (size_t i = 0; i < json_array_size(tags); i++) {
        note_seen(loader->tags, json_item_text(tags, i));
        has_tag |= json_has_text(request->tags, json_item_text(tags, i));
    }
    bool is_slow = json_has_text(tags, "slow") && !json_has_text(request->tags, "slow");
    json_decref(tags);
    bool by_default =
        !request->target_count && !request->whole_library && !json_array_size(request->case_ids);
    if (json_array_size(request->tags))
        return has_tag && !(by_default && is_slow);
    return !by_default || !(is_slow || text_starts_with(scenario->name, "perf/"));
}

static bool is_wanted_case(const struct loader *loader, const struct scenario_case *point)
{
    const json_t *wanted = loader->request->case_ids;
    if (!json_array_size(wanted))
        return true;
    note_seen(loader->ids, point->id);
    if (point->index == 0)
        note_seen(loader->ids, point->scenario->name);
    return json_has_text(wanted, point->id) || json_has_text(wanted, point->scenario->name);
}

/* Results are paired up by id, so no two cases may share one. */
static bool claim_id(struct loader *loader, const struct scenario_case *point, struct error *error)
{
    struct position position = point->scenario->root->position;
    if (json_object_get(loader->places, point->id))
        return error_at(error, position,
                        "the case '%s' is already defined at %s; give a scenario another 'name', "
                        "or remove the repeated matrix value",
                        point->id, json_get_text(loader->places, point->id));
    json_object_set_new_nocheck(loader->places, point->id,
                                json_text(phrase("%s:%d", position.file, position.line).text));
    return true;
}

static bool varies_size(const struct scenario *scenario)
{
    for (size_t i = 0; i < scenario->variable_count; i++)
        if (text_equal(scenario->variables[i].name, "size"))
            return true;
    return false;
}

bool selection_take_case(struct scenario_case *point, const char *target,
                         struct selected_case *selected, struct error *error)
{
    struct survey survey = {0};
    bool ok = survey_check(point, &survey, error);
    if (ok) {
        *selected = (struct selected_case){*point,
                                           target,
                                           survey.measures || survey.cuts_links,
                                           survey.cuts_links,
                                           survey.capabilities & CAPABILITY_GPU,
                                           survey.measures && varies_size(point->scenario),
                                           survey.uses_threshold,
                                           survey.most_bytes,
                                           survey.most_bytes_position};
        *point = (struct scenario_case){0};
    }
    survey_clear(&survey);
    return ok;
}

static bool add_case(struct loader *loader, struct scenario_case *point, const char *target,
                     struct error *error)
{
    struct selected_case selected;
    if (!claim_id(loader, point, error) || !selection_take_case(point, target, &selected, error))
        return false;
    ARRAY_PUSH(loader->selection->cases, selected);
    return true;
}

/* The limits allow for files that take minutes. */
static void report_progress(struct loader *loader, const struct scenario *scenario, size_t done)
{
    if (!loader->request->say || clock() - loader->last_said < PROGRESS_PERIOD)
        return;
    loader->last_said = clock();
    loader->request->say(
        phrase("checked %zu of the %zu cases of %s", done, scenario->case_count, scenario->name)
            .text);
}

static bool add_scenario(struct loader *loader, const struct scenario *scenario, const char *target,
                         struct error *error)
{
    if (!is_selected(loader, scenario))
        return true;
    for (size_t i = 0; i < scenario->variable_count; i++)
        note_seen(loader->variables, scenario->variables[i].name);
    size_t cases_before = loader->selection->cases.count;
    bool ok = true;
    for (size_t i = 0; ok && i < scenario->case_count; i++) {
        struct scenario_case point;
        scenario_case_init(&point, scenario, i);
        ok = !is_wanted_case(loader, &point) || add_case(loader, &point, target, error);
        scenario_case_clear(&point);
        report_progress(loader, scenario, i + 1);
        if (loader->request->after_case)
            loader->request->after_case(loader->request->context);
    }
    if (!ok || loader->selection->cases.count == cases_before)
        return ok;
    loader->selection->scenario_count++;
    return words_check(scenario, error) &&
           names_collect(scenario, &loader->selection->unfamiliar, error);
}

static bool add_file(struct loader *loader, const struct found_file *found, struct error *error)
{
    struct bytes source;
    if (!file_read(found->path, DOCUMENT_MAX_BYTES, &source, error))
        return false;
    struct scenario_file *file =
        scenario_file_parse(found->path, found->name, source, loader->request->overrides, error);
    free(source.data);
    if (!file)
        return false;
    ARRAY_PUSH(loader->selection->files, file);
    for (size_t i = 0; i < file->count; i++)
        if (!add_scenario(loader, &file->scenarios[i],
                          found->in_library ? file->default_name : file->path, error))
            return false;
    return true;
}

static bool require_seen(const char *word, json_t *seen, const char *what, struct error *error)
{
    if (json_object_get(seen, word))
        return true;
    struct suggestion suggestion = {.wrong = word};
    for (void *at = json_object_iter(seen); at; at = json_object_iter_next(seen, at))
        suggestion_offer(&suggestion, json_object_iter_key(at));
    return error_set(error, "none of the scenarios has the %s '%s'%s", what, word,
                     suggestion_text(&suggestion).text);
}

/* An option that selects or changes nothing is a slip of the fingers. */
static bool check_options_used(const struct loader *loader, struct error *error)
{
    const struct selection_request *request = loader->request;
    size_t index = 0;
    const char *name = NULL;
    json_t *item = NULL;
    json_array_foreach(request->tags, index, item)
        if (!require_seen(json_string_value(item), loader->tags, "tag", error))
            return false;
    json_array_foreach(request->case_ids, index, item)
        if (!require_seen(json_string_value(item), loader->ids, "case", error))
            return false;
    json_object_foreach(request->overrides, name, item)
        if (!require_seen(name, loader->variables, "matrix variable", error))
            return false;
    return loader->selection->cases.count || error_set(error, "no scenario is selected");
}

bool selection_load(const struct selection_request *request, struct selection *selection)
{
    *selection = (struct selection){0};
    struct loader loader = {request,       selection,     json_object(), json_object(),
                            json_object(), json_object(), clock()};
    struct finder finder = {.library = file_shipped("scenarios")};
    struct error error;
    for (size_t i = 0; i < LARGER(request->target_count, 1); i++)
        if (!finder_add(&finder, request->target_count ? request->targets[i] : NULL, &error))
            ARRAY_PUSH(selection->errors, error);
    ARRAY_EACH(found, finder.files)
        if (!add_file(&loader, found, &error))
            ARRAY_PUSH(selection->errors, error);
    if (!selection->errors.count && !check_options_used(&loader, &error))
        ARRAY_PUSH(selection->errors, error);
    finder_clear(&finder);
    json_decref(loader.places);
    json_decref(loader.tags);
    json_decref(loader.variables);
    json_decref(loader.ids);
    return !selection->errors.count;
}

void selection_clear(struct selection *selection)
{
    ARRAY_EACH(selected, selection->cases)
        scenario_case_clear(&selected->point);
    ARRAY_EACH(file, selection->files)
        scenario_file_free(*file);
    free(selection->cases.items);
    free(selection->files.items);
    free(selection->errors.items);
    free(selection->unfamiliar.all.items);
    *selection = (struct selection){0};
}
