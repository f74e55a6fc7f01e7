#include "hub.h"

#include "fabdiag/protocol/sample.h"
#include "fabdiag/util/clock.h"
#include "fabdiag/watch/agent/roster.h"
#include "fabdiag/watch/analysis/inquest.h"
#include "theatre.h"

#include <sys/socket.h>

#define ANSWER_PATIENCE_NS SECOND
#define LINGER_NS SECOND
/* A job that has been suspended as a whole has not stalled. */
#define LONGEST_STEP_NS SECOND
#define ECHO_NS (5 * SECOND)
#define USURPER_CHECK_NS (2 * SECOND)

struct member {
    struct channel *channel;
    uint32_t task;
    bool has_answered;
    bool has_spoken_up; /* so its state is that of the moment of the alarm, and is kept */
    bool has_left;
    json_t *sample;
    json_t *wanted;
};

struct hub {
    const struct watch_request *request;
    struct meeting *meeting;
    struct theatre *theatre;
    ARRAY(struct member) members; /* the first is its own task */
    json_t *roster;
    int64_t round;
    bool is_polling;
    bool is_full; /* this round */
    int64_t polled_ns;
    int64_t advanced_ns;
    int64_t checked_ns;
    int64_t left_ns;
    int64_t stalled_ns;
    int64_t next_inquest_ns; /* by stalled_ns */
    const char *alarm;       /* that is yet to be reported, or NULL */
    int64_t alarmed_ns;      /* when the last was reported, or 0 */
    bool has_told_stall;     /* since the last progress */
    bool has_ended_job;
};

struct hub *hub_create(const struct watch_request *request, struct meeting *meeting,
                       const json_t *inheritance, struct channel **own)
{
    struct hub *hub = NEW(struct hub);
    int ends[2] = {-1, -1};
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
    *own = channel_open(ends[0]);
    *hub = (struct hub){request,
                        meeting,
                        theatre_create(request, meeting),
                        .roster = inheritance ? json_incref(json_object_get(inheritance, "roster"))
                                              : roster_create(),
                        .advanced_ns = clock_now_ns(),
                        .stalled_ns = json_get_integer(inheritance, "stalled_ns"),
                        .has_told_stall = json_get_flag(inheritance, "told_stall"),
                        .alarmed_ns = json_get_flag(inheritance, "told_alarm") ? clock_now_ns() : 0,
                        .has_ended_job = json_get_flag(inheritance, "ended_job")};
    ARRAY_PUSH(hub->members,
               (struct member){channel_open(ends[1]), meeting->task, .has_answered = true});
    return hub;
}

static json_t *hold_inquest(const struct hub *hub, const char *reason)
{
    return inquest_hold(hub->roster,
                        (struct inquest_terms){reason, hub->stalled_ns, hub->request->stall_ns,
                                               hub->meeting->task_count});
}

static void tell(struct hub *hub, json_t *report)
{
    hub->request->report(hub->request->events.context, report);
    theatre_note(hub->theatre, report);
}

static void report_stall(struct hub *hub)
{
    json_t *report = hold_inquest(hub, "stall");
    hub->has_told_stall = json_array_size(json_object_get(report, "findings")) > 0;
    hub->next_inquest_ns = hub->stalled_ns + hub->request->stall_ns;
    /* Ranks that cannot be seen may be making progress. */
    hub->has_ended_job =
        hub->has_told_stall && hub->request->exits_on_stall && json_get_flag(report, "complete");
    json_object_set_new(report, "ends_job", json_boolean(hub->has_ended_job));
    if (hub->has_told_stall)
        tell(hub, report);
    json_decref(report);
    ARRAY_EACH(member, hub->members)
        if (hub->has_ended_job)
            channel_send(member->channel, &(struct frame){{.type = FRAME_STOP}, ""});
}

static void report_alarm(struct hub *hub)
{
    json_t *report = hold_inquest(hub, hub->alarm);
    if (json_object_size(roster_states(hub->roster)) ||
        json_array_size(json_object_get(report, "findings"))) {
        tell(hub, report);
        hub->alarmed_ns = clock_now_ns();
    }
    json_decref(report);
    hub->alarm = NULL;
}

