/* The agent of one task. It reads its processes' pages and answers the hub, which it may also be.
 * It talks to its own hub through a socket like any other task. */
#include "wrapper.h"

#include "fabdiag/launch/launcher.h"
#include "fabdiag/util/clock.h"
#include "fabdiag/util/signals.h"
#include "fabdiag/util/sockets.h"
#include "fabdiag/watch/analysis/stall.h"
#include "hub.h"
#include "process_table.h"
#include "processes.h"
#include "returned_calls.h"
#include "silence.h"
#include "stack_reader.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#define TICK_NS (50 * MILLISECOND)
/* A death may turn out to be the first sign that the whole job is being ended. */
#define ALARM_DELAY_NS (200 * MILLISECOND)
#define SAME_SIGNAL_NS (200 * MILLISECOND)
#define SIGNAL_WAIT_MS 20
#define FIRST_HUB_TIMEOUT_NS (5 * SECOND)
#define SILENT_HUB_MARGIN_NS (3 * SECOND)
#define LEAVING_TIMEOUT_NS SECOND

struct agent {
    const struct watch_request *request;
    struct agent_sockets sockets;
    pid_t program;
    struct watched_processes processes;
    struct stack_reader stacks;
    json_t *unanswered_poll; /* which waits for the stacks */
    int64_t reassured_ns;    /* when the hub was last told that they are being read */
    struct discovery discovery;
    struct hub *hub;         /* NULL unless this task is the hub */
    struct channel *channel; /* to the hub */
    bool has_lost_hub;
    json_t *deputys_table; /* the hub's table of processes, if this task is to take over from it */
    int64_t unpolled_ns;   /* since the last word from the hub */
    int64_t turned_ns;     /* when its loop last ran */
    int64_t next_try_ns;
    int64_t host_after_ns;
    size_t deaths_told;
    int64_t received_ns[NSIG];
    int64_t ended_ns; /* when the program ended, or 0 */
    json_t *unseen;   /* how it ended, if no page shows that */
    bool has_announced_end;
    int64_t kill_at_ns; /* 0 unless the job is being ended */
};

static json_t *make_answer(struct agent *self, bool in_full, bool with_sample)
{
    json_t *answer = json_pack("{s[]so}", "states", "host", json_text(host_name().text));
    ARRAY_EACH(process, self->processes.all) {
        bool is_full = in_full || process_has_gone(process->status);
        json_t *state = process_state(process, is_full);
        if (is_full)
            returned_calls_add(process, state);
        json_array_append_new(json_object_get(answer, "states"), state);
    }
    stack_reader_add_kept(&self->stacks, &self->processes, answer);
    if (with_sample)
        json_object_set_new(answer, "sample",
                            processes_sample(&self->processes, self->request->params));
    json_object_set_new(answer, "wanted", self->processes.wanted);
    self->processes.wanted = NULL;
    return answer;
}

static void send_full_state(struct agent *self, enum report_reason alarm, bool is_leaving)
{
    if (!self->channel)
        return;
    json_t *words = make_answer(self, true, is_leaving);
    json_set_integer(words, "alarm", alarm);
    json_object_set(words, "unseen", self->unseen);
    json_object_set_new(words, "leaving", json_boolean(is_leaving));
    channel_send_json(self->channel, FRAME_SAMPLE, words);
}

static void become_hub(struct agent *self, const json_t *handover)
{
    channel_close(self->channel);
    self->hub = hub_create(self->request, &self->discovery, handover, &self->channel);
    self->has_announced_end = false;
}

static void take_over_from_lost_hub(struct agent *self)
{
    process_table_forget_details(self->deputys_table);
    json_t *handover = json_pack("{sosb}", "processes", self->deputys_table, "lost", true);
    self->deputys_table = NULL;
    become_hub(self, handover);
    json_decref(handover);
}

