#include "inspection.h"

#include "fabdiag/model/inspection.h"

#include <string.h>

#define RETRY_NS (2 * MILLISECOND)

static struct command command_of(const struct inspection *inspection)
{
    return (struct command){inspection->last_atomic ? COMMAND_DUMP : COMMAND_INSPECT,
                            .memory.range = inspection->range};
}

static void take_answer(struct case_run *run, struct bytes memory, void *inspection)
{
    inspection_judge_due(run->model, inspection, memory);
}

void inspect_due(struct case_run *run)
{
    ARRAY_EACH(due, run->model->memory.due_inspections)
        requests_send(run, (*due)->buffer->rank, command_of(*due), take_answer, *due);
    run->model->memory.due_inspections.count = 0;
}

/* The caller frees its data, which is NULL if no answer has come. */
static struct bytes ask(struct branch *branch, const struct inspection *inspection)
{
    struct reply reply = {0};
    branch_ask(branch, inspection->buffer->rank, command_of(inspection), &reply);
    return reply.memory;
}

static void inspect_history(struct branch *branch, struct inspection *inspection,
                            int64_t deadline_ns)
{
    struct case_run *run = branch->run;
    struct bytes refused = {0};
    for (bool is_done = false; !is_done && !run->finding->verdict;) {
        bool is_overdue = case_clock_has_passed(&run->clock, deadline_ns);
        struct bytes held = ask(branch, inspection);
        /* A search that fails is the slow kind, so the same bytes do not get another. */
        bool is_same = held.data && refused.data && held.size == refused.size &&
                       !memcmp(held.data, refused.data, held.size);
        is_done = (is_overdue || !is_same) &&
                  inspection_judge_history(run->model, inspection, held, is_overdue);
        free(refused.data);
        refused = held;
        if (!is_done)
            branch_sleep(branch, RETRY_NS);
    }
    free(refused.data);
    free(inspection);
}

static void inspect_histories(struct branch *branch, struct buffer *buffer, int64_t deadline_ns)
{
    /* Judging a history may remove it from the buffer's. */
    ARRAY(struct inspection *) all = {0};
    ARRAY_EACH(history, buffer->histories)
        ARRAY_PUSH(all, inspection_of_history(buffer, *history));
    ARRAY_EACH(inspection, all)
        inspect_history(branch, *inspection, deadline_ns);
    free(all.items);
}

bool inspect_buffer(struct branch *branch, struct buffer *buffer)
{
    struct case_run *run = branch->run;
    int64_t deadline = run->clock.now_ns + params_deadline_ns(run->params, PARAM_DEADLINE_WAIT) +
                       params_transfer_ns(run->params, buffer->size);
    inspect_histories(branch, buffer, deadline);
    /* One answer describes only so much. */
    for (uint64_t from = 0; from < buffer->size && !run->finding->verdict;) {
        bool is_overdue = case_clock_has_passed(&run->clock, deadline);
        struct inspection *inspection = inspection_of_rest(run->model, buffer, from);
        struct bytes answer = ask(branch, inspection);
        from = inspection_judge_rest(run->model, inspection, answer, is_overdue);
        if (from == inspection->range.at)
            branch_sleep(branch, RETRY_NS);
        free(answer.data);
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
