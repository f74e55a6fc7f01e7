/* The coordinator's wait for every task to join the control tree. */
#include "agent.h"

#include "fabdiag/util/clock.h"
#include "introduction.h"

/* All have passed the fence, so one that has not joined soon after the others never will. It is
 * given time to say why, which it does when its own attempt has timed out. */
static int64_t patience_ns(const struct job *job)
{
    return params_deadline_ns(job->options.params, PARAM_DEADLINE_AGENT) * 3 / 2;
}

static bool name_absentees(struct job *job, struct error *error)
{
    struct phrase list = {""};
    size_t count = 0;
    for (uint32_t task = 0; task < job->bootstrap.task_count && count <= MOST_TASKS_NAMED; task++)
        if (!job->hosts[task])
            roll_call_name_task(&list, &count, task,
                                introduction_host_of(&job->bootstrap, task).text);
    tree_stop_admitting(job->tree);
    return error_set(error, "%u of %u tasks started, but did not join the control tree: %s",
                     job->bootstrap.task_count - job->joined_count, job->bootstrap.task_count,
                     list.text);
}

static bool await_tasks(struct job *job, struct error *error)
{
    int64_t deadline = clock_now_ns() + patience_ns(job);
    while (job->joined_count < job->bootstrap.task_count) {
        uint32_t before = job->joined_count;
        poller_wake_at(&job->poller, deadline);
        if (!job_turn(job))
            return job_explain_stop(job, error);
        if (job->joined_count > before)
            deadline = clock_now_ns() + patience_ns(job);
        else if (clock_now_ns() > deadline)
            return name_absentees(job, error);
    }
    return true;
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
        json_array_append_new(
            job->nodes, json_pack("{sssI}", "host", job->hosts[task], "task", (json_int_t)task));
    }
    json_decref(seen);
    return job->nodes;
}