/* Task 0 is preferred, since it is the one that records. */
static void find_hub(struct agent *self)
{
    int64_t now = clock_now_ns();
    struct error error = {.located = false};
    bool is_out_of_time = self->ended_ns && now - self->ended_ns > LEAVING_TIMEOUT_NS;
    if (self->channel || now < self->next_try_ns)
        return;
    self->next_try_ns = now + 2 * TICK_NS;
    self->channel = discovery_join(&self->discovery);
    self->unpolled_ns = 0;
    if (self->channel) { /* that hub chooses its own deputy */
        json_decref(self->deputys_table);
        self->deputys_table = NULL;
    }
    /* The job is ending, and a report of this task alone would only replace a better one. */
    bool is_too_late = self->has_lost_hub && (self->ended_ns || self->processes.terminated_ns);
    if (self->channel || is_too_late ||
        (self->discovery.path && now < self->host_after_ns && !is_out_of_time))
        return;
    if (self->discovery.task_count != 1 && !discovery_announce(&self->discovery, false, &error) &&
        !*error.text && !is_out_of_time &&
        (self->has_lost_hub || now - self->host_after_ns < FIRST_HUB_TIMEOUT_NS))
        return;
    if (*error.text && self->discovery.task == 0)
        self->request->warn(phrase("each task is watched by itself: %.250s", error.text).text);
    if (self->deputys_table)
        take_over_from_lost_hub(self);
    else
        become_hub(self, NULL);
}

static void lose_hub(struct agent *self)
{
    channel_close(self->channel);
    self->channel = NULL;
    self->has_lost_hub = true;
    json_decref(self->processes.ranks);
    self->processes.ranks = NULL;
    /* Give a successor time to take over. Without one, the deputy or the lowest task comes first.
     */
    self->host_after_ns =
        clock_now_ns() + SECOND +
        (self->deputys_table ? 0 : (10 + SMALLER(self->discovery.task, 100)) * 20 * MILLISECOND);
}

/* A node that goes dark closes no connection. It may be this one, so only the deputy acts. */
static void replace_silent_hub(struct agent *self)
{
    struct error none;
    if (self->hub || !self->channel || self->ended_ns ||
        self->unpolled_ns < LARGER(self->request->stall_ns, LOST_AFTER_NS) + SILENT_HUB_MARGIN_NS)
        return;
    if (self->deputys_table) {
        discovery_announce(&self->discovery, true, &none);
        take_over_from_lost_hub(self);
        return;
    }
    struct channel *other = discovery_join(&self->discovery);
    if (!other)
        return;
    channel_close(self->channel);
    self->channel = other;
    self->unpolled_ns = 0;
}

static void answer_poll(struct agent *self, const json_t *poll)
{
    self->processes.ranks = self->processes.ranks ? self->processes.ranks : json_object();
    json_object_update(self->processes.ranks, json_object_get(poll, "ranks"));
    if (json_object_get(poll, "processes")) {
        json_decref(self->deputys_table);
        self->deputys_table = json_incref(json_object_get(poll, "processes"));
    }
    processes_tick(&self->processes);
    json_t *answer = make_answer(self, json_get_flag(poll, "full"), json_get_flag(poll, "sample"));
    stack_reader_add_fresh(&self->stacks, &self->processes, answer);
    stack_reader_add_to_sample(&self->stacks, &self->processes, json_object_get(poll, "focus"),
                               json_object_get(answer, "sample"));
    json_object_set(answer, "round", json_object_get(poll, "round"));
    channel_send_json(self->channel, FRAME_SAMPLE, answer);
}

/* Other agents take the hub for lost if a round lasts much longer than this limit. */
static void take_poll(struct agent *self, json_t *poll)
{
    bool wants_stacks = json_get_flag(poll, "stacks");
    json_decref(self->unanswered_poll);
    self->unanswered_poll = wants_stacks ? json_incref(poll) : NULL;
    self->reassured_ns = clock_now_ns();
    stack_reader_cancel(&self->stacks);
    if (wants_stacks)
        stack_reader_start(&self->stacks, &self->processes, self->program,
                           LARGER(self->request->stall_ns, LOST_AFTER_NS));
    else
        answer_poll(self, poll);
}

