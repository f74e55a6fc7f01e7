/* The `wait` step: its blocking form, and the details that it can ask for. */
#include "fabdiag/model/operations.h"
#include "posting.h"
#include "steps.h"
#include "wait.h"

#include <inttypes.h>

static bool check_number(struct branch *branch, const struct action *action, enum field field,
                         const struct record *record, uint64_t got)
{
    uint64_t expected = action_number(action, field, got);
    const char *name = field_specs[field].name;
    bool is_late = field == FIELD_MESSAGES && got < expected && record->status == STATUS_PENDING;
    return got == expected ||
           finding_fail_operation(
               branch->run->finding, record->batch->id,
               is_late ? FAILURE_TIMEOUT : FAILURE_WRONG_RESULT,
               (struct blame){branch->position, record->batch->rank,
                              phrase("%s %" PRIu64, name, expected).text,
                              phrase("%s %" PRIu64, name, got).text},
               "on rank %d, the %s reported %s %" PRIu64 " instead of %" PRIu64 "%s",
               record->batch->rank, record_text(record).text, name, got, expected,
               is_late ? model_absence_text(branch->run->model, record->batch->rank,
                                            record->batch->post.peer)
                             .text
                       : "");
}

static bool check_message(struct branch *branch, const struct action *action,
                          const struct record *record)
{
    const struct batch *sends =
        operations_find(branch->run->model, action_text(action, FIELD_MESSAGE));
    const struct message *held = record->receive.message;
    if (!action_has(action, FIELD_MESSAGE) || !held)
        return true;
    const struct record *send = held->owner;
    if (sends && sends->post.count &&
        (send->batch == sends || messages_look_alike(held, &sends->records->message)))
        return true;
    struct phrase got = phrase("rank %d's %s", held->source, record_text(send).text);
    return finding_fail_operation(branch->run->finding, record->batch->id, FAILURE_WRONG_RESULT,
                                  (struct blame){branch->position, record->batch->rank,
                                                 action_text(action, FIELD_MESSAGE), got.text},
                                  "on rank %d, the %s matched %s instead of '%s'",
                                  record->batch->rank, record_text(record).text, got.text,
                                  action_text(action, FIELD_MESSAGE));
}

/* fi_cq(3) defines an error's len as the bytes placed in the buffer, so they must be there. */
static bool check_truncated_bytes(struct branch *branch, const struct action *action,
                                  const struct record *record)
{
    return !action_has(action, FIELD_LEN) || abs(record->status) != STATUS_TRUNCATED ||
           !record->receive.message || record->right_bytes >= record->length ||
           finding_fail_operation(branch->run->finding, record->batch->id, FAILURE_CORRUPT,
                                  (struct blame){branch->position, record->batch->rank, NULL, NULL},
                                  "on rank %d, the %s reported len %" PRIu64
                                  ", but holds only %" PRIu64 " bytes of its message",
                                  record->batch->rank, record_text(record).text, record->length,
                                  record->right_bytes);
}

static bool check_details(struct branch *branch, const struct action *action,
                          const struct batch *batch)
{
    if (batch->post.count &&
        !check_number(branch, action, FIELD_MESSAGES, batch->records, batch->messages))
        return false;
    for (const struct record *record = batch->records; record < batch->records + batch->post.count;
         record++)
        if (record->status != STATUS_PENDING &&
            !(check_number(branch, action, FIELD_LEN, record, record->length) &&
              check_number(branch, action, FIELD_OLEN, record, record->overflow) &&
              check_truncated_bytes(branch, action, record) &&
              check_message(branch, action, record)))
            return false;
    return true;
}

static void observe(struct case_run *run, const struct action *action, const struct batch *batch)
{
    bool is_open = expectation_is_open(&action->expectation);
    for (uint32_t i = 0; is_open && i < batch->post.count; i++)
        if (i == 0 || batch->records[i].status != batch->records[i - 1].status)
            notes_observe(&run->notes, batch->id, status_name(batch->records[i].status).text);
    if (action_flag(action, FIELD_VARY))
        json_object_set_new(run->notes.must_vary, batch->id, json_true());
}

/* Its process does nothing else while a rank sleeps, so the scenario may be what kept it waiting.
 */
static bool fail_to_wake(struct branch *branch, const struct batch *batch, uint64_t steps_before,
                         int64_t patience_ns)
{
    struct case_run *run = branch->run;
    const struct process *process = &run->processes.items[run->model->ranks[batch->rank].process];
    if (process->rank_count > 1 || process->steps_sent > steps_before + 1)
        return finding_refuse(
            run->finding, branch->position,
            "while rank %d blocks, its process runs no other rank and no other step", batch->rank);
    return finding_fail_operation(
        run->finding, batch->id, FAILURE_TIMEOUT,
        (struct blame){branch->position, batch->rank, "a wake-up", "none"},
        "rank %d slept in fi_cq_sread for all of %s, waiting for the %s%s", batch->rank,
        text_duration(patience_ns).text, record_text(batch->records).text,
        model_absence_text(run->model, batch->rank, batch->post.peer).text);
}

static void keep_largest_ms(json_t *results, const char *name, int64_t time_ns)
{
    json_set_real(results, name,
                  LARGER(json_get_real(results, name), (double)time_ns / MILLISECOND));
}