static bool is_stall_due(const struct hub *hub)
{
    return !hub->has_told_stall && !hub->has_ended_job &&
           hub->stalled_ns >= LARGER(hub->request->stall_ns, hub->next_inquest_ns);
}

static void note_progress(struct hub *hub)
{
    if (hub->has_told_stall && !hub->has_ended_job && !hub->alarmed_ns)
        hub->request->warn(
            phrase("progress again, after %s", text_duration(hub->stalled_ns).text).text);
    hub->stalled_ns = hub->next_inquest_ns = 0;
    hub->has_told_stall = false;
}

static void take_answer(struct hub *hub, struct member *member, json_t *answer)
{
    const char *alarm = json_get_text(answer, "alarm");
    bool is_crash = text_equal(alarm, "crash");
    bool is_kept = hub->alarm && member->has_spoken_up && !is_crash;
    if (!is_kept &&
        roster_update(hub->roster, member->task, hub->meeting->task_count,
                      json_object_get(answer, "states")) &&
        !hub->has_ended_job)
        note_progress(hub);
    json_object_set(roster_unseen(hub->roster), phrase("%u", member->task).text,
                    json_object_get(answer, "unseen"));
    /* One death or signal brings on others, which are no news. */
    bool is_echo =
        hub->has_ended_job || (hub->alarmed_ns && clock_now_ns() - hub->alarmed_ns < ECHO_NS);
    if (*alarm && !is_echo && !hub->alarm)
        hub->alarm = is_crash ? "crash" : "signal";
    member->has_spoken_up |= hub->alarm && *alarm;
    member->has_left |= json_get_flag(answer, "leaving");
    member->has_answered |= member->has_left || json_get_integer(answer, "round") == hub->round;
    if (json_object_get(answer, "sample")) {
        json_decref(member->sample);
        member->sample = json_incref(json_object_get(answer, "sample"));
    }
    json_decref(member->wanted);
    member->wanted = json_incref(json_object_get(answer, "wanted"));
}

static void listen_to_members(struct hub *hub)
{
    for (struct arrival arrival; gate_admit(hub->meeting->gate, &arrival);) {
        ARRAY_PUSH(hub->members,
                   (struct member){arrival.channel, arrival.task, .has_answered = true});
        if (hub->members.count == hub->meeting->task_count)
            meeting_withdraw_notice(hub->meeting);
    }
    ARRAY_EACH(member, hub->members) {
        for (struct frame frame; channel_receive(member->channel, &frame);) {
            json_t *answer = frame_json(&frame, 0);
            take_answer(hub, member, answer);
            json_decref(answer);
        }
        if (member->has_left && member != hub->members.items)
            shutdown(member->channel->descriptor, SHUT_RDWR);
    }
    if (hub->members.items[0].has_left && !hub->left_ns)
        hub->left_ns = clock_now_ns();
}

static bool is_present(const struct member *member)
{
    return !member->has_left && !member->channel->broken;
}

static void start_round(struct hub *hub)
{
    hub->round++;
    hub->is_polling = true;
    hub->is_full = hub->alarm || is_stall_due(hub);
    hub->polled_ns = clock_now_ns();
    ARRAY_EACH(member, hub->members) {
        /* One that is behind gets no more to read. */
        if (is_present(member) && frame_queue_size(&member->channel->output) == 0)
            channel_send_json(member->channel, FRAME_POLL,
                              json_pack("{sIsbsbso}", "round", (json_int_t)hub->round, "full",
                                        hub->is_full, "sample", theatre_has_viewers(hub->theatre),
                                        "ranks", roster_look_up(hub->roster, member->wanted)));
        member->has_answered = member->has_left;
    }
}

