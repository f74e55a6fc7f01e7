#include "hub.h"

#include "fabdiag/protocol/sample.h"
#include "fabdiag/util/clock.h"
#include "process_table.h"
#include "report.h"
#include "view_feed.h"

#include <sys/socket.h>

#define ANSWER_TIMEOUT_NS SECOND
#define LINGER_NS SECOND
/* A job that has been suspended as a whole has not stalled. */
#define LONGEST_STEP_NS SECOND
#define SAME_ALARM_NS (5 * SECOND)
#define REPLACEMENT_CHECK_NS (2 * SECOND)

struct connection {
    struct channel *channel;
    uint32_t task;
    bool has_answered;
    bool has_raised_alarm; /* so its state from that moment is kept */
    bool has_left;
    json_t *sample;
    json_t *wanted;
};

struct hub {
    const struct watch_request *request;
    struct discovery *discovery;
    struct view_feed *feed;
    ARRAY(struct connection) connections; /* the first is its own task */
    json_t *table;
    int64_t round;
    bool is_polling;
    bool is_full; /* this round */
    int64_t polled_ns;
    int64_t advanced_ns;
    int64_t checked_ns;
    int64_t left_ns;
    int64_t stalled_ns;
    int64_t next_analysis_ns; /* by stalled_ns */
    enum report_reason alarm; /* that is yet to be reported */
    int64_t alarmed_ns;       /* when the last was reported, or 0 */
    bool has_told_stall;      /* since the last progress */
    bool has_ended_job;
};

struct hub *hub_create(const struct watch_request *request, struct discovery *discovery,
                       const json_t *handover, struct channel **own)
{
    struct hub *hub = NEW(struct hub);
    int ends[2] = {-1, -1};
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
    *own = channel_open(ends[0]);
    *hub = (struct hub){request,
                        discovery,
                        view_feed_create(request, discovery),
                        .table = handover ? json_incref(json_object_get(handover, "processes"))
                                          : process_table_create(),
                        .advanced_ns = clock_now_ns(),
                        .stalled_ns = json_get_integer(handover, "stalled_ns"),
                        .has_told_stall = json_get_flag(handover, "told_stall"),
                        .alarmed_ns = json_get_flag(handover, "told_alarm") ? clock_now_ns() : 0,
                        .has_ended_job = json_get_flag(handover, "ended_job")};
    ARRAY_PUSH(hub->connections,
               (struct connection){channel_open(ends[1]), discovery->task, .has_answered = true});
    return hub;
}

static struct watch_report make_report(const struct hub *hub, enum report_reason reason)
{
    return watch_report_make(hub->table, hub->discovery->task_count,
                             (struct stall_terms){reason, hub->stalled_ns, hub->request->stall_ns});
}

static void publish(struct hub *hub, const json_t *document, bool prints)
{
    hub->request->report(hub->request->events.context, document, prints);
    view_feed_note(hub->feed, document);
}

static void report_stall(struct hub *hub)
{
    struct watch_report report = make_report(hub, REASON_STALL);
    hub->has_told_stall = report.has_findings;
    hub->next_analysis_ns = hub->stalled_ns + hub->request->stall_ns;
    /* Ranks that cannot be seen may be making progress. */
    hub->has_ended_job = report.has_findings && hub->request->exits_on_stall && report.is_complete;
    json_object_set_new(report.document, "ends_job", json_boolean(hub->has_ended_job));
    if (report.has_findings)
        publish(hub, report.document, true);
    json_decref(report.document);
    ARRAY_EACH(connection, hub->connections)
        if (hub->has_ended_job)
            channel_send(connection->channel, &(struct frame){{.type = FRAME_STOP}, ""});
}

static void report_alarm(struct hub *hub)
{
    struct watch_report report = make_report(hub, hub->alarm);
    if (json_object_size(process_table_states(hub->table)) || report.has_findings) {
        publish(hub, report.document, true);
        hub->alarmed_ns = clock_now_ns();
    }
    json_decref(report.document);
    hub->alarm = REASON_NONE;
}

