#include "decisions.h"

#include "fabdiag/protocol/watch_page.h"
#include "process_table.h"
#include "returned_calls.h"

#define SAME_ALARM_NS (5 * SECOND)

static size_t count_lost_tasks(const struct hub *hub)
{
    size_t count = 0;
    ARRAY_EACH(connection, hub->connections)
        count += connection_is_lost(connection);
    return count;
}

/* A connection that has been closed shows that the network works. */
static bool hears_other_node(const struct hub *hub)
{
    ARRAY_EACH(connection, hub->connections)
        if (connection->is_on_other_node && !connection->has_left &&
            (connection->channel->broken || !connection_is_lost(connection)))
            return true;
    return false;
}

static struct watch_report make_report(const struct hub *hub, enum report_reason reason)
{
    return watch_report_make(hub->table, hub->discovery->task_count,
                             (struct stall_terms){reason, hub->stalled_ns, hub->request->stall_ns,
                                                  hears_other_node(hub) ? NULL : hub->host.text});
}

static void publish(struct hub *hub, const json_t *document, bool prints)
{
    hub->request->report(hub->request->events.context, document, prints);
    view_feed_note(hub->feed, document);
}

static void run_site_command(struct hub *hub, const json_t *document)
{
    const json_t *summary = json_object_get(document, "summary");
    const json_t *hosts = json_object_get(summary, "hosts");
    if (!*params_text(hub->request->params, PARAM_WATCH_STALL_COMMAND) || hub->command.process)
        return;
    const char **arguments = allocate(json_array_size(hosts) + 1, sizeof *arguments);
    for (size_t i = 0; i < json_array_size(hosts); i++)
        arguments[i] = json_item_text(hosts, i);
    unsetenv(WATCH_SOCKET_VARIABLE); /* it is no part of the job */
    setenv("FABDIAG_STALL_KIND", json_get_text(summary, "kind"), true);
    site_command_start(&hub->command, hub->request->params, PARAM_WATCH_STALL_COMMAND, arguments);
    free(arguments);
}

/* Ranks that cannot be seen may be making progress, unless their whole node is gone. */
static bool ends_job(const struct watch_request *request, const struct watch_report *report)
{
    return !report->may_be_progressing &&
           (report->is_complete ? request->exits_on_stall
                                : request->exits_on_lost_node && report->has_lost_node);
}

static void report_stall(struct hub *hub, const struct watch_report *report)
{
    hub->has_told_stall = true;
    hub->is_stall_certain = !report->may_be_progressing;
    hub->lost_tasks_told = count_lost_tasks(hub);
    hub->has_ended_job = ends_job(hub->request, report);
    json_object_set_new(report->document, "ends_job", json_boolean(hub->has_ended_job));
    publish(hub, report->document, true);
    /* The rest of the job has another hub, which runs the command for a node that is cut off. */
    if (hub->is_stall_certain && (report->is_complete || report->has_lost_node) &&
        !report->is_cut_off)
        run_site_command(hub, report->document);
}

static json_t *suspects_in(const struct watch_report *report)
{
    return json_object_get(json_object_get(report->document, "summary"), "subjects");
}

static void report_partial_stall(struct hub *hub, const struct watch_report *report)
{
    json_decref(hub->told_suspects);
    hub->told_suspects = json_incref(suspects_in(report));
    json_object_set_new(report->document, "ends_job", json_false());
    publish(hub, report->document, true);
}