static void end_round(struct hub *hub)
{
    json_t *sample = sample_create();
    hub->is_polling = false;
    ARRAY_EACH(member, hub->members) {
        if (!member->has_answered && hub->is_full && !member->has_spoken_up)
            roster_silence(hub->roster, member->task);
        if (!member->has_answered)
            sample_silence(member->sample);
        sample_merge(sample, member->sample);
        member->has_spoken_up &= !hub->is_full;
    }
    theatre_show(hub->theatre, hub->roster, sample);
    if (hub->is_full && hub->alarm)
        report_alarm(hub);
    else if (hub->is_full && is_stall_due(hub))
        report_stall(hub);
}

static bool is_round_over(const struct hub *hub)
{
    ARRAY_EACH(member, hub->members)
        if (is_present(member) && !member->has_answered)
            return clock_now_ns() - hub->polled_ns > ANSWER_PATIENCE_NS;
    return true;
}

void hub_watch(struct hub *hub, struct poller *poller)
{
    gate_watch(hub->meeting->gate, poller);
    ARRAY_EACH(member, hub->members)
        channel_watch(member->channel, poller);
    theatre_watch(hub->theatre, poller);
}

bool hub_advance(struct hub *hub)
{
    int64_t now = clock_now_ns();
    int64_t interval = SMALLER(params_integer(hub->request->params, PARAM_VIEW_INTERVAL),
                               hub->request->stall_ns / 4);
    hub->stalled_ns += SMALLER(now - hub->advanced_ns, LONGEST_STEP_NS);
    hub->advanced_ns = now;
    listen_to_members(hub);
    theatre_pump(hub->theatre);
    if (hub->is_polling && is_round_over(hub))
        end_round(hub);
    if (!hub->is_polling && (hub->alarm || is_stall_due(hub) || now - hub->polled_ns >= interval))
        start_round(hub);
    if (now - hub->checked_ns < USURPER_CHECK_NS)
        return true;
    hub->checked_ns = now;
    return !meeting_is_usurped(hub->meeting);
}

static struct member *find_heir(const struct hub *hub)
{
    struct member *heir = NULL;
    ARRAY_EACH(member, hub->members)
        if (is_present(member) && (!heir || member->task < heir->task))
            heir = member;
    return heir;
}

bool hub_may_leave(const struct hub *hub)
{
    bool awaits_others = find_heir(hub) || (hub->meeting->gate && roster_task_count(hub->roster) <
                                                                      hub->meeting->task_count);
    return hub->left_ns && !hub->alarm &&
           (!awaits_others || clock_now_ns() - hub->left_ns > LINGER_NS);
}

static void bequeath(const struct hub *hub, struct channel *heir)
{
    channel_send_json(heir, FRAME_ORDER,
                      json_pack("{sOsIsbsbsb}", "roster", hub->roster, "stalled_ns",
                                (json_int_t)hub->stalled_ns, "told_stall", hub->has_told_stall,
                                "told_alarm", hub->alarmed_ns != 0, "ended_job",
                                hub->has_ended_job));
    /* It closes the connection once it has taken over. */
    struct poller poller = {0};
    for (int64_t deadline = clock_now_ns() + LINGER_NS;
         !heir->broken && clock_now_ns() < deadline;) {
        channel_watch(heir, &poller);
        poller_wake_at(&poller, deadline);
        poller_wait(&poller);
        for (struct frame unread; channel_receive(heir, &unread);)
            continue;
    }
    poller_free(&poller);
}

void hub_free(struct hub *hub, bool is_final)
{
    if (!hub)
        return;
    struct member *heir = is_final ? find_heir(hub) : NULL;
    bool has_told = hub->has_told_stall || hub->alarmed_ns != 0 || hub->has_ended_job;
    if (is_final)
        end_round(hub);
    if (heir) {
        bequeath(hub, heir->channel);
    } else if (is_final && !has_told) {
        json_t *report = hold_inquest(hub, "end");
        tell(hub, report);
        json_decref(report);
    }
    theatre_free(hub->theatre, hub->roster, heir || !is_final, has_told);
    ARRAY_EACH(member, hub->members) {
        channel_close(member->channel);
        json_decref(member->sample);
        json_decref(member->wanted);
    }
    json_decref(hub->roster);
    free(hub->members.items);
    free(hub);
}
