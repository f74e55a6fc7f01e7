#include "fabdiag/run/experiment.h"

#include "dispatch.h"

#include <string.h>

/* Among those of probes, but far above any that a run reaches. */
#define FIRST_NUMBER (FIRST_PROBE_NUMBER + (UINT32_C(1) << 30))

static void start(struct job *job, const struct experiment *experiment, uint32_t number,
                  struct dispatch *dispatch)
{
    struct bytes source = {(char *)experiment->source, strlen(experiment->source)};
    struct error impossible;
    struct scenario_file *file =
        allocated(scenario_file_parse("built-in", "built-in", source, NULL, &impossible));
    struct scenario_case point;
    scenario_case_init(&point, file->scenarios, 0);
    json_t *tasks = json_array();
    while (json_array_size(tasks) < experiment->ranks)
        json_array_append_new(tasks, json_integer(experiment->task));
    json_t *nothing = json_object();
    struct dispatch_order order = {&point,
                                   NULL,
                                   json_pack("{so}", "provider", json_text(experiment->provider)),
                                   experiment->domain,
                                   {nothing, nothing},
                                   NULL,
                                   0};
    dispatch_start(dispatch, job, number,
                   json_pack("[{siso}]", "ranks", (int)experiment->ranks, "tasks", tasks), &order);
    json_decref(order.provider);
    json_decref(nothing);
    scenario_case_clear(&point);
    scenario_file_free(file);
}

bool job_experiment(struct job *job, struct experiment *experiments, size_t count,
                    struct error *error)
{
    struct dispatch *dispatches = allocate(count + 1, sizeof *dispatches);
    for (size_t i = 0; i < count; i++)
        start(job, &experiments[i], FIRST_NUMBER + i, &dispatches[i]);
    size_t awaited = count;
    while (awaited && !job->is_stopping && job_turn(job)) {
        for (struct frame frame; frame_queue_pop(&job->outcomes, &frame);) {
            uint32_t index = frame.header.address.case_number - FIRST_NUMBER;
            if (index >= count || dispatch_is_done(&dispatches[index]))
                continue;
            dispatch_take_outcome(&dispatches[index], &frame);
            awaited -= dispatch_is_done(&dispatches[index]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        experiments[i].outcome =
            awaited ? NULL : json_incref(json_array_get(dispatches[i].outcomes, 0));
        dispatch_clear(&dispatches[i]);
    }
    free(dispatches);
    return !awaited || job_explain_stop(job, error);
}