static void advance_stacks(struct agent *self)
{
    stack_reader_advance(&self->stacks, &self->processes);
    if (!self->unanswered_poll)
        return;
    if (!self->channel || self->has_announced_end || stack_reader_is_ready(&self->stacks)) {
        if (self->channel && !self->has_announced_end)
            answer_poll(self, self->unanswered_poll);
        stack_reader_cancel(&self->stacks);
        json_decref(self->unanswered_poll);
        self->unanswered_poll = NULL;
    } else if (clock_now_ns() - self->reassured_ns > LOST_AFTER_NS / 4) {
        channel_send_json(self->channel, FRAME_SAMPLE, make_answer(self, false, false));
        self->reassured_ns = clock_now_ns();
    }
}

static void end_job(struct agent *self)
{
    send(self->sockets.wrapper, &(struct wrapper_message){WRAPPER_END_JOB, 0},
         sizeof(struct wrapper_message), MSG_NOSIGNAL);
    if (!launcher_kills_with_program(launcher_find()))
        self->kill_at_ns = clock_now_ns() + GRACE_NS;
    processes_note_termination(&self->processes);
}

static void listen_to_hub(struct agent *self)
{
    for (struct frame frame; self->channel && channel_receive(self->channel, &frame);) {
        json_t *body = frame_json(&frame, 0);
        struct error none;
        self->unpolled_ns = 0;
        if (frame.header.type == FRAME_POLL && !self->has_announced_end)
            take_poll(self, body);
        if (frame.header.type == FRAME_STOP)
            end_job(self);
        if (frame.header.type == FRAME_ORDER && !self->hub) {
            discovery_announce(&self->discovery, true, &none);
            become_hub(self, body);
        }
        json_decref(body);
    }
    if (self->channel && self->channel->broken)
        lose_hub(self);
}

static void read_signals(struct agent *self)
{
    for (int number; (number = signals_read(self->sockets.signals));)
        self->received_ns[number % NSIG] = clock_now_ns();
}

static void take_signal(struct agent *self, int number)
{
    if (number == SIGTERM || number == SIGINT) {
        processes_tick(&self->processes);
        processes_note_termination(&self->processes);
        send_full_state(self, REASON_SIGNAL, false);
    }
    int64_t *received = &self->received_ns[number % NSIG];
    if (clock_now_ns() - *received > SAME_SIGNAL_NS)
        poll(&(struct pollfd){self->sockets.signals, POLLIN, 0}, 1, SIGNAL_WAIT_MS);
    read_signals(self);
    struct wrapper_message answer = {WRAPPER_SIGNAL, clock_now_ns() - *received < SAME_SIGNAL_NS};
    *received = 0;
    send(self->sockets.wrapper, &answer, sizeof answer, MSG_NOSIGNAL);
}

static void note_end(struct agent *self, int status)
{
    processes_admit(&self->processes,
                    self->sockets.pages); /* one may have come just before the end */
    processes_note_end(&self->processes, self->program, status);
    self->unseen = processes_describe_unseen(&self->processes, self->program, status);
}

static void listen_to_wrapper(struct agent *self)
{
    struct wrapper_message message;
    ssize_t size = recv(self->sockets.wrapper, &message, sizeof message, MSG_DONTWAIT);
    if (size == sizeof message && message.kind == WRAPPER_SIGNAL)
        take_signal(self, message.value);
    if (size == sizeof message && message.kind == WRAPPER_ENDED)
        note_end(self, message.value);
    if (size == 0 || (size == sizeof message && message.kind == WRAPPER_ENDED))
        self->ended_ns = clock_now_ns();
}

