/* The agent of one task. It reads its processes' pages and answers the hub, which it may also be.
 * It talks to its own hub through a socket like any other task. */
#include "keeper.h"

#include "fabdiag/launch/launcher.h"
#include "fabdiag/util/clock.h"
#include "fabdiag/util/signals.h"
#include "fabdiag/watch/agent/flock.h"
#include "fabdiag/watch/agent/unseen.h"
#include "hub.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#define TICK_NS (50 * MILLISECOND)
/* A death may turn out to be the first sign that the whole job is being ended. */
#define ALARM_DELAY_NS (200 * MILLISECOND)
#define WITNESS_NS (200 * MILLISECOND)
#define WITNESS_WAIT_MS 20
#define FIRST_HUB_PATIENCE_NS (5 * SECOND)
#define PARTING_PATIENCE_NS SECOND

struct lookout {
    const struct watch_request *request;
    struct agent_sockets sockets;
    pid_t program;
    struct flock flock;
    struct meeting meeting;
    struct hub *hub;         /* if this task is that */
    struct channel *channel; /* to the hub */
    bool has_lost_hub;
    int64_t next_try_ns;
    int64_t host_after_ns;
    size_t deaths_told;
    int64_t witnessed_ns[NSIG];
    int64_t ended_ns; /* when the program did, or 0 */
    json_t *unseen;   /* how, if no page shows that */
    bool has_said_goodbye;
    int64_t kill_at_ns; /* 0 unless the job is being ended */
};

static json_t *make_answer(struct lookout *self, bool in_full, bool with_sample)
{
    json_t *answer = json_pack("{s[]}", "states");
    ARRAY_EACH(process, self->flock.processes)
        json_array_append_new(json_object_get(answer, "states"),
                              process_state(process, in_full || fate_is_gone(process->fate)));
    if (with_sample)
        json_object_set_new(answer, "sample", flock_sample(&self->flock, self->request->params));
    json_object_set_new(answer, "wanted", self->flock.wanted);
    self->flock.wanted = NULL;
    return answer;
}

static void speak_up(struct lookout *self, const char *alarm, bool is_leaving)
{
    if (!self->channel)
        return;
    json_t *words = make_answer(self, true, is_leaving);
    json_set_text(words, "alarm", alarm);
    json_object_set(words, "unseen", self->unseen);
    json_object_set_new(words, "leaving", json_boolean(is_leaving));
    channel_send_json(self->channel, FRAME_SAMPLE, words);
}

static void become_hub(struct lookout *self, const json_t *inheritance)
{
    channel_close(self->channel);
    self->hub = hub_create(self->request, &self->meeting, inheritance, &self->channel);
    self->has_said_goodbye = false;
}

/* Task 0 is preferred, since it is the one that records. */
static void find_hub(struct lookout *self)
{
    int64_t now = clock_now_ns();
    struct error error = {.located = false};
    bool is_out_of_time = self->ended_ns && now - self->ended_ns > PARTING_PATIENCE_NS;
    if (self->channel || now < self->next_try_ns)
        return;
    self->next_try_ns = now + 2 * TICK_NS;
    self->channel = meeting_join(&self->meeting);
    /* The job is ending, and a report of this task alone would only replace a better one. */
    bool is_straggler = self->has_lost_hub && (self->ended_ns || self->flock.terminated_ns);
    if (self->channel || is_straggler ||
        (self->meeting.path && now < self->host_after_ns && !is_out_of_time))
        return;
    if (self->meeting.task_count != 1 && !meeting_host(&self->meeting, false, &error) &&
        !*error.text && now - self->host_after_ns < FIRST_HUB_PATIENCE_NS && !is_out_of_time)
        return;
    if (*error.text && self->meeting.task == 0)
        self->request->warn(phrase("each task is watched by itself: %.250s", error.text).text);
    become_hub(self, NULL);
}

static void lose_hub(struct lookout *self)
{
    channel_close(self->channel);
    self->channel = NULL;
    self->has_lost_hub = true;
    json_decref(self->flock.ranks);
    self->flock.ranks = NULL;
    /* An heir needs a moment, and otherwise the lowest task should come first. */
    self->host_after_ns =
        clock_now_ns() + SECOND + SMALLER(self->meeting.task, 100) * 20 * MILLISECOND;
}

static void answer_poll(struct lookout *self, const json_t *poll)
{
    self->flock.ranks = self->flock.ranks ? self->flock.ranks : json_object();
    json_object_update(self->flock.ranks, json_object_get(poll, "ranks"));
    flock_tick(&self->flock);
    json_t *answer = make_answer(self, json_get_flag(poll, "full"), json_get_flag(poll, "sample"));
    json_object_set(answer, "round", json_object_get(poll, "round"));
    channel_send_json(self->channel, FRAME_SAMPLE, answer);
}

static void end_job(struct lookout *self)
{
    send(self->sockets.keeper, &(struct memo){MEMO_END_JOB, 0}, sizeof(struct memo), MSG_NOSIGNAL);
    if (!launcher_kills_with_program(launcher_find()))
        self->kill_at_ns = clock_now_ns() + GRACE_NS;
    flock_note_termination(&self->flock);
}

static void listen_to_hub(struct lookout *self)
{
    for (struct frame frame; self->channel && channel_receive(self->channel, &frame);) {
        json_t *body = frame_json(&frame, 0);
        struct error none;
        if (frame.header.type == FRAME_POLL && !self->has_said_goodbye)
            answer_poll(self, body);
        if (frame.header.type == FRAME_STOP)
            end_job(self);
        if (frame.header.type == FRAME_ORDER && !self->hub) {
            meeting_host(&self->meeting, true, &none);
            become_hub(self, body);
        }
        json_decref(body);
    }
    if (self->channel && self->channel->broken)
        lose_hub(self);
}

