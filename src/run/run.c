/* The beginning and the end of a run. */
#include "coordinator.h"

#include "fabdiag/params/settings.h"
#include "fabdiag/util/clock.h"
#include "fabdiag/util/proc.h"
#include "fabdiag/util/secrets.h"

static json_t *describe_run(const struct coordinator *self)
{
    const struct job *job = self->job;
    struct results run = results_decode(NULL);
    run.hosts = json_array();
    run.providers = json_array();
    char started[32];
    struct tm now;
    strftime(started, sizeof started, "%FT%TZ", gmtime_r(&(time_t){time(NULL)}, &now));
    run.fabdiag = FABDIAG_VERSION;
    run.libfabric = json_get_text(self->preparer.inventory, "libfabric");
    run.library = json_get_text(self->preparer.inventory, "library");
    run.started = started;
    run.bootstrap = job->bootstrap.component->name;
    run.tasks = job->bootstrap.task_count;
    for (size_t i = 0; i < json_array_size(job->nodes); i++)
        json_array_append(run.hosts, json_object_get(json_array_get(job->nodes, i), "host"));
    run.differences = profiles_compare(self->profiles, job->nodes);
    for (size_t i = 0; i < json_array_size(self->request->providers); i++)
        json_add_text(run.providers,
                      json_get_text(json_array_get(self->request->providers, i), "provider"));
    run.parameters = params_to_json(job->options.params);
    run.libfabric_parameters = settings_in_effect(self->preparer.inventory);
    run.seed = params_integer(job->options.params, PARAM_RUN_SEED);
    run.command = self->shown.command_line;
    run.defines = json_incref(self->shown.defines);
    run.total = (int64_t)self->entries.count;
    json_t *json = results_encode(&run);
    json_t *owned[] = {
        run.hosts,  run.providers, run.differences, run.parameters, run.libfabric_parameters,
        run.defines};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        json_decref(owned[i]);
    return json;
}

static void queue_cases(struct coordinator *self, json_t *provider)
{
    const json_t *only = json_object_get(self->request->only, json_get_text(provider, "requested"));
    ARRAY_EACH(selected, self->request->selection->cases)
        if (!only || json_object_get(only, selected->point.id))
            coordinator_queue(self, selected, provider);
}

/* A command that was printed has only a placeholder for it. */
static bool check_link_command(const struct job *job, const struct selection *selection,
                               struct error *error)
{
    const char *command = params_text(job->options.params, PARAM_FAULT_LINK_COMMAND);
    ARRAY_EACH(selected, selection->cases)
        if (selected->cuts_links && text_equal(command, SECRET_PLACEHOLDER))
            return error_set(error,
                             "%s cuts a link; put the text of fault.link-command in place "
                             "of " SECRET_PLACEHOLDER,
                             selected->point.id);
    return true;
}

struct coordinator *run_open(struct job *job, const struct run_request *request,
                             struct event_sink sink, struct error *error)
{
    if (!check_link_command(job, request->selection, error))
        return NULL;
    const json_t *inventory = job_inventory(job, error);
    json_t *profiles =
        inventory && job_nodes(job, error) ? job_inquire(job, INQUIRY_PROFILE, error) : NULL;
    if (!profiles)
        return NULL;
    int64_t available = proc_available_memory_bytes();
    struct coordinator *self = NEW(struct coordinator);
    *self = (struct coordinator){
        .preparer = {job, request, inventory, probes_create(job)},
        .job = job,
        .request = request,
        .shown = shown_request_make(request),
        .profiles = profiles,
        .sink = sink,
        .start_ns = clock_now_ns(),
        .memory_bytes = available > 0 ? (double)available / 2 : 1,
        .defects = json_array(),
        .error = error,
    };
    for (size_t i = 0; i < json_array_size(request->providers); i++)
        queue_cases(self, json_array_get(request->providers, i));
    run_emit(self, EVENT_RUN_STARTED, NO_CASE, describe_run(self));
    coordinator_announce(self, 0);
    view_control_start(self);
    return self;
}

const json_t *run_profiles(const struct coordinator *self)
{
    return self->profiles;
}

int64_t run_add(struct coordinator *self, const struct selected_case *selected, json_t *groups)
{
    struct entry *entry =
        coordinator_queue(self, selected, json_array_get(self->request->providers, 0));
    entry->groups = groups;
    coordinator_announce(self, entry->number);
    return entry->number;
}

bool run_forget(struct coordinator *self, int64_t case_number)
{
    struct entry *entry = self->entries.items[case_number];
    if (entry->was_repeated)
        return false;
    if (self->last_source == entry->selected->point.scenario->file)
        self->last_source = NULL;
    entry->selected = NULL;
    viewers_forget_case(self->job->viewers, case_number);
    return true;
}

static void finish(struct coordinator *self)
{
    run_drain(self);
    view_control_sample_now(self);
    struct results ending = results_decode(NULL);
    ending.total = (int64_t)self->entries.count;
    ending.summary = self->summary;
    ending.seconds =
        (struct optional_real){true, (double)(clock_now_ns() - self->start_ns) / SECOND};
    ending.defects = json_deep_copy(self->defects);
    ending.stopped = self->end != RUN_FINISHED ? self->error->text : NULL;
    run_emit(self, EVENT_RUN_ENDED, NO_CASE, results_encode(&ending));
    json_decref(ending.defects);
}

/* While the run's own view stays open, a case may be asked for again. True if one is. */
static bool await_more(struct coordinator *self)
{
    int64_t since = clock_now_ns();
    size_t count = self->queue.count;
    if (self->end != RUN_FINISHED || self->reported < count)
        return false;
    while (self->queue.count == count && viewers_has_own_viewer(self->job->viewers) &&
           job_turn(self->job)) {
        self->start_ns += clock_now_ns() - since; /* this is no part of the run's time */
        since = clock_now_ns();
        view_control_obey(self);
    }
    self->is_over = self->queue.count == count;
    return !self->is_over;
}

enum run_end run_close(struct coordinator *self)
{
    do
        finish(self);
    while (await_more(self));
    enum run_end end = self->end;
    ARRAY_EACH(entry, self->entries) {
        preparation_clear(&(*entry)->preparation);
        dispatch_clear(&(*entry)->dispatch);
        json_decref((*entry)->groups);
        json_decref((*entry)->results);
        free(*entry);
    }
    probes_free(self->preparer.probes);
    shown_request_clear(&self->shown);
    json_decref(self->profiles);
    json_decref(self->defects);
    free(self->entries.items);
    free(self->queue.items);
    free(self);
    return end;
}