static void raise_alarms(struct agent *self)
{
    size_t deaths = json_get_flag(self->unseen, "crashed");
    ARRAY_EACH(process, self->processes.all)
        deaths += process->status == PROCESS_DIED &&
                  (self->ended_ns || clock_now_ns() - process->gone_ns > ALARM_DELAY_NS);
    enum report_reason alarm = deaths > self->deaths_told                        ? REASON_CRASH
                               : self->ended_ns && self->processes.terminated_ns ? REASON_SIGNAL
                                                                                 : REASON_NONE;
    bool is_leaving = self->ended_ns && !self->has_announced_end;
    if (!self->channel || (deaths <= self->deaths_told && !is_leaving))
        return;
    send_full_state(self, alarm, is_leaving);
    self->deaths_told = deaths;
    self->has_announced_end |= is_leaving;
}

static void await_events(struct agent *self, struct poller *poller)
{
    bool is_ready = false;
    if (!self->ended_ns)
        poller_watch(poller, self->sockets.wrapper, POLLIN, &is_ready);
    poller_watch(poller, self->sockets.pages, POLLIN, &is_ready);
    poller_watch(poller, self->sockets.signals, POLLIN, &is_ready);
    if (self->channel)
        channel_watch(self->channel, poller);
    stack_reader_watch(&self->stacks, poller);
    if (self->hub)
        hub_watch(self->hub, poller);
    poller_wake_at(poller, clock_now_ns() + TICK_NS);
    poller_wait(poller);
}

/* A hub closes the connection of a task that has announced its end. */
static bool is_done(const struct agent *self)
{
    if (self->hub)
        return self->has_announced_end && hub_may_leave(self->hub);
    return self->ended_ns && ((self->has_lost_hub && !self->channel) ||
                              clock_now_ns() - self->ended_ns > 2 * LEAVING_TIMEOUT_NS);
}

/* Slurm also sends SIGCONT just before SIGTERM, to a job that was never stopped. */
static void note_time(struct agent *self)
{
    int64_t step = clock_now_ns() - self->turned_ns;
    bool has_resumed = step > LONGEST_STEP_NS / 2 && self->received_ns[SIGCONT] > self->turned_ns;
    self->turned_ns += step;
    self->unpolled_ns = has_resumed ? 0 : self->unpolled_ns + SMALLER(step, LONGEST_STEP_NS);
    if (has_resumed && self->hub)
        hub_note_resumption(self->hub);
}

static void advance_hub(struct agent *self)
{
    if (!self->hub || hub_advance(self->hub))
        return;
    hub_free(self->hub, false);
    self->hub = NULL;
    discovery_close(&self->discovery);
}

void watch_agent_run(const struct watch_request *request, struct agent_sockets sockets,
                     pid_t program)
{
    struct agent self = {request, sockets, .program = program};
    struct poller poller = {0};
    prctl(PR_SET_NAME, "watch-agent"); /* so that `pkill fabdiag` is a signal for the program */
    discovery_init(&self.discovery, request->params, "watch", getppid());
    self.host_after_ns = clock_now_ns() + (self.discovery.task ? FIRST_HUB_TIMEOUT_NS : 0);
    for (int64_t ticked_ns = 0; find_hub(&self), raise_alarms(&self), !is_done(&self);) {
        await_events(&self, &poller);
        processes_admit(&self.processes, sockets.pages);
        read_signals(&self);
        note_time(&self);
        if (!self.ended_ns)
            listen_to_wrapper(&self);
        if (clock_now_ns() - ticked_ns >= TICK_NS) {
            processes_tick(&self.processes);
            ticked_ns = clock_now_ns();
        }
        if (self.kill_at_ns && (self.ended_ns || clock_now_ns() > self.kill_at_ns))
            processes_signal(&self.processes, SIGKILL);
        listen_to_hub(&self);
        advance_stacks(&self);
        replace_silent_hub(&self);
        advance_hub(&self);
    }
    hub_free(self.hub, true);
    if (self.kill_at_ns)
        processes_remove_leftovers(&self.processes);
    channel_close(self.channel);
    discovery_clear(&self.discovery);
    stack_reader_clear(&self.stacks);
    json_decref(self.unanswered_poll);
    processes_clear(&self.processes);
    json_decref(self.unseen);
    json_decref(self.deputys_table);
    poller_free(&poller);
    request->finish(request->events.context);
}
