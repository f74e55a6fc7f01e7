#include "audience.h"

#include "../gate.h"
#include "fabdiag/protocol/run_file.h"
#include "fabdiag/util/clock.h"
#include "fabdiag/util/list.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define PARTING_PATIENCE_NS (100 * MILLISECOND)

enum {
    MOST_QUEUED_BYTES = 64 * 1024,
    MAX_REQUEST_BYTES = 512,
};

struct viewer {
    struct list_link link;
    struct channel *channel;
    bool is_own;
    bool has_steered;
    size_t events_sent;
    uint64_t samples_seen;
    json_t *focus;
};

struct audience {
    const struct params *params;
    struct phrase token;
    struct gate *gate;
    char *run_file;
    struct list viewers;
    ARRAY(struct event) history; /* all but the samples */
    json_t *lean_data;           /* by verdict, what the events of forgotten cases share */
    char *sample;
    uint64_t sample_count;
    size_t events_before_sample;
    ARRAY(struct intervention) requests;
    size_t requests_taken;
};

static void seat(struct audience *audience, struct channel *channel, bool is_own)
{
    struct viewer *viewer = NEW(struct viewer);
    *viewer = (struct viewer){.channel = channel, .is_own = is_own};
    channel->largest_body = MAX_REQUEST_BYTES;
    list_append(&audience->viewers, &viewer->link);
}

static bool is_steered(const struct audience *audience)
{
    LIST_EACH(struct viewer, viewer, audience->viewers)
        if (viewer->has_steered || viewer->is_own)
            return true;
    return false;
}

static void unseat(struct audience *audience, struct viewer *viewer)
{
    list_remove(&audience->viewers, &viewer->link);
    channel_close(viewer->channel);
    json_decref(viewer->focus);
    /* One that only watches, as `top --batch` does, could never let the run go on. */
    if (viewer->has_steered && !is_steered(audience))
        ARRAY_PUSH(audience->requests, (struct intervention){.kind = INTERVENTION_UNDO_ALL});
    free(viewer);
    if (audience->viewers.first)
        return;
    /* It would be stale by the time that another comes. */
    free(audience->sample);
    audience->sample = NULL;
}

struct audience *audience_create(const struct job_options *options)
{
    struct audience *audience = NEW(struct audience);
    audience->params = options->params;
    audience->lean_data = json_object();
    if (options->has_own_viewer)
        seat(audience, channel_open(fcntl(options->viewer_socket, F_DUPFD_CLOEXEC, 0)), true);
    return audience;
}

bool audience_invite(struct audience *audience, bool across_nodes, const char *command,
                     pid_t process, struct error *error)
{
    const char *interface = params_text(audience->params, PARAM_CONTROL_INTERFACE);
    bool is_private = !across_nodes && !*interface;
    struct phrase address;
    if (!gate_make_token(&audience->token, error) ||
        !(audience->gate =
              gate_open(is_private ? "lo" : interface, audience->token.text, &address, error)))
        return false;
    json_t *description = json_pack("{sIsosi}", "started", (json_int_t)time(NULL), "command",
                                    json_text(command), "pid", (int)process);
    const char *job = getenv("SLURM_JOB_ID");
    json_set_text(description, "job", job ? job : "");
    json_set_text(description, "address", address.text);
    json_set_text(description, "token", audience->token.text);
    audience->run_file = run_file_publish(audience->params, description, error);
    json_decref(description);
    if (audience->run_file)
        return true;
    gate_close(audience->gate);
    audience->gate = NULL;
    return false;
}

void audience_tell(struct audience *audience, const struct event *event)
{
    if (event->kind != EVENT_SAMPLE) {
        json_incref(event->data);
        ARRAY_PUSH(audience->history, *event);
    } else if (audience->viewers.first) {
        free(audience->sample);
        audience->sample = event_encode(event);
        audience->sample_count++;
        audience->events_before_sample = audience->history.count;
    }
}

void audience_forget_case(struct audience *audience, int64_t case_number)
{
    for (size_t i = audience->history.count; i-- > 0;) {
        struct event *event = &audience->history.items[i];
        if (event->case_number != case_number)
            continue;
        const char *verdict = json_get_text(event->data, "verdict");
        json_t *lean = json_child_object(audience->lean_data, verdict);
        /* A case without a source would be shown with that of the one before. */
        json_set_text(lean, *verdict ? "verdict" : "source", verdict);
        json_decref(event->data);
        event->data = json_incref(lean);
        if (event->kind == EVENT_CASE_STARTED)
            return;
    }
}

