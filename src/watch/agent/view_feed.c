#include "view_feed.h"

#include "fabdiag/control/viewers.h"
#include "fabdiag/protocol/sample.h"
#include "fabdiag/util/clock.h"
#include "mpi_state.h"
#include "performance_state.h"
#include "process_table.h"

#include <unistd.h>

struct view_feed {
    const struct watch_request *request;
    const struct discovery *discovery;
    struct viewers *viewers;
    int64_t start_ns;
    bool records;
    json_t *plan; /* NULL until the run has started */
    char *explanation;
};

struct view_feed *view_feed_create(const struct watch_request *request,
                                   const struct discovery *discovery)
{
    struct view_feed *self = NEW(struct view_feed);
    *self = (struct view_feed){request, discovery,
                               viewers_create(&(struct job_options){.params = request->params}),
                               clock_now_ns(), .records = request->records && discovery->task == 0};
    return self;
}

/* Takes over the data. */
static void emit(struct view_feed *self, enum event_kind kind, int64_t case_number, json_t *data)
{
    struct event event = {kind, data, case_number,
                          (double)(clock_now_ns() - self->start_ns) / SECOND};
    if (self->records)
        self->request->events.consume(self->request->events.context, &event);
    viewers_tell(self->viewers, &event);
    json_decref(data);
}

static void invite(struct view_feed *self)
{
    /* The wrapper's process is the one that people know. */
    struct error error;
    if (params_integer(self->request->params, PARAM_VIEW_ATTACH) &&
        !viewers_invite(self->viewers, self->discovery->task_count != 1,
                        self->request->command_line, getppid(), &error))
        self->request->warn(phrase("top cannot attach: %.280s", error.text).text);
}

static void start(struct view_feed *self, const json_t *table, bool in_any_case)
{
    json_t *hosts = json_array();
    const json_t *opened = NULL;
    const char *key = NULL;
    json_t *state = NULL;
    json_object_foreach(process_table_states(table), key, state) {
        json_add_text(hosts, json_get_text(state, "host"));
        /* An MPI that has started without libfabric gives no provider. */
        bool has_started = !opened && mpi_state_read(state).returns > 0;
        opened = *json_get_text(state, "provider") || has_started ? state : opened;
    }
    const char *provider = json_get_text(opened, "provider");
    if (opened || in_any_case) {
        self->plan =
            json_pack("{soss}", "id", json_text(self->request->command[0]), "provider", provider);
        emit(self, EVENT_RUN_STARTED, NO_CASE,
             json_pack("{sssssOs[s]sososisb}", "fabdiag", FABDIAG_VERSION, "libfabric",
                       json_get_text(opened, "libfabric"), "hosts", hosts, "providers", provider,
                       "command", json_text(self->request->command_line), "parameters",
                       params_to_json(self->request->params), "total", 1, "watched", true));
        emit(self, EVENT_CASES_PLANNED, NO_CASE, json_pack("{s[O]}", "cases", self->plan));
        emit(self, EVENT_CASE_STARTED, 0, json_copy(self->plan));
    }
    if (opened && !in_any_case)
        invite(self);
    json_decref(hosts);
}

void view_feed_show(struct view_feed *self, const json_t *table, json_t *sample)
{
    const struct params *params = self->request->params;
    if (!self->plan)
        start(self, table, false);
    if (self->plan && view_feed_has_viewers(self) &&
        json_array_size(json_object_get(sample, "ranks"))) {
        json_t *focus = viewers_focus(self->viewers);
        performance_add_to_sample(sample);
        sample_reduce(sample,
                      (struct sample_limits){params_integer(params, PARAM_VIEW_RANKS),
                                             params_integer(params, PARAM_VIEW_DETAILS)},
                      focus);
        emit(self, EVENT_SAMPLE, NO_CASE, json_incref(sample));
        json_decref(focus);
    }
    json_decref(sample);
}

void view_feed_note(struct view_feed *self, const json_t *report)
{
    json_t *messages = json_array();
    const json_t *finding = NULL;
    for (size_t i = 0; (finding = json_array_get(json_object_get(report, "findings"), i)); i++)
        json_array_append(messages, json_object_get(finding, "message"));
    free(self->explanation);
    self->explanation = json_join(messages, "; ");
    json_decref(messages);
    if (self->plan && *self->explanation)
        emit(self, EVENT_NOTE, NO_CASE, json_pack("{ss}", "text", self->explanation));
}

static void end_case(struct view_feed *self, bool has_trouble, bool was_seen)
{
    json_t *result = json_copy(self->plan);
    json_set_text(result, "verdict", has_trouble ? "fail" : was_seen ? "pass" : "skip");
    json_set_text(result, "message",
                  (has_trouble || !was_seen) && self->explanation ? self->explanation : "");
    emit(self, EVENT_CASE_ENDED, 0, result);
}

void view_feed_free(struct view_feed *self, const json_t *table, bool goes_on, bool has_trouble)
{
    if (!self->plan)
        start(self, table, true);
    if (!goes_on)
        end_case(self, has_trouble, json_object_size(process_table_states(table)) > 0);
    emit(self, EVENT_RUN_ENDED, NO_CASE,
         json_pack(
             "{sfss*}", "seconds", (double)(clock_now_ns() - self->start_ns) / SECOND, "stopped",
             goes_on ? "this task has ended before the job; top can attach to another" : NULL));
    viewers_free(self->viewers);
    json_decref(self->plan);
    free(self->explanation);
    free(self);
}

void view_feed_watch(struct view_feed *self, struct poller *poller)
{
    viewers_watch(self->viewers, poller);
}

void view_feed_pump(struct view_feed *self)
{
    viewers_pump(self->viewers);
    for (struct intervention request; viewers_next_request(self->viewers, &request);)
        if (request.kind != INTERVENTION_FOCUS && request.kind != INTERVENTION_UNDO_ALL)
            emit(self, EVENT_NOTE, NO_CASE,
                 json_pack("{ss}", "text", "a watched program cannot be steered"));
}

bool view_feed_has_viewers(const struct view_feed *self)
{
    return self->records || viewers_is_present(self->viewers);
}

json_t *view_feed_focus(const struct view_feed *self)
{
    return viewers_focus(self->viewers);
}
