#include "hub.h"

#include "decisions.h"
#include "fabdiag/protocol/sample.h"
#include "fabdiag/util/sockets.h"
#include "groups.h"
#include "process_table.h"

#include <sys/socket.h>

#define ANSWER_TIMEOUT_NS SECOND
#define LINGER_NS SECOND
#define JOINING_NS (3 * SECOND)
#define REPLACEMENT_CHECK_NS (2 * SECOND)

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
                        .host = host_name(),
                        .advanced_ns = clock_now_ns(),
                        .stalled_ns = json_get_integer(handover, "stalled_ns"),
                        .has_told_stall = json_get_flag(handover, "told_stall"),
                        .is_stall_certain = json_get_flag(handover, "certain"),
                        .settled_ns =
                            json_get_flag(handover, "lost") ? clock_now_ns() + JOINING_NS : 0,
                        .alarmed_ns = json_get_flag(handover, "told_alarm") ? clock_now_ns() : 0,
                        .has_ended_job = json_get_flag(handover, "ended_job"),
                        .has_sent_stop = json_get_flag(handover, "sent_stop")};
    ARRAY_PUSH(hub->connections,
               (struct connection){channel_open(ends[1]), discovery->task, .has_answered = true});
    return hub;
}

static void take_answer(struct hub *hub, struct connection *connection, json_t *answer)
{
    int64_t alarm = json_get_integer(answer, "alarm");
    bool is_crash = alarm == REASON_CRASH;
    bool is_kept = hub->alarm && connection->has_raised_alarm && !is_crash;
    if (!is_kept && process_table_update(hub->table, connection->task, hub->discovery->task_count,
                                         json_object_get(answer, "states")))
        decide_on_progress(hub);
    json_object_set(process_table_unseen(hub->table), phrase("%u", connection->task).text,
                    json_object_get(answer, "unseen"));
    groups_note_answer(hub->table, connection->task, answer);
    if (alarm)
        decide_on_alarm(hub, is_crash ? REASON_CRASH : REASON_SIGNAL);
    connection->silent_ns = 0;
    connection->is_on_other_node = !text_equal(json_get_text(answer, "host"), hub->host.text);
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
        /* Once that task has ended, the launcher may kill the job, and the report with it. */
        if (connection->has_left && connection != hub->connections.items && !hub->alarm)
            shutdown(connection->channel->descriptor, SHUT_RDWR);
    }
    if (hub->connections.items[0].has_left && !hub->left_ns)
        hub->left_ns = clock_now_ns();
}

/* The first task on another node that has answered. */
static void choose_deputy(struct hub *hub)
{
    if (hub->deputy && connection_is_present(&hub->connections.items[hub->deputy]))
        return;
    hub->deputy = hub->deputy_knows = 0;
    ARRAY_EACH(connection, hub->connections)
        if (!hub->deputy && connection->is_on_other_node && connection_is_present(connection))
            hub->deputy = connection - hub->connections.items;
}

static void send_poll(struct hub *hub, const struct connection *connection)
{
    bool is_deputy = hub->deputy && connection == &hub->connections.items[hub->deputy];
    json_t *poll = json_pack(
        "{sIsbsbsbso}", "round", (json_int_t)hub->round, "full", hub->round_kind != ROUND_BRIEF,
        "stacks", hub->round_kind == ROUND_STACKS, "sample", view_feed_has_viewers(hub->feed),
        "ranks", process_table_look_up(hub->table, connection->wanted));
    json_object_set_new(poll, "focus", view_feed_focus(hub->feed));
    if (is_deputy && hub->deputy_knows != process_table_size(hub->table)) {
        hub->deputy_knows = process_table_size(hub->table);
        json_object_set(poll, "processes", hub->table);
    }
    channel_send_json(connection->channel, FRAME_POLL, poll);
}

static void start_round(struct hub *hub, enum round_kind kind)
{
    hub->round++;
    hub->is_polling = true;
    hub->round_kind = kind;
    hub->polled_ns = clock_now_ns();
    choose_deputy(hub);
    ARRAY_EACH(connection, hub->connections) {
        /* An agent that has not read its last poll gets no more. */
        if (connection_is_present(connection) &&
            frame_queue_size(&connection->channel->output) == 0)
            send_poll(hub, connection);
        connection->has_answered = connection->has_left;
    }
}

