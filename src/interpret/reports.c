#include "reports.h"

#include "fabdiag/model/operations.h"
#include "inspection.h"
#include "outcome.h"
#include "ranks.h"

static void take_gone(struct case_run *run, uint32_t process_number, const struct frame *frame)
{
    struct process *process = &run->processes.items[process_number];
    json_t *state = frame_json(frame, 0);
    const json_t *ranks = json_object_get(state, "ranks");
    process->is_gone = true;
    for (size_t i = 0; run->model->ranks[process->first_rank].process == process_number &&
                       i < json_array_size(ranks);
         i++) {
        json_set_integer(json_array_get(ranks, i), "task", process->task);
        json_array_append(run->notes.last_states, json_array_get(ranks, i));
    }
    json_decref(state);
}

static void take_notice(struct case_run *run, struct notice *notice)
{
    notice->text[sizeof notice->text - 1] = '\0';
    struct position position = {run->point.scenario->file->path, (int)notice->line, 0};
    if (notice->kind == NOTICE_VIOLATION)
        finding_fail(run->finding, notice->failure % FAILURE_KIND_COUNT,
                     (struct blame){notice->line ? &position : NULL, notice->rank, NULL, NULL},
                     "on rank %d, %s", notice->rank, notice->text);
    else if (notice->kind == NOTICE_UNSUPPORTED)
        outcome_take_unsupported(run, notice->rank, notice->status, notice->is_node_broken,
                                 notice->text);
    else if (notice->kind == NOTICE_OBSERVATION)
        notes_observe(&run->notes, notice->text, status_name(notice->status).text);
    else if (notice->kind == NOTICE_REOPENED)
        ranks_take_reopening(run, notice->rank, &notice->address);
    else
        operations_take_backlog(run->model, notice);
}

static bool is_in_process(const struct case_run *run, int32_t rank, uint32_t process)
{
    return rank >= 0 && (uint32_t)rank < run->model->rank_count &&
           run->model->ranks[rank].process == process;
}

static bool take_completion(struct case_run *run, const struct completion *completion,
                            struct bytes found)
{
    bool fits = operations_complete(run->model, completion, found);
    run->ranks[completion->rank].completions_seen++;
    inspect_due(run);
    return fits;
}

/* The provider may have scribbled on anything that a worker sends. */
static bool take_report(struct case_run *run, uint32_t process, const struct frame *frame)
{
    struct answer answer;
    struct completion completion;
    struct notice notice;
    if (frame->header.type == FRAME_ANSWER)
        return frame_read(frame, &answer, sizeof answer) &&
               is_in_process(run, answer.rank, process) &&
               requests_take_answer(run, &answer, frame);
    if (frame->header.type == FRAME_COMPLETION)
        return frame_read(frame, &completion, sizeof completion) &&
               is_in_process(run, completion.rank, process) &&
               take_completion(run, &completion,
                               (struct bytes){(char *)frame->body + sizeof completion,
                                              frame->header.size - sizeof completion});
    if (!frame_read(frame, &notice, sizeof notice) || !is_in_process(run, notice.rank, process))
        return false;
    take_notice(run, &notice);
    return true;
}

void case_reports_take(struct case_run *run, const struct frame *frame)
{
    uint32_t number = frame->header.address.process;
    if (number >= run->processes.count)
        return;
    struct process *process = &run->processes.items[number];
    struct process_status status;
    if (frame->header.type == FRAME_STATUS && frame_read(frame, &status, sizeof status)) {
        case_clock_add_debt(&run->clock, number, status.cpu_wait_ns);
        process->operations_ended = status.operations_ended;
        return;
    }
    run->clock.wake_ns = 0;
    if (frame->header.type == FRAME_GONE)
        take_gone(run, number, frame);
    else if (frame->header.type == FRAME_FAULT)
        outcome_take_fault(run, frame_json(frame, 0));
    else if (frame->header.type == FRAME_SIGNALLED)
        process->awaits_signal = false;
    else if (!run->finding->verdict && !take_report(run, number, frame))
        finding_fail(run->finding, FAILURE_CORRUPT,
                     (struct blame){.rank = (int)process->first_rank},
                     "rank %u sent a report that makes no sense; its memory has been overwritten",
                     process->first_rank);
}
