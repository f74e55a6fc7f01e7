/* The coordinator's wait for every task to join the control tree. */
#include "agent.h"

#include "fabdiag/launch/startup_wait.h"
#include "fabdiag/params/task_settings.h"
#include "fabdiag/util/clock.h"

/* Tasks below a missing one had no way to join, and are not listed. */
static struct phrase list_missing_tasks(const struct job *job)
{
    struct missing_tasks list = {0};
    uint32_t fanout = (uint32_t)params_integer(job->options.params, PARAM_CONTROL_FANOUT);
    for (uint32_t task = 1; task < job->bootstrap.task_count; task++)
        if (!job->hosts[task] && job->hosts[(task - 1) / fanout])
            missing_tasks_add(&list, &job->bootstrap, task);
    return list.text;
}

/* False if the job has ended. */
static bool wait_until(struct job *job, int64_t deadline_ns)
{
    while (job->joined_count < job->bootstrap.task_count && clock_now_ns() < deadline_ns) {
        poller_wake_at(&job->poller, deadline_ns);
        if (!job_turn(job))
            return false;
    }
    return true;
}

static bool await_tasks(struct job *job, struct error *error)
{
    const struct params *params = job->options.params;
    int64_t start = clock_now_ns();
    bool ok = wait_until(job, start + startup_wait_patience_ns(&job->bootstrap, params));
    if (ok && job->joined_count < job->bootstrap.task_count)
        job->options.warn(phrase("waiting for %.250s to join", list_missing_tasks(job).text).text);
    if (!ok || !wait_until(job, start + startup_wait_limit_ns(&job->bootstrap, params)))
        return job_explain_stop(job, error);
    if (job->joined_count == job->bootstrap.task_count)
        return true;
    tree_stop_admitting(job->tree);
    job->bootstrap.must_abort = true;
    return error_set(error, "%s did not start, or could not join, within %s",
                     list_missing_tasks(job).text,
                     text_duration(params_deadline_ns(params, PARAM_DEADLINE_STARTUP)).text);
}

const json_t *job_nodes(struct job *job, struct error *error)
{
    if (job->nodes || !await_tasks(job, error))
        return job->nodes;
    json_t *seen = json_object();
    job->nodes = json_array();
    for (uint32_t task = 0; task < job->bootstrap.task_count; task++) {
        if (json_object_get(seen, job->hosts[task]))
            continue;
        json_object_set_new(seen, job->hosts[task], json_true());
        const char *host = job->hosts[task];
        json_t *differences =
            task_settings_compare(json_object_get(job->task_settings, host), host);
        json_array_append_new(job->nodes, json_pack("{sssIso}", "host", host, "task",
                                                    (json_int_t)task, "differences", differences));
    }
    json_decref(seen);
    return job->nodes;
}
