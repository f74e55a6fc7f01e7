/* The course of a `links` run. */
#include "session.h"

#include "fabdiag/providers/providers.h"
#include "fabdiag/util/clock.h"
#include "pair_scenario.h"

enum {
    DEFAULT_LOCAL_ENDS = 4
};

/* "provider" or "domain" */
static const char *chosen(const struct links_session *self, const char *key)
{
    return json_get_text(json_array_get(self->request->run.providers, 0), key);
}

/* Takes over the offer. */
static void add_end(struct links_session *self, struct phrase name, int64_t task, json_t *offer)
{
    json_array_append_new(self->report->hosts, json_text(name.text));
    json_array_append_new(self->tasks, json_integer(task));
    json_array_append_new(self->offers, offer ? offer : json_object());
}

static json_t *offer_of(const struct links_session *self, size_t node)
{
    return json_incref(
        json_object_get(json_object_get(json_array_get(run_profiles(self->run), node), "domains"),
                        chosen(self, "provider")));
}

/* On one node its processes stand in for nodes, and use the one domain that `run` would. */
static void list_ends(struct links_session *self, const json_t *nodes)
{
    uint32_t tasks = job_task_count(self->job);
    uint32_t ranks = self->request->run.local_ranks;
    self->report->is_one_node = json_array_size(nodes) == 1;
    size_t count = !self->report->is_one_node ? json_array_size(nodes)
                   : tasks > 1                ? tasks
                   : ranks                    ? ranks
                                              : DEFAULT_LOCAL_ENDS;
    for (size_t i = 0; i < count; i++) {
        const json_t *node = json_array_get(nodes, self->report->is_one_node ? 0 : i);
        if (!self->report->is_one_node)
            add_end(self, phrase("%s", json_get_text(node, "host")), json_get_integer(node, "task"),
                    offer_of(self, i));
        else
            add_end(self, phrase("%s/%zu", json_get_text(node, "host"), i), (int64_t)(i % tasks),
                    json_array_size(self->request->nics)
                        ? offer_of(self, 0)
                        : json_pack("{sb}", chosen(self, "domain"), false));
    }
}

/* One that only some nodes lack is a finding; one that all lack is misspelt. */
static bool check_nics(const struct links_session *self, const char *provider, struct error *error)
{
    const json_t *nics = self->request->nics;
    json_t *profiles = job_inquire(self->job, INQUIRY_PROFILE, error);
    json_t *offered = json_object();
    bool ok = profiles != NULL;
    for (size_t i = 0; i < json_array_size(profiles); i++)
        json_object_update(
            offered,
            json_object_get(json_object_get(json_array_get(profiles, i), "domains"), provider));
    for (size_t i = 0; ok && i < json_array_size(nics); i++)
        ok = json_object_get(offered, json_item_text(nics, i)) ||
             error_set(error, "%s has no domain '%s' on any node; see 'fabdiag info'", provider,
                       json_item_text(nics, i));
    json_decref(offered);
    json_decref(profiles);
    return ok;
}

static bool check_nodes(const struct links_session *self, const json_t *nodes, struct error *error)
{
    const char *provider = chosen(self, "provider");
    if (nodes && json_array_size(nodes) > 1 && provider_traits(provider).node_local)
        return error_set(error, "%s cannot cross nodes; choose another provider with -p", provider);
    return nodes && (!json_array_size(self->request->nics) || check_nics(self, provider, error));
}

/* False if the run has been stopped. */
static bool measure_rail(struct links_session *self, struct rail *rail)
{
    const struct links_request *request = self->request;
    bool ok = rounds_run(self, rail);
    rail_find_outliers(rail, request->limits);
    /* Where nothing works there is nobody to tell apart, and each retest is a timeout. */
    int64_t retests =
        rail_has_good_pair(rail) ? params_integer(request->params, PARAM_LINKS_RETESTS) : 1;
    if (ok)
        rail_retest(rail, (struct tester){rounds_measure_alone, self, retests,
                                          request->limits.least_bytes_per_s > 0 ||
                                              request->limits.most_latency_us > 0});
    return run_drain(self->run);
}

static void measure_all(struct links_session *self, const json_t *nodes, struct error *error)
{
    list_ends(self, nodes);
    rails_match(&self->report->rails, self->report->hosts, self->offers, self->request->nics);
    run_emit(self->run, EVENT_LINKS, NO_CASE, json_pack("{sO}", "hosts", self->report->hosts));
    self->hardware = job_inquire(self->job, INQUIRY_NIC_ERRORS, error);
    bool ok = self->hardware != NULL;
    ARRAY_EACH(rail, self->report->rails.all)
        ok = ok && measure_rail(self, rail);
    json_t *nic_errors = ok ? job_inquire(self->job, INQUIRY_NIC_ERRORS, error) : NULL;
    links_report_finish(self, nic_errors, run_drain(self->run) ? NULL : error->text);
    json_decref(nic_errors);
}

enum run_end links_run(struct job *job, const struct links_request *request, struct event_sink sink,
                       struct links_report **report, struct error *error)
{
    struct links_session self = {job,
                                 request,
                                 sink,
                                 .start_ns = clock_now_ns(),
                                 pair_scenario_create(request->params),
                                 NEW(struct links_report),
                                 json_array(),
                                 json_array()};
    *self.report =
        (struct links_report){.hosts = json_array(), .sources = json_pack("[O]", self.offers)};
    struct run_request run = request->run;
    run.selection = &(struct selection){0};
    run.known = &(struct known_list){0};
    run.lists_all_groups = true;
    const json_t *nodes = job_nodes(job, error);
    if (check_nodes(&self, nodes, error))
        self.run = run_open(job, &run, (struct event_sink){rounds_consume, &self}, error);
    if (self.run) {
        measure_all(&self, nodes, error);
        *report = self.report;
        run_emit(self.run, EVENT_LINKS, NO_CASE, json_incref(self.report->json));
    } else {
        links_report_free(self.report);
    }
    enum run_end end = self.run ? run_close(self.run) : RUN_BROKEN;
    ARRAY_EACH(queued, self.cases) {
        scenario_case_clear(&(*queued)->selected.point);
        free(*queued);
    }
    free(self.cases.items);
    scenario_file_free(self.scenario);
    json_decref(self.tasks);
    json_decref(self.offers);
    json_decref(self.hardware);
    return end;
}