static void end_round(struct hub *hub)
{
    bool is_full = hub->round_kind != ROUND_BRIEF;
    json_t *sample = sample_create();
    hub->is_polling = false;
    ARRAY_EACH(connection, hub->connections) {
        if (!connection->has_answered && is_full && !connection->has_raised_alarm)
            process_table_silence(hub->table, connection->task);
        if (!connection->has_answered)
            sample_silence(connection->sample);
        sample_merge(sample, connection->sample);
        connection->has_raised_alarm &= !is_full;
    }
    view_feed_show(hub->feed, hub->table, sample);
    decide_after_round(hub);
}

/* The report of a stall waits until a silent agent counts as lost. That of an alarm cannot. */
static bool is_round_over(const struct hub *hub)
{
    bool is_patient = hub->round_kind != ROUND_BRIEF && !hub->alarm;
    ARRAY_EACH(connection, hub->connections)
        if (connection_is_present(connection) && !connection->has_answered &&
            (is_patient ? !connection_is_lost(connection)
                        : clock_now_ns() - hub->polled_ns <= ANSWER_TIMEOUT_NS))
            return false;
    return true;
}

static void advance_clocks(struct hub *hub, int64_t now)
{
    int64_t step = SMALLER(now - hub->advanced_ns, LONGEST_STEP_NS);
    hub->advanced_ns = now;
    hub->stalled_ns += step;
    process_table_advance_clock(hub->table, step);
    ARRAY_EACH(connection, hub->connections)
        connection->silent_ns += connection->has_answered ? 0 : step;
}

void hub_note_resumption(struct hub *hub)
{
    hub->advanced_ns = clock_now_ns();
    hub->settled_ns = hub->advanced_ns + hub->request->stall_ns;
    ARRAY_EACH(connection, hub->connections)
        connection->silent_ns = 0;
}

/* A deputy that is cut off takes this hub for lost, and puts its own file in place. */
static bool keeps_its_place(struct hub *hub)
{
    struct error none;
    if (!discovery_is_replaced(hub->discovery))
        return true;
    ARRAY_EACH(connection, hub->connections) {
        if (connection->is_on_other_node && connection_is_present(connection) &&
            !connection_is_lost(connection)) {
            discovery_close(hub->discovery);
            discovery_announce(hub->discovery, true, &none);
            return true;
        }
    }
    return false;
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
    advance_clocks(hub, now);
    listen_to_connections(hub);
    view_feed_pump(hub->feed);
    if (hub->is_polling && is_round_over(hub))
        end_round(hub);
    decide_to_stop(hub);
    enum round_kind next = decide_next_round(hub);
    if (!hub->is_polling && (next != ROUND_BRIEF || now - hub->polled_ns >= interval))
        start_round(hub, next);
    if (now - hub->checked_ns < REPLACEMENT_CHECK_NS)
        return true;
    hub->checked_ns = now;
    return keeps_its_place(hub);
}

static struct connection *find_successor(const struct hub *hub)
{
    struct connection *successor = NULL;
    ARRAY_EACH(connection, hub->connections)
        if (connection_is_present(connection) && (!successor || connection->task < successor->task))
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
                      json_pack("{sOsIsbsbsbsbsb}", "processes", hub->table, "stalled_ns",
                                (json_int_t)hub->stalled_ns, "told_stall", hub->has_told_stall,
                                "certain", hub->is_stall_certain, "told_alarm",
                                hub->alarmed_ns != 0, "ended_job", hub->has_ended_job, "sent_stop",
                                hub->has_sent_stop));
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
    if (!hub->alarm)
        hub->round_kind = ROUND_BRIEF;
    if (is_final)
        end_round(hub);
    if (successor)
        hand_over(hub, successor->channel);
    else if (is_final)
        decide_at_end(hub);
    view_feed_free(hub->feed, hub->table, successor || !is_final, hub_has_told_trouble(hub));
    ARRAY_EACH(connection, hub->connections) {
        channel_close(connection->channel);
        json_decref(connection->sample);
        json_decref(connection->wanted);
    }
    json_decref(hub->table);
    json_decref(hub->told_suspects);
    free(hub->connections.items);
    free(hub);
}
