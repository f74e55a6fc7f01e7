#include "agent.h"

#include "fabdiag/params/task_settings.h"
#include "fabdiag/util/clock.h"
#include "fabdiag/util/signals.h"

#include <signal.h>

#include <unistd.h>

bool job_join(struct job **joined, const struct job_options *options, struct error *error)
{
    struct job *job = *joined = NEW(struct job);
    job->options = *options;
    job->signals = -1;
    job->bootstrap = (struct bootstrap){&bootstrap_local, .task_count = 1};
    job->bootstrap_reasons = json_array();
    job->task_settings = json_object();
    if (!options->stays_local &&
        !bootstrap_open(&job->bootstrap, options->params, job->bootstrap_reasons, error))
        return false;
    job->signals = signals_take_over();
    job->tree = tree_open(&job->bootstrap, &job->options, job->signals, error);
    if (!job->tree) {
        job->signal_number = signals_read(job->signals);
        return false;
    }
    /* Slurm's PMIx kills the whole step when a task dies with it open, results and all. */
    if (!job_is_coordinator(job))
        bootstrap_close(&job->bootstrap);
    signal(SIGCHLD, SIG_DFL); /* an ignored one is inherited, and makes waitpid fail */
    job->hosts = allocate(job->bootstrap.task_count, sizeof *job->hosts);
    job->supervisor = supervisor_create(&job->options, job->tree);
    job->leader = leader_create(options->params, job->tree);
    job->sampler = sampler_create(options->params, job->tree, job->supervisor, job->leader);
    job->viewers = viewers_create(options);
    return true;
}

void job_dismiss(struct job *job)
{
    if (!job->tree)
        return;
    viewers_free(job->viewers);
    sampler_free(job->sampler);
    leader_free(job->leader);
    mender_finish(&job->mender, job->tree, job->options.params);
    supervisor_free(job->supervisor);
    job->bootstrap.must_abort |= tree_close(job->tree);
    job->tree = NULL;
}

void job_leave(struct job *job)
{
    if (!job)
        return;
    job_dismiss(job);
    bootstrap_close(&job->bootstrap);
    if (job->bootstrap.is_abandoned)
        return; /* a thread still uses it */
    for (uint32_t task = 0; job->joined_count && task < job->bootstrap.task_count; task++)
        free(job->hosts[task]);
    if (job->signals >= 0)
        close(job->signals);
    free(job->hosts);
    frame_queue_free(&job->outcomes);
    frame_queue_free(&job->notes);
    frame_queue_free(&job->replies);
    respondent_clear(&job->respondent);
    json_decref(job->avoided_hosts);
    job->avoided_hosts = NULL;
    poller_free(&job->poller);
    json_decref(job->bootstrap_reasons);
    json_decref(job->nodes);
    json_decref(job->task_settings);
    free(job);
}

uint32_t job_task_count(const struct job *job)
{
    return job->bootstrap.task_count;
}

bool job_is_coordinator(const struct job *job)
{
    return job->bootstrap.task == 0;
}

int job_signal(const struct job *job)
{
    return job->signal_number;
}

const json_t *job_bootstrap_reasons(const struct job *job)
{
    return job->bootstrap_reasons;
}

char *job_launch_command(const struct job *job)
{
    const struct bootstrap *bootstrap = &job->bootstrap;
    return bootstrap_is_launched(bootstrap)
               ? launcher_command(bootstrap->launcher, bootstrap->component->name,
                                  bootstrap->task_count)
               : text_copy("");
}

bool job_has_false_terminal(const struct job *job)
{
    return job->bootstrap.launcher && job->bootstrap.launcher->traits & FAKES_TERMINAL;
}

bool job_lacks_launcher(const struct job *job)
{
    return job->bootstrap.task_count == 1 && launcher_is_missing();
}

const char *job_bootstrap_name(const struct job *job)
{
    return job->bootstrap.component->name;
}

const char *job_host_of(const struct job *job, uint32_t task)
{
    return job->hosts[task];
}

void job_avoid_hosts(struct job *job, json_t *hosts)
{
    json_decref(job->avoided_hosts);
    job->avoided_hosts =
        json_array_size(hosts) < json_array_size(job->nodes) ? json_incref(hosts) : NULL;
}

const char *job_lost_host(const struct job *job)
{
    return job->lost_host;
}

static void take_hello(struct job *job, const struct frame *frame)
{
    uint32_t task = frame->header.address.from_task;
    json_t *hello = frame_json(frame, 0);
    if (task < job->bootstrap.task_count && !job->hosts[task]) {
        job->hosts[task] = text_copy(json_get_text(hello, "host"));
        job->joined_count++;
        task_settings_add(json_child_array(job->task_settings, job->hosts[task]), task,
                          json_object_get(hello, "settings"));
    }
    json_decref(hello);
}

