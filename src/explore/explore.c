/* The course of an `explore` run. */
#include "expedition.h"

#include "fabdiag/util/clock.h"

#include <inttypes.h>

enum {
    NARROWEST = 4
};

static bool add_triggers(const struct known_defect *defect, struct triggers *triggers,
                         struct error *error)
{
    for (size_t i = 0; i < node_length(defect->triggers); i++) {
        uint64_t set = 0;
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

static void gather_known(struct expedition *self)
{
    struct error checked_before;
    ARRAY_EACH(defect, self->request->known->defects)
        if (defect->triggers &&
            known_applies(defect, json_get_text(expedition_provider(self), "provider"),
                          json_get_text(self->lab.started, "libfabric")) &&
            add_triggers(defect, &self->known, &checked_before))
            json_add_text(self->known_ids, defect->id);
}

static uint64_t measure_threshold(struct lab *lab)
{
    lab_add(lab, "explore/threshold", text_copy("steps: [threshold: {rank: 0, to: 1, id: probe}]"));
    json_t *results = lab_run(lab);
    const json_t *measures = json_object_get(json_array_get(results, 0), "measures");
    int64_t size = json_get_integer(json_object_get(measures, "probe"), "size");
    json_decref(results);
    return (uint64_t)size;
}

static void find_limits(struct expedition *self)
{
    const json_t *provider = expedition_provider(self);
    uint64_t data_bits = 8 * (uint64_t)json_get_integer(provider, "cq_data_size");
    self->limits = (struct limits){(uint64_t)json_get_integer(provider, "inject_size"),
                                   (uint64_t)json_get_integer(provider, "max_msg_size"),
                                   measure_threshold(&self->lab),
                                   (uint64_t)json_get_integer(provider, "iov_limit"),
                                   (uint64_t)json_get_integer(provider, "tag_mask"),
                                   data_bits < 64 ? BIT(data_bits) - 1 : UINT64_MAX};
}

static void conduct(struct expedition *self, struct job *job, struct error *error)
{
    const struct explore_request *request = self->request;
    gather_known(self);
    lab_say(&self->lab,
            "exploring %s of libfabric %s with seed %" PRIu64 "; known defects to avoid: %zu",
            json_get_text(expedition_provider(self), "provider"),
            json_get_text(self->lab.started, "libfabric"), request->seed,
            json_array_size(self->known_ids));
    find_limits(self);
    /* The leaders scale the deadlines of a scenario. */
    self->shrinker = (struct shrinker){&self->lab,
                                       &self->limits,
                                       &self->known,
                                       params_integer(request->params, PARAM_EXPLORE_DEADLINE),
                                       params_integer(request->params, PARAM_EXPLORE_SHRINK_TIME),
                                       LARGER(job_task_count(job) / 2, NARROWEST)};
    search_run(self);
    json_t *report = findings_report(self, run_drain(self->lab.run) ? NULL : error->text);
    request->conclude(self->lab.sink.context, report);
    json_decref(report);
}

static void clear(struct expedition *self)
{
    ARRAY_EACH(lead, self->leads) {
        free(lead->triggers.sets.items);
        json_decref(lead->entry);
    }
    free(self->leads.items);
    free(self->known.sets.items);
    json_decref(self->known_ids);
    json_decref(self->fruitless);
    lab_clear(&self->lab);
}

enum run_end explore_run(struct job *job, const struct explore_request *request,
                         struct event_sink sink, struct error *error)
{
    struct expedition self = {
        request, {.sink = sink}, .known_ids = json_array(), .fruitless = json_object()};
    struct run_request run = request->run;
    run.selection = &(struct selection){0};
    run.known = &(struct known_list){0};
    run.scatters = true;
    self.lab.run = run_open(job, &run, lab_sink(&self.lab), error);
    if (self.lab.run)
        conduct(&self, job, error);
    enum run_end end = self.lab.run ? run_close(self.lab.run) : RUN_BROKEN;
    clear(&self);
    /* The scenario would be the generator's, and so no input of the user's. */
    return end == RUN_BAD_SCENARIO ? RUN_BROKEN : end;
}
