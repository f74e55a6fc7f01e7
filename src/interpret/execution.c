#include "execution.h"

#include "course.h"

#define TICK_NS (20 * MILLISECOND)
#define SET_UP_TICK_NS (100 * MILLISECOND)

enum {
    SET_UP_PHASES = 5
};

struct execution execution_start(struct case_run *run, bool is_control)
{
    return (struct execution){
        run, .main = run->finding->verdict
                         ? NULL
                         : branch_create(run, is_control ? course_run_control : course_run, NULL)};
}

void execution_clear(struct execution *execution)
{
    struct case_run *run = execution->run;
    if (!run)
        return;
    finding_skip(run->finding, "dropped");
    while (execution->main && branch_resume(execution->main))
        continue;
    branch_free(execution->main);
    manual_clear(&execution->manual);
    for (uint32_t rank = 0; rank < run->model->rank_count; rank++)
        requests_drop(run, rank);
    case_run_free(run);
}

/* True once all its processes have gone. */
static bool dismiss(struct case_run *run)
{
    bool all_gone = cuts_settle(&run->cuts, run->params);
    for (uint32_t number = 0; number < run->processes.count; number++) {
        struct process *process = &run->processes.items[number];
        if (!process->is_dismissed)
            case_run_tell(run, number, FRAME_DISMISS, NULL, 0);
        process->is_dismissed = true;
        all_gone &= process->is_gone;
    }
    return all_gone;
}

static void check_timeout(struct case_run *run)
{
    /* Loading libfabric, opening and connecting each have a deadline that names the cause. This
     * one is for a process that never gets as far as a call. */
    int64_t set_up_ns = SET_UP_PHASES * params_deadline_ns(run->params, PARAM_DEADLINE_SETUP);
    bool is_setting_up = run->stage == STAGE_SET_UP;
    if (is_setting_up && run->clock.now_ns > set_up_ns)
        finding_fail(run->finding, FAILURE_TIMEOUT, (struct blame){.rank = NONE},
                     "the ranks were not ready within %s", text_duration(set_up_ns).text);
    if (!is_setting_up && run->clock.now_ns > run->clock.timeout_ns)
        finding_fail(run->finding, FAILURE_TIMEOUT, (struct blame){.rank = NONE},
                     "the case did not end within its timeout of %s",
                     text_duration(case_run_timeout_ns(run)).text);
}

bool execution_advance(struct execution *execution)
{
    struct case_run *run = execution->run;
    int64_t now = clock_now_ns();
    if (now < run->clock.wake_ns)
        return true;
    case_clock_advance(&run->clock, now, manual_delays_case(run));
    run->clock.wake_ns = now + (run->stage == STAGE_SET_UP ? SET_UP_TICK_NS : TICK_NS);
    check_timeout(run);
    manual_advance(&execution->manual, run);
    if (execution->main)
        branch_resume(execution->main);
    return !run->finding->verdict || !dismiss(run);
}