static bool is_stall_due(const struct hub *hub)
{
    return !hub->has_told_stall && !hub->has_ended_job &&
           hub->stalled_ns >= LARGER(hub->request->stall_ns, hub->next_analysis_ns);
}

static void note_progress(struct hub *hub)
{
    if (hub->has_told_stall && !hub->has_ended_job && !hub->alarmed_ns)
        hub->request->warn(
            phrase("progress again, after %s", text_duration(hub->stalled_ns).text).text);
    hub->stalled_ns = hub->next_analysis_ns = 0;
    hub->has_told_stall = false;
}

static void take_answer(struct hub *hub, struct connection *connection, json_t *answer)
{
    int64_t alarm = json_get_integer(answer, "alarm");
    bool is_crash = alarm == REASON_CRASH;
    bool is_kept = hub->alarm && connection->has_raised_alarm && !is_crash;
    if (!is_kept &&
        process_table_update(hub->table, connection->task, hub->discovery->task_count,
                             json_object_get(answer, "states")) &&
        !hub->has_ended_job)
        note_progress(hub);
    json_object_set(process_table_unseen(hub->table), phrase("%u", connection->task).text,
                    json_object_get(answer, "unseen"));
    /* One death or signal brings on others, which are no news. */
    bool is_repeat =
        hub->has_ended_job || (hub->alarmed_ns && clock_now_ns() - hub->alarmed_ns < SAME_ALARM_NS);
    if (alarm && !is_repeat && !hub->alarm)
        hub->alarm = is_crash ? REASON_CRASH : REASON_SIGNAL;
    connection->has_raised_alarm |= hub->alarm && alarm;
    connection->has_left |= json_get_flag(answer, "leaving");
    connection->has_answered |=
        connection->has_left || json_get_integer(answer, "round") == hub->round;
    if (json_object_get(answer, "sample")) {
        json_decref(connection->sample);
        connection->sample = json_incref(json_object_get(answer, "sample"));
    }
    json_decref(connection->wanted);
    connection->wanted = json_incref(json_object_get(answer, "wanted"));
}

static void listen_to_connections(struct hub *hub)
{
    for (struct arrival arrival; acceptor_admit(hub->discovery->acceptor, &arrival);) {
        ARRAY_PUSH(hub->connections,
                   (struct connection){arrival.channel, arrival.task, .has_answered = true});
        if (hub->connections.count == hub->discovery->task_count)
            discovery_remove_file(hub->discovery);
    }
    ARRAY_EACH(connection, hub->connections) {
        for (struct frame frame; channel_receive(connection->channel, &frame);) {
            json_t *answer = frame_json(&frame, 0);
            take_answer(hub, connection, answer);
            json_decref(answer);
        }
        if (connection->has_left && connection != hub->connections.items)
            shutdown(connection->channel->descriptor, SHUT_RDWR);
    }
    if (hub->connections.items[0].has_left && !hub->left_ns)
        hub->left_ns = clock_now_ns();
}

static bool is_present(const struct connection *connection)
{
    return !connection->has_left && !connection->channel->broken;
}

static void start_round(struct hub *hub)
{
    hub->round++;
    hub->is_polling = true;
    hub->is_full = hub->alarm || is_stall_due(hub);
    hub->polled_ns = clock_now_ns();
    ARRAY_EACH(connection, hub->connections) {
        /* An agent that has not read its last poll gets no more. */
        if (is_present(connection) && frame_queue_size(&connection->channel->output) == 0)
            channel_send_json(connection->channel, FRAME_POLL,
                              json_pack("{sIsbsbso}", "round", (json_int_t)hub->round, "full",
                                        hub->is_full, "sample", view_feed_has_viewers(hub->feed),
                                        "ranks",
                                        process_table_look_up(hub->table, connection->wanted)));
        connection->has_answered = connection->has_left;
    }
}

static void end_round(struct hub *hub)
{
    json_t *sample = sample_create();
    hub->is_polling = false;
    ARRAY_EACH(connection, hub->connections) {
        if (!connection->has_answered && hub->is_full && !connection->has_raised_alarm)
            process_table_silence(hub->table, connection->task);
        if (!connection->has_answered)
            sample_silence(connection->sample);
        sample_merge(sample, connection->sample);
        connection->has_raised_alarm &= !hub->is_full;
    }
    view_feed_show(hub->feed, hub->table, sample);
    if (hub->is_full && hub->alarm)
        report_alarm(hub);
    else if (hub->is_full && is_stall_due(hub))
        report_stall(hub);
}