/* The stacks are fetched only once it is known that there is something to report. */
static void examine(struct hub *hub, bool is_partial)
{
    if (hub->round_kind == ROUND_STACKS)
        returned_calls_name(process_table_states(hub->table));
    struct watch_report report = make_report(hub, is_partial ? REASON_PARTIAL_STALL : REASON_STALL);
    bool is_news = report.has_findings &&
                   !(is_partial && json_equal(hub->told_suspects, suspects_in(&report)));
    hub->wants_stacks = is_news && hub->round_kind != ROUND_STACKS;
    if (is_news && !hub->wants_stacks)
        (is_partial ? report_partial_stall : report_stall)(hub, &report);
    if (!hub->wants_stacks && is_partial) {
        hub->examined_digest = hub->idle_digest;
        hub->examined_ns = clock_now_ns();
    } else if (!hub->wants_stacks) {
        hub->next_analysis_ns = hub->stalled_ns + hub->request->stall_ns / 4;
    }
    json_decref(report.document);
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

/* A node that is lost during a stall is news. */
static bool is_stall_due(const struct hub *hub)
{
    return (!hub->has_told_stall || count_lost_tasks(hub) > hub->lost_tasks_told) &&
           hub->stalled_ns >= LARGER(hub->request->stall_ns, hub->next_analysis_ns);
}

/* A deadlock can arise only when another rank stops making progress. */
static bool is_partial_stall_due(const struct hub *hub)
{
    return hub->idle_digest && hub->idle_digest != hub->examined_digest &&
           hub->stalled_ns < hub->request->stall_ns / 2 && !hub->alarmed_ns &&
           clock_now_ns() - hub->examined_ns >= hub->request->stall_ns;
}

static bool may_examine(const struct hub *hub)
{
    return !hub->has_ended_job && clock_now_ns() >= hub->settled_ns;
}

enum round_kind decide_next_round(const struct hub *hub)
{
    if (hub->alarm)
        return ROUND_FULL;
    if (!may_examine(hub) || (!is_stall_due(hub) && !is_partial_stall_due(hub)))
        return ROUND_BRIEF;
    return hub->wants_stacks ? ROUND_STACKS : ROUND_FULL;
}

void decide_after_round(struct hub *hub)
{
    bool is_full = hub->round_kind != ROUND_BRIEF;
    hub->wants_stacks = false;
    hub->idle_digest = process_table_idle_digest(hub->table, hub->request->stall_ns);
    if (is_full && hub->alarm)
        report_alarm(hub);
    else if (is_full && may_examine(hub) && (is_stall_due(hub) || is_partial_stall_due(hub)))
        examine(hub, !is_stall_due(hub));
}

void decide_on_progress(struct hub *hub)
{
    if (hub->has_ended_job)
        return;
    if (hub->has_told_stall && !hub->alarmed_ns)
        hub->request->warn(
            phrase("progress again, after %s", text_duration(hub->stalled_ns).text).text);
    hub->stalled_ns = hub->next_analysis_ns = 0;
    hub->has_told_stall = false;
}

/* One death or signal brings on others, which are no news. */
void decide_on_alarm(struct hub *hub, enum report_reason alarm)
{
    bool is_repeat =
        hub->has_ended_job || (hub->alarmed_ns && clock_now_ns() - hub->alarmed_ns < SAME_ALARM_NS);
    if (alarm == REASON_SIGNAL)
        process_table_note_signal(hub->table);
    if (!is_repeat && !hub->alarm)
        hub->alarm = alarm;
}

void decide_to_stop(struct hub *hub)
{
    if (site_command_is_running(&hub->command))
        return;
    if (hub->command.has_failed)
        hub->request->warn(hub->command.failure.text);
    hub->command.has_failed = false;
    ARRAY_EACH(connection, hub->connections)
        if (hub->has_ended_job && !hub->has_sent_stop)
            channel_send(connection->channel, &(struct frame){{.type = FRAME_STOP}, ""});
    hub->has_sent_stop = hub->has_ended_job;
}

bool hub_has_told_trouble(const struct hub *hub)
{
    return (hub->has_told_stall && hub->is_stall_certain) || hub->alarmed_ns || hub->has_ended_job;
}

void decide_at_end(struct hub *hub)
{
    if (hub_has_told_trouble(hub))
        return;
    struct watch_report report = make_report(hub, REASON_END);
    publish(hub, report.document, !hub->request->has_failed_to_start);
    json_decref(report.document);
}