static bool block_once(struct branch *branch, const struct batch *batch, int64_t timeout_ns,
                       json_t *results, bool *expired)
{
    struct case_run *run = branch->run;
    struct command command = {COMMAND_BLOCK,
                              .block = {operation_is_receiving(batch->post.kind), timeout_ns,
                                        run->ranks[batch->rank].completions_seen}};
    struct reply reply = {0};
    bool ok = branch_ask(branch, batch->rank, command, &reply);
    *expired = json_get_flag(reply.results, "expired");
    keep_largest_ms(results, "early_ms", json_get_integer(reply.results, "early_ns"));
    keep_largest_ms(results, "late_ms", json_get_integer(reply.results, "late_ns"));
    json_set_integer(results, "etimedout",
                     json_get_integer(results, "etimedout") +
                         json_get_integer(reply.results, "etimedout"));
    json_decref(reply.results);
    return ok && (!reply.answer.status ||
                  finding_fail_operation(run->finding, batch->id, FAILURE_WRONG_RESULT,
                                         (struct blame){branch->position, batch->rank,
                                                        "an entry, or -FI_EAGAIN",
                                                        status_name(-reply.answer.status).text},
                                         "on rank %d, %s", batch->rank, reply.answer.text));
}

/* Sleeps in fi_cq_sread on the rank of one unsettled batch after another. */
static bool block(struct branch *branch, const struct watchlist *list, int64_t patience_ns,
                  json_t *results)
{
    struct case_run *run = branch->run;
    int64_t deadline = run->clock.now_ns + patience_ns;
    const struct batch *batch = NULL;
    json_set_integer(results, "etimedout", 0);
    keep_largest_ms(results, "early_ms", 0);
    keep_largest_ms(results, "late_ms", 0);
    while ((batch = wait_first_unsettled(list)) && !batch_is_over(batch)) {
        uint64_t steps_before =
            run->processes.items[run->model->ranks[batch->rank].process].steps_sent;
        int64_t stopped_before = run->clock.stopped_ns;
        bool expired = false;
        if (!block_once(branch, batch, LARGER(deadline - run->clock.now_ns, 0), results, &expired))
            return false;
        /* The call's timeout is in real time. If the peers were starved for much of it, try again.
         */
        expired &= run->clock.now_ns >= deadline - patience_ns / 2 &&
                   run->clock.stopped_ns == stopped_before;
        if (expired && !expectation_allows(list->expectation, STATUS_PENDING))
            return fail_to_wake(branch, batch, steps_before, patience_ns);
        if (expired || run->clock.now_ns >= deadline)
            return wait_for_end(branch, list, 0);
    }
    return wait_for_end(branch, list, patience_ns);
}

static bool list_batches(struct branch *branch, const struct action *action, struct watchlist *list)
{
    for (size_t i = 0; i < node_length(action->operands[FIELD_FOR].node); i++) {
        struct batch *batch = operand_batch(branch, action, i);
        if (!batch || (!batch_is_over(batch) && !operand_check_state(branch, action, batch->rank)))
            return false;
        if (batch->abandoned && !expectation_allows(&action->expectation, STATUS_PENDING))
            return finding_refuse(
                branch->run->finding, branch->position,
                "cannot wait for '%s' here: its endpoint has gone since it was posted", batch->id);
        const struct pause_command *paused = &branch->run->model->ranks[batch->rank].paused;
        if (!batch_is_over(batch) && !expectation_allows(&action->expectation, STATUS_PENDING) &&
            (operation_is_receiving(batch->post.kind) ? paused->receive : paused->transmit))
            return finding_refuse(branch->run->finding, branch->position,
                                  "cannot wait for '%s' here: rank %d is not reading that queue",
                                  batch->id, batch->rank);
        ARRAY_PUSH(list->batches, batch);
    }
    return true;
}

bool perform_wait(struct branch *branch, const struct action *action)
{
    struct case_run *run = branch->run;
    struct watchlist list = {.expectation = &action->expectation,
                             .counts_messages = action_has(action, FIELD_MESSAGES),
                             .messages = action_number(action, FIELD_MESSAGES, 0)};
    int64_t patience = operand_patience_ns(branch, action);
    if (expectation_allows(&action->expectation, STATUS_PENDING))
        case_clock_allow(&run->clock, patience);
    else
        patience += posting_allowance_ns(run);
    json_t *results = json_object();
    int64_t start = run->clock.now_ns;
    bool ok = list_batches(branch, action, &list) &&
              (action_flag(action, FIELD_BLOCK) ? block(branch, &list, patience, results)
                                                : wait_for_end(branch, &list, patience));
    json_set_real(results, "ms", (double)(run->clock.now_ns - start) / MILLISECOND);
    notes_keep_measures(&run->notes, action_text(action, FIELD_ID), results);
    for (size_t i = 0; ok && i < list.batches.count; i++)
        observe(run, action, list.batches.items[i]);
    ok = ok && wait_judge_statuses(run, &list, branch->position);
    for (size_t i = 0; ok && i < list.batches.count; i++)
        ok = check_details(branch, action, list.batches.items[i]);
    free(list.batches.items);
    return ok;
}