static void send_text(struct viewer *viewer, const char *text)
{
    if (strlen(text) <= FRAME_MAX_BYTES)
        channel_send(viewer->channel,
                     &(struct frame){{.size = strlen(text), .type = FRAME_EVENT}, text});
}

static bool is_owed_sample(const struct audience *audience, const struct viewer *viewer)
{
    return audience->sample && viewer->samples_seen != audience->sample_count;
}

static bool is_owed_more(const struct audience *audience, const struct viewer *viewer)
{
    return viewer->events_sent < audience->history.count || is_owed_sample(audience, viewer);
}

static void feed(struct audience *audience, struct viewer *viewer)
{
    while (is_owed_more(audience, viewer) && !viewer->channel->broken &&
           frame_queue_size(&viewer->channel->output) < MOST_QUEUED_BYTES) {
        if (is_owed_sample(audience, viewer) &&
            viewer->events_sent >= audience->events_before_sample) {
            send_text(viewer, audience->sample);
            viewer->samples_seen = audience->sample_count;
        } else {
            char *text = event_encode(&audience->history.items[viewer->events_sent++]);
            send_text(viewer, text);
            free(text);
        }
    }
}

void audience_watch(struct audience *audience, struct poller *poller)
{
    gate_watch(audience->gate, poller);
    LIST_EACH(struct viewer, viewer, audience->viewers) {
        feed(audience, viewer);
        channel_watch(viewer->channel, poller);
        if (is_owed_more(audience, viewer) && !frame_queue_size(&viewer->channel->output))
            poller_wake_at(poller, 0);
    }
}

static void listen_to(struct audience *audience, struct viewer *viewer)
{
    struct intervention request;
    for (struct frame frame; channel_receive(viewer->channel, &frame);) {
        if (!intervention_from_json(frame_json(&frame, 0), &request))
            continue;
        if (request.kind == INTERVENTION_FOCUS) {
            json_decref(viewer->focus);
            viewer->focus = rank_key_to_json(request.target);
        }
        viewer->has_steered |= request.kind != INTERVENTION_FOCUS;
        ARRAY_PUSH(audience->requests, request);
    }
}

void audience_pump(struct audience *audience)
{
    for (struct arrival arrival; gate_admit(audience->gate, &arrival);)
        seat(audience, arrival.channel, false);
    LIST_EACH(struct viewer, viewer, audience->viewers) {
        listen_to(audience, viewer);
        if (viewer->channel->broken)
            unseat(audience, viewer);
    }
}

static bool has_unsent(const struct audience *audience)
{
    LIST_EACH(struct viewer, viewer, audience->viewers)
        if (is_owed_more(audience, viewer) || frame_queue_size(&viewer->channel->output))
            return true;
    return false;
}

static void send_the_rest(struct audience *audience)
{
    struct poller poller = {0};
    int64_t deadline = clock_now_ns() + PARTING_PATIENCE_NS;
    while (has_unsent(audience) && clock_now_ns() < deadline) {
        audience_watch(audience, &poller);
        poller_wake_at(&poller, has_unsent(audience) ? deadline : 0);
        poller_wait(&poller);
        audience_pump(audience);
    }
    poller_free(&poller);
}

void audience_free(struct audience *audience)
{
    if (!audience)
        return;
    if (audience->run_file)
        unlink(audience->run_file);
    send_the_rest(audience);
    gate_close(audience->gate);
    LIST_EACH(struct viewer, viewer, audience->viewers)
        unseat(audience, viewer);
    ARRAY_EACH(event, audience->history)
        json_decref(event->data);
    free(audience->history.items);
    json_decref(audience->lean_data);
    free(audience->requests.items);
    free(audience->run_file);
    free(audience);
}

bool audience_is_present(const struct audience *audience)
{
    return audience->viewers.first != NULL;
}

bool audience_has_own_viewer(const struct audience *audience)
{
    const struct viewer *first = (const struct viewer *)audience->viewers.first;
    return first && first->is_own;
}

json_t *audience_focus(const struct audience *audience)
{
    json_t *focus = json_array();
    LIST_EACH(struct viewer, viewer, audience->viewers)
        json_array_append(focus, viewer->focus);
    return focus;
}

bool audience_next_request(struct audience *audience, struct intervention *intervention)
{
    if (audience->requests_taken == audience->requests.count) {
        audience->requests_taken = audience->requests.count = 0;
        return false;
    }
    *intervention = audience->requests.items[audience->requests_taken++];
    return true;
}