static void take_alarm(struct job *job, const struct frame *frame)
{
    json_t *alarm = frame_json(frame, 0);
    uint64_t task = (uint64_t)json_get_integer(alarm, "task");
    if (!job->is_stopping && task < job->bootstrap.task_count) {
        /* A launcher signals all tasks, and another's news may outrun this one's own signal. */
        job->signal_number = (int)json_get_integer(alarm, "signal");
        job->is_stopping = true;
        job->is_broken = !job->signal_number;
        job->lost_host = job->is_broken ? job->hosts[task] : NULL;
        job->bootstrap.must_abort = json_get_flag(alarm, "stopped");
        error_describe(&job->breakage, NULL, "task %u on %s %s", (unsigned)task,
                       job->hosts[task] ? job->hosts[task] : "an unknown host",
                       json_get_text(alarm, "what"));
    }
    json_decref(alarm);
}

static void take_signal(struct job *job)
{
    int number = signals_read(job->signals);
    job->signals_ready = false;
    if (!number)
        return;
    job->signal_number = number;
    job->is_stopping = true;
    job->is_broken = false;
    tree_send_json(
        job->tree, FRAME_ALARM, (struct frame_address){0},
        json_pack("{sisi}", "task", (int)job->bootstrap.task, "signal", job->signal_number));
}

static void take_intervention(struct job *job, const struct frame *frame)
{
    struct intervention intervention;
    if (!intervention_from_json(frame_json(frame, 0), &intervention))
        return;
    if (intervention.kind == INTERVENTION_HOLD || intervention.kind == INTERVENTION_RELEASE)
        supervisor_hold(job->supervisor, intervention.kind == INTERVENTION_HOLD);
    leader_intervene(job->leader, intervention);
}

static void dispatch(struct job *job, const struct frame *frame)
{
    switch (frame->header.type) {
    case FRAME_HELLO:
        take_hello(job, frame);
        break;
    case FRAME_ALARM:
        take_alarm(job, frame);
        break;
    case FRAME_OUTCOME:
        frame_queue_push(&job->outcomes, frame);
        break;
    case FRAME_NOTE:
        frame_queue_push(&job->notes, frame);
        break;
    case FRAME_REPLY:
        frame_queue_push(&job->replies, frame);
        break;
    case FRAME_INQUIRY:
        respondent_take(&job->respondent, frame, job->tree, job->options.params);
        break;
    case FRAME_INTERVENTION:
        take_intervention(job, frame);
        break;
    case FRAME_POLL:
    case FRAME_SAMPLE:
        sampler_take(job->sampler, frame);
        break;
    case FRAME_CUT:
        mender_take(&job->mender, frame);
        break;
    case FRAME_STOP:
        job->is_stopping = true;
        break;
    case FRAME_SPAWN:
    case FRAME_SIGNAL:
    case FRAME_DISMISS:
    case FRAME_COMMAND:
        supervisor_obey(job->supervisor, frame);
        break;
    default:
        leader_take(job->leader, frame);
        break;
    }
}

static void dispatch_all(struct job *job)
{
    for (struct frame frame; !job->is_stopping && tree_receive(job->tree, &frame);)
        dispatch(job, &frame);
}

bool job_turn(struct job *job)
{
    poller_watch(&job->poller, job->signals, POLLIN, &job->signals_ready);
    tree_watch(job->tree, &job->poller);
    supervisor_watch(job->supervisor, &job->poller);
    leader_watch(job->leader, &job->poller);
    sampler_watch(job->sampler, &job->poller);
    viewers_watch(job->viewers, &job->poller);
    poller_wait(&job->poller);
    if (job->signals_ready)
        take_signal(job);
    tree_pump(job->tree);
    supervisor_pump(job->supervisor);
    dispatch_all(job);
    leader_advance(job->leader);
    dispatch_all(job);
    sampler_advance(job->sampler);
    respondent_advance(&job->respondent, job->tree, supervisor_plain_fork_server(job->supervisor));
    viewers_pump(job->viewers);
    return !job->is_stopping;
}

void job_serve(struct job *job)
{
    while (job_turn(job))
        continue;
}

bool job_explain_stop(const struct job *job, struct error *error)
{
    return job->is_broken
               ? error_set(error, "%s", job->breakage.text)
               : error_set(error, "interrupted by %s", text_signal(job->signal_number).text);
}

const json_t *job_inventory(struct job *job, struct error *error)
{
    const struct fork_server *fork_server = supervisor_plain_fork_server(job->supervisor);
    while (!fork_server->inventory && !fork_server->has_failed) {
        if (!job_turn(job)) {
            job_explain_stop(job, error);
            return NULL;
        }
    }
    if (fork_server->has_failed)
        *error = fork_server->failure;
    return fork_server->has_failed ? NULL : fork_server->inventory;
}