static void witness_signals(struct lookout *self)
{
    for (int number; (number = signals_read(self->sockets.signals));)
        self->witnessed_ns[number % NSIG] = clock_now_ns();
}

static void take_signal(struct lookout *self, int number)
{
    if (number == SIGTERM || number == SIGINT) {
        flock_tick(&self->flock);
        flock_note_termination(&self->flock);
        speak_up(self, "signal", false);
    }
    int64_t *witnessed = &self->witnessed_ns[number % NSIG];
    if (clock_now_ns() - *witnessed > WITNESS_NS)
        poll(&(struct pollfd){self->sockets.signals, POLLIN, 0}, 1, WITNESS_WAIT_MS);
    witness_signals(self);
    struct memo answer = {MEMO_SIGNAL, clock_now_ns() - *witnessed < WITNESS_NS};
    *witnessed = 0;
    send(self->sockets.keeper, &answer, sizeof answer, MSG_NOSIGNAL);
}

static void note_end(struct lookout *self, int status)
{
    flock_admit(&self->flock, self->sockets.pages); /* one may have come just before the end */
    flock_note_end(&self->flock, self->program, status);
    self->unseen = unseen_describe(&self->flock, self->program, status);
}

static void listen_to_keeper(struct lookout *self)
{
    struct memo memo;
    ssize_t size = recv(self->sockets.keeper, &memo, sizeof memo, MSG_DONTWAIT);
    if (size == sizeof memo && memo.kind == MEMO_SIGNAL)
        take_signal(self, memo.value);
    if (size == sizeof memo && memo.kind == MEMO_ENDED)
        note_end(self, memo.value);
    if (size == 0 || (size == sizeof memo && memo.kind == MEMO_ENDED))
        self->ended_ns = clock_now_ns();
}

static void raise_alarms(struct lookout *self)
{
    size_t deaths = unseen_has_crashed(self->unseen);
    ARRAY_EACH(process, self->flock.processes)
        deaths += process->fate == FATE_DIED &&
                  (self->ended_ns || clock_now_ns() - process->gone_ns > ALARM_DELAY_NS);
    const char *alarm = deaths > self->deaths_told                    ? "crash"
                        : self->ended_ns && self->flock.terminated_ns ? "signal"
                                                                      : "";
    bool is_leaving = self->ended_ns && !self->has_said_goodbye;
    if (!self->channel || (deaths <= self->deaths_told && !is_leaving))
        return;
    speak_up(self, alarm, is_leaving);
    self->deaths_told = deaths;
    self->has_said_goodbye |= is_leaving;
}

static void await_news(struct lookout *self, struct poller *poller)
{
    bool is_ready = false;
    if (!self->ended_ns)
        poller_watch(poller, self->sockets.keeper, POLLIN, &is_ready);
    poller_watch(poller, self->sockets.pages, POLLIN, &is_ready);
    poller_watch(poller, self->sockets.signals, POLLIN, &is_ready);
    if (self->channel)
        channel_watch(self->channel, poller);
    if (self->hub)
        hub_watch(self->hub, poller);
    poller_wake_at(poller, clock_now_ns() + TICK_NS);
    poller_wait(poller);
}

/* A hub closes the connection of a task that has said goodbye. */
static bool is_done(const struct lookout *self)
{
    if (self->hub)
        return self->has_said_goodbye && hub_may_leave(self->hub);
    return self->ended_ns && ((self->has_lost_hub && !self->channel) ||
                              clock_now_ns() - self->ended_ns > 2 * PARTING_PATIENCE_NS);
}

static void tend_hub(struct lookout *self)
{
    if (!self->hub || hub_advance(self->hub))
        return;
    hub_free(self->hub, false);
    self->hub = NULL;
    meeting_adjourn(&self->meeting);
}

void lookout_run(const struct watch_request *request, struct agent_sockets sockets, pid_t program)
{
    struct lookout self = {request, sockets, .program = program};
    struct poller poller = {0};
    prctl(PR_SET_NAME, "watch-agent"); /* so that `pkill fabdiag` is a signal for the program */
    meeting_init(&self.meeting, request->params, "watch", getppid());
    self.host_after_ns = clock_now_ns() + (self.meeting.task ? FIRST_HUB_PATIENCE_NS : 0);
    for (int64_t ticked_ns = 0; find_hub(&self), raise_alarms(&self), !is_done(&self);) {
        await_news(&self, &poller);
        flock_admit(&self.flock, sockets.pages);
        witness_signals(&self);
        if (!self.ended_ns)
            listen_to_keeper(&self);
        if (clock_now_ns() - ticked_ns >= TICK_NS) {
            flock_tick(&self.flock);
            ticked_ns = clock_now_ns();
        }
        if (self.kill_at_ns && (self.ended_ns || clock_now_ns() > self.kill_at_ns))
            flock_signal(&self.flock, SIGKILL);
        listen_to_hub(&self);
        tend_hub(&self);
    }
    hub_free(self.hub, true);
    if (self.kill_at_ns)
        flock_remove_leftovers(&self.flock);
    channel_close(self.channel);
    meeting_clear(&self.meeting);
    flock_clear(&self.flock);
    json_decref(self.unseen);
    poller_free(&poller);
    request->finish(request->events.context);
}
