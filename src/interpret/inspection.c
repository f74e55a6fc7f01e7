#include "inspection.h"

#include "fabdiag/model/inspection.h"

#define RETRY_NS (2 * MILLISECOND)

static struct command command_of(const struct inspection *inspection)
{
    return (struct command){COMMAND_INSPECT, .memory.range = inspection->range};
}

static void take_answer(struct case_run *run, const struct contents *contents, void *inspection)
{
    inspection_judge_due(run->model, inspection, contents);
}

void inspect_due(struct case_run *run)
{
    ARRAY_EACH(due, run->model->memory.due_inspections)
        requests_send(run, (*due)->buffer->rank, command_of(*due), take_answer, *due);
    run->model->memory.due_inspections.count = 0;
}

bool inspect_buffer(struct branch *branch, struct buffer *buffer)
{
    struct case_run *run = branch->run;
    int64_t deadline = run->clock.now_ns + params_deadline_ns(run->params, PARAM_DEADLINE_WAIT) +
                       params_transfer_ns(run->params, buffer->size);
    /* One answer describes only so much. */
    for (uint64_t from = 0; from < buffer->size && !run->finding->verdict;) {
        bool is_overdue = case_clock_has_passed(&run->clock, deadline);
        struct inspection *inspection = inspection_of_rest(run->model, buffer, from);
        struct contents contents;
        struct reply reply = {.contents = &contents};
        bool is_answered =
            branch_ask(branch, buffer->rank, command_of(inspection), &reply) && !reply.is_lost;
        from = inspection_judge_rest(run->model, inspection, is_answered ? &contents : NULL,
                                     is_overdue);
        if (from == inspection->range.at)
            branch_sleep(branch, RETRY_NS);
        free(inspection);
    }
    return !run->finding->verdict;
}

bool inspect_all(struct branch *branch)
{
    const struct memory_model *memory = &branch->run->model->memory;
    for (size_t i = 0; i < memory->buffers.count; i++)
        if (!memory->buffers.items[i]->is_gone && !inspect_buffer(branch, memory->buffers.items[i]))
            return false;
    return true;
}
