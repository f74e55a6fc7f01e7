#include "fabdiag/control/viewers.h"

#include "fabdiag/control/acceptor.h"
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

struct viewers {
    const struct params *params;
    struct phrase token;
    struct acceptor *acceptor;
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

static void add_viewer(struct viewers *viewers, struct channel *channel, bool is_own)
{
    struct viewer *viewer = NEW(struct viewer);
    *viewer = (struct viewer){.channel = channel, .is_own = is_own};
    channel->largest_body = MAX_REQUEST_BYTES;
    list_append(&viewers->viewers, &viewer->link);
}

static bool is_steered(const struct viewers *viewers)
{
    LIST_EACH(struct viewer, viewer, viewers->viewers)
        if (viewer->has_steered || viewer->is_own)
            return true;
    return false;
}

static void unseat(struct viewers *viewers, struct viewer *viewer)
{
    list_remove(&viewers->viewers, &viewer->link);
    channel_close(viewer->channel);
    json_decref(viewer->focus);
    /* One that only watches, as `top --batch` does, could never let the run go on. */
    if (viewer->has_steered && !is_steered(viewers))
        ARRAY_PUSH(viewers->requests, (struct intervention){.kind = INTERVENTION_UNDO_ALL});
    free(viewer);
    if (viewers->viewers.first)
        return;
    /* It would be stale by the time that another comes. */
    free(viewers->sample);
    viewers->sample = NULL;
}

struct viewers *viewers_create(const struct job_options *options)
{
    struct viewers *viewers = NEW(struct viewers);
    viewers->params = options->params;
    viewers->lean_data = json_object();
    if (options->has_own_viewer)
        add_viewer(viewers, channel_open(fcntl(options->viewer_socket, F_DUPFD_CLOEXEC, 0)), true);
    return viewers;
}

bool viewers_invite(struct viewers *viewers, bool across_nodes, const char *command, pid_t process,
                    struct error *error)
{
    const char *interface = params_text(viewers->params, PARAM_CONTROL_INTERFACE);
    bool is_private = !across_nodes && !*interface;
    struct phrase address;
    if (!acceptor_make_token(&viewers->token, error) ||
        !(viewers->acceptor =
              acceptor_open(is_private ? "lo" : interface, viewers->token.text, &address, error)))
        return false;
    json_t *description = json_pack("{sIsosi}", "started", (json_int_t)time(NULL), "command",
                                    json_text(command), "pid", (int)process);
    const char *job = getenv("SLURM_JOB_ID");
    json_set_text(description, "job", job ? job : "");
    json_set_text(description, "address", address.text);
    json_set_text(description, "token", viewers->token.text);
    viewers->run_file = run_file_publish(viewers->params, description, error);
    json_decref(description);
    if (viewers->run_file)
        return true;
    acceptor_close(viewers->acceptor);
    viewers->acceptor = NULL;
    return false;
}

void viewers_tell(struct viewers *viewers, const struct event *event)
{
    if (event->kind != EVENT_SAMPLE) {
        json_incref(event->data);
        ARRAY_PUSH(viewers->history, *event);
    } else if (viewers->viewers.first) {
        free(viewers->sample);
        viewers->sample = event_encode(event);
        viewers->sample_count++;
        viewers->events_before_sample = viewers->history.count;
    }
}

void viewers_forget_case(struct viewers *viewers, int64_t case_number)
{
    for (size_t i = viewers->history.count; i-- > 0;) {
        struct event *event = &viewers->history.items[i];
        if (event->case_number != case_number)
            continue;
        const char *verdict = json_get_text(event->data, "verdict");
        json_t *lean = json_child_object(viewers->lean_data, verdict);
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

static bool is_owed_sample(const struct viewers *viewers, const struct viewer *viewer)
{
    return viewers->sample && viewer->samples_seen != viewers->sample_count;
}

static bool is_owed_more(const struct viewers *viewers, const struct viewer *viewer)
{
    return viewer->events_sent < viewers->history.count || is_owed_sample(viewers, viewer);
}

static void feed(struct viewers *viewers, struct viewer *viewer)
{
    while (is_owed_more(viewers, viewer) && !viewer->channel->broken &&
           frame_queue_size(&viewer->channel->output) < MOST_QUEUED_BYTES) {
        if (is_owed_sample(viewers, viewer) &&
            viewer->events_sent >= viewers->events_before_sample) {
            send_text(viewer, viewers->sample);
            viewer->samples_seen = viewers->sample_count;
        } else {
            char *text = event_encode(&viewers->history.items[viewer->events_sent++]);
            send_text(viewer, text);
            free(text);
        }
    }
}

void viewers_watch(struct viewers *viewers, struct poller *poller)
{
    acceptor_watch(viewers->acceptor, poller);
    LIST_EACH(struct viewer, viewer, viewers->viewers) {
        feed(viewers, viewer);
        channel_watch(viewer->channel, poller);
        if (is_owed_more(viewers, viewer) && !frame_queue_size(&viewer->channel->output))
            poller_wake_at(poller, 0);
    }
}

static void listen_to(struct viewers *viewers, struct viewer *viewer)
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
        ARRAY_PUSH(viewers->requests, request);
    }
}

void viewers_pump(struct viewers *viewers)
{
    for (struct arrival arrival; acceptor_admit(viewers->acceptor, &arrival);)
        add_viewer(viewers, arrival.channel, false);
    LIST_EACH(struct viewer, viewer, viewers->viewers) {
        listen_to(viewers, viewer);
        if (viewer->channel->broken)
            unseat(viewers, viewer);
    }
}

static bool has_unsent(const struct viewers *viewers)
{
    LIST_EACH(struct viewer, viewer, viewers->viewers)
        if (is_owed_more(viewers, viewer) || frame_queue_size(&viewer->channel->output))
            return true;
    return false;
}

static void send_the_rest(struct viewers *viewers)
{
    struct poller poller = {0};
    int64_t deadline = clock_now_ns() + PARTING_PATIENCE_NS;
    while (has_unsent(viewers) && clock_now_ns() < deadline) {
        viewers_watch(viewers, &poller);
        poller_wake_at(&poller, has_unsent(viewers) ? deadline : 0);
        poller_wait(&poller);
        viewers_pump(viewers);
    }
    poller_free(&poller);
}

void viewers_free(struct viewers *viewers)
{
    if (!viewers)
        return;
    if (viewers->run_file)
        unlink(viewers->run_file);
    send_the_rest(viewers);
    acceptor_close(viewers->acceptor);
    LIST_EACH(struct viewer, viewer, viewers->viewers)
        unseat(viewers, viewer);
    ARRAY_EACH(event, viewers->history)
        json_decref(event->data);
    free(viewers->history.items);
    json_decref(viewers->lean_data);
    free(viewers->requests.items);
    free(viewers->run_file);
    free(viewers);
}

bool viewers_is_present(const struct viewers *viewers)
{
    return viewers->viewers.first != NULL;
}

bool viewers_has_own_viewer(const struct viewers *viewers)
{
    const struct viewer *first = (const struct viewer *)viewers->viewers.first;
    return first && first->is_own;
}

json_t *viewers_focus(const struct viewers *viewers)
{
    json_t *focus = json_array();
    LIST_EACH(struct viewer, viewer, viewers->viewers)
        json_array_append(focus, viewer->focus);
    return focus;
}

bool viewers_next_request(struct viewers *viewers, struct intervention *intervention)
{
    if (viewers->requests_taken == viewers->requests.count) {
        viewers->requests_taken = viewers->requests.count = 0;
        return false;
    }
    *intervention = viewers->requests.items[viewers->requests_taken++];
    return true;
}