static bool is_round_over(const struct hub *hub)
{
    ARRAY_EACH(connection, hub->connections)
        if (is_present(connection) && !connection->has_answered)
            return clock_now_ns() - hub->polled_ns > ANSWER_TIMEOUT_NS;
    return true;
}

void hub_watch(struct hub *hub, struct poller *poller)
{
    acceptor_watch(hub->discovery->acceptor, poller);
    ARRAY_EACH(connection, hub->connections)
        channel_watch(connection->channel, poller);
    view_feed_watch(hub->feed, poller);
}

bool hub_advance(struct hub *hub)
{
    int64_t now = clock_now_ns();
    int64_t interval = SMALLER(params_integer(hub->request->params, PARAM_VIEW_INTERVAL),
                               hub->request->stall_ns / 4);
    hub->stalled_ns += SMALLER(now - hub->advanced_ns, LONGEST_STEP_NS);
    hub->advanced_ns = now;
    listen_to_connections(hub);
    view_feed_pump(hub->feed);
    if (hub->is_polling && is_round_over(hub))
        end_round(hub);
    if (!hub->is_polling && (hub->alarm || is_stall_due(hub) || now - hub->polled_ns >= interval))
        start_round(hub);
    if (now - hub->checked_ns < REPLACEMENT_CHECK_NS)
        return true;
    hub->checked_ns = now;
    return !discovery_is_replaced(hub->discovery);
}

static struct connection *find_successor(const struct hub *hub)
{
    struct connection *successor = NULL;
    ARRAY_EACH(connection, hub->connections)
        if (is_present(connection) && (!successor || connection->task < successor->task))
            successor = connection;
    return successor;
}

bool hub_may_leave(const struct hub *hub)
{
    bool awaits_others =
        find_successor(hub) || (hub->discovery->acceptor &&
                                process_table_task_count(hub->table) < hub->discovery->task_count);
    return hub->left_ns && !hub->alarm &&
           (!awaits_others || clock_now_ns() - hub->left_ns > LINGER_NS);
}

static void hand_over(const struct hub *hub, struct channel *successor)
{
    channel_send_json(successor, FRAME_ORDER,
                      json_pack("{sOsIsbsbsb}", "processes", hub->table, "stalled_ns",
                                (json_int_t)hub->stalled_ns, "told_stall", hub->has_told_stall,
                                "told_alarm", hub->alarmed_ns != 0, "ended_job",
                                hub->has_ended_job));
    /* It closes the connection once it has taken over. */
    struct poller poller = {0};
    for (int64_t deadline = clock_now_ns() + LINGER_NS;
         !successor->broken && clock_now_ns() < deadline;) {
        channel_watch(successor, &poller);
        poller_wake_at(&poller, deadline);
        poller_wait(&poller);
        for (struct frame unread; channel_receive(successor, &unread);)
            continue;
    }
    poller_free(&poller);
}

void hub_free(struct hub *hub, bool is_final)
{
    if (!hub)
        return;
    struct connection *successor = is_final ? find_successor(hub) : NULL;
    bool has_told = hub->has_told_stall || hub->alarmed_ns != 0 || hub->has_ended_job;
    if (is_final)
        end_round(hub);
    if (successor) {
        hand_over(hub, successor->channel);
    } else if (is_final && !has_told) {
        struct watch_report report = make_report(hub, REASON_END);
        publish(hub, report.document, !hub->request->has_failed_to_start);
        json_decref(report.document);
    }
    view_feed_free(hub->feed, hub->table, successor || !is_final, has_told);
    ARRAY_EACH(connection, hub->connections) {
        channel_close(connection->channel);
        json_decref(connection->sample);
        json_decref(connection->wanted);
    }
    json_decref(hub->table);
    free(hub->connections.items);
    free(hub);
}
