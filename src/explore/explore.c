/* Sets up an `explore` run, and ends it. */
#include "search.h"

#include "fabdiag/util/clock.h"

#include <inttypes.h>

enum {
    LEAST_WIDTH = 4
};

static bool add_triggers(const struct known_defect *defect, struct triggers *triggers,
                         struct error *error)
{
    for (size_t i = 0; i < node_length(defect->triggers); i++) {
        struct traits set;
        if (!traits_parse(node_item(defect->triggers, i), &set, error))
            return false;
        ARRAY_PUSH(triggers->sets, set);
    }
    return true;
}

bool explore_check_known(const struct known_list *known, struct error *error)
{
    struct triggers triggers = {0};
    bool ok = true;
    ARRAY_EACH(defect, known->defects)
        ok = ok && add_triggers(defect, &triggers, error);
    free(triggers.sets.items);
    return ok;
}

static void gather_known(struct search *self)
{
    struct error checked_before;
    ARRAY_EACH(defect, self->request->known->defects)
        if (defect->triggers &&
            known_applies(defect, self->report->provider.text, self->report->libfabric.text) &&
            add_triggers(defect, &self->known, &checked_before))
            json_add_text(self->report->avoided, defect->id);
}

/* The caller owns the result's JSON. */
static struct result probe(struct runner *runner, const char *name, const char *text)
{
    runner_add(runner, name, text_copy(text));
    json_t *results = runner_run(runner);
    struct result result = result_decode(json_incref(json_array_get(results, 0)));
    json_decref(results);
    return result;
}

static uint64_t measure_threshold(struct runner *runner)
{
    struct result result =
        probe(runner, "explore/threshold", "steps: [threshold: {rank: 0, to: 1, id: probe}]");
    json_int_t size =
        json_integer_value(measures_decode(json_object_get(result.measures, "probe")).size);
    json_decref(result.json);
    return (uint64_t)size;
}

static bool has_atomics(struct runner *runner)
{
    struct result result =
        probe(runner, "explore/atomics",
              "steps:\n"
              "  - alloc: {rank: 0, id: cell, size: 8}\n"
              "  - register: {id: shared, buffer: cell}\n"
              "  - atomic: {rank: 1, region: shared, op: read, type: uint64, if-valid: true}\n");
    json_decref(result.json);
    return result.verdict != VERDICT_SKIP;
}

static void find_limits(struct search *self, const json_t *provider)
{
    self->limits = (struct limits){{(uint64_t)json_get_integer(provider, "inject_size"),
                                    (uint64_t)json_get_integer(provider, "max_msg_size"),
                                    (uint64_t)json_get_integer(provider, "iov_limit"),
                                    (uint64_t)json_get_integer(provider, "tag_mask"),
                                    (uint64_t)json_get_integer(provider, "cq_data_size")},
                                   measure_threshold(&self->runner)};
    self->report->rendezvous_threshold = self->limits.threshold;
}

static void choose_focus(struct search *self)
{
    self->focus = self->request->focus;
    if (self->focus & BIT(SUBJECT_ATOMIC) && !has_atomics(&self->runner)) {
        runner_say(&self->runner, "leaving out atomics, which the provider lacks");
        self->focus &= ~BIT(SUBJECT_ATOMIC);
    }
    EACH_BIT(subject, self->focus)
        json_add_text(self->report->focus, subject_names[subject]);
}

static void search_and_report(struct search *self, struct job *job, struct error *error)
{
    const struct explore_request *request = self->request;
    const json_t *provider = json_array_get(request->run.providers, 0);
    *self->report =
        (struct explore_report){json_incref(self->runner.started),
                                phrase("%s", json_get_text(provider, "provider")),
                                phrase("%s", json_get_text(self->runner.started, "libfabric")),
                                request->seed,
                                .focus = json_array(),
                                .avoided = json_array()};
    gather_known(self);
    runner_say(&self->runner,
               "exploring %s of libfabric %s with seed %" PRIu64 "; known defects to avoid: %zu",
               self->report->provider.text, self->report->libfabric.text, request->seed,
               json_array_size(self->report->avoided));
    find_limits(self, provider);
    choose_focus(self);
    /* The leaders scale the deadlines of a scenario. */
    self->shrinker = (struct shrinker){&self->runner,
                                       &self->limits,
                                       &self->known,
                                       params_integer(request->params, PARAM_EXPLORE_DEADLINE),
                                       params_integer(request->params, PARAM_EXPLORE_SHRINK_TIME),
                                       LARGER(job_task_count(job) / 2, LEAST_WIDTH)};
    if (self->focus)
        search_run(self);
    self->report->stopped = run_drain(self->runner.run) ? NULL : text_copy(error->text);
    request->conclude(self->runner.sink.context);
}

static void clear(struct search *self)
{
    ARRAY_EACH(candidate, self->candidates)
        free(candidate->triggers.sets.items);
    free(self->candidates.items);
    free(self->known.sets.items);

    json_decref(self->unproductive);
    runner_clear(&self->runner);
}

enum run_end explore_run(struct job *job, const struct explore_request *request,
                         struct event_sink sink, struct explore_report *report, struct error *error)
{
    struct search self = {request, report, {.sink = sink}, .unproductive = json_object()};
    struct run_request run = request->run;
    run.selection = &(struct selection){0};
    run.known = &(struct known_list){0};
    run.scatters = true;
    self.runner.run = run_open(job, &run, runner_sink(&self.runner), error);
    if (self.runner.run)
        search_and_report(&self, job, error);
    enum run_end end = self.runner.run ? run_close(self.runner.run) : RUN_BROKEN;
    clear(&self);
    /* The scenario would be the generator's, and so no input of the user's. */
    return end == RUN_BAD_SCENARIO ? RUN_BROKEN : end;
}
