#include "wait.h"

#include "fabdiag/model/expectations.h"
#include "posting.h"

#include <errno.h>

static bool is_settled(const struct watchlist *list, const struct batch *batch)
{
    return !batch->inspections &&
           (batch_is_over(batch) || (list->counts_messages && batch->messages >= list->messages));
}

const struct batch *wait_first_unsettled(const struct watchlist *list)
{
    ARRAY_EACH(batch, list->batches)
        if (!is_settled(list, *batch))
            return *batch;
    return NULL;
}

/* `failures_seen` saves going through a long batch again while nothing new has failed. */
static bool has_forbidden_end(const struct watchlist *list, uint64_t *failures_seen)
{
    uint64_t failures = 0;
    ARRAY_EACH(batch, list->batches)
        failures += (*batch)->failed;
    if (!list->expectation || failures < 2 * *failures_seen + 1)
        return false;
    *failures_seen = failures;
    ARRAY_EACH(batch, list->batches)
        for (const struct record *record = (*batch)->records;
             record < (*batch)->records + (*batch)->post.count; record++)
            if (record->status != STATUS_PENDING &&
                !expectation_allows(list->expectation, record->status))
                return true;
    return false;
}

bool wait_for_end(struct branch *branch, const struct watchlist *list, int64_t patience_ns)
{
    struct case_run *run = branch->run;
    int64_t deadline = run->clock.now_ns + patience_ns;
    uint64_t failures_seen = 0;
    while (wait_first_unsettled(list) && !has_forbidden_end(list, &failures_seen)) {
        if (case_clock_has_passed(&run->clock, deadline)) {
            if (!branch_synchronise(branch))
                return false;
            if (case_clock_has_passed(&run->clock, deadline))
                break;
        } else if (!branch_yield_until(branch, deadline)) {
            return false;
        }
    }
    return !run->finding->verdict;
}

/* An operation that ended wrongly is more telling than one left pending because of it. */
bool wait_judge_statuses(struct case_run *run, const struct watchlist *list,
                         const struct position *position)
{
    for (int pending = 0; pending <= 1; pending++) {
        ARRAY_EACH(entry, list->batches) {
            struct batch *batch = *entry;
            for (struct record *record = batch->records;
                 record < batch->records + batch->post.count; record++) {
                bool stays_posted = list->counts_messages && record->status == STATUS_PENDING;
                record->is_excused = true;
                if ((record->status == STATUS_PENDING) == pending && !stays_posted &&
                    !expect_status(run->model, record, list->expectation, position))
                    return false;
            }
        }
    }
    return true;
}

bool wait_for_success(struct branch *branch, struct watchlist *list, int64_t patience_ns)
{
    static const struct expectation success = {1, {STATUS_OK}};
    list->expectation = &success;
    return wait_for_end(branch, list, patience_ns + posting_allowance_ns(branch->run)) &&
           wait_judge_statuses(branch->run, list, branch->position);
}

bool wait_for_the_rest(struct branch *branch)
{
    struct case_run *run = branch->run;
    struct watchlist list = {0};
    ARRAY_EACH(record, run->model->log.records) {
        struct batch *batch = (*record)->batch;
        bool is_listed = list.batches.count && list.batches.items[list.batches.count - 1] == batch;
        if (!is_listed && (batch->inspections || ((*record)->status == STATUS_PENDING &&
                                                  expect_must_complete(run->model, *record))))
            ARRAY_PUSH(list.batches, batch);
    }
    bool ok = true;
    for (int pass = 0; pass < 3 && ok; pass++) {
        /* Ends that are wrong already, then those that the wait brought, then what is left. */
        if (pass == 1)
            ok = wait_for_end(branch, &list,
                              params_deadline_ns(run->params, PARAM_DEADLINE_WAIT) +
                                  posting_allowance_ns(run));
        for (size_t i = 0; ok && i < run->model->log.records.count; i++)
            if ((run->model->log.records.items[i]->status == STATUS_PENDING) == (pass == 2))
                ok = expect_leftover(run->model, run->model->log.records.items[i]);
    }
    free(list.batches.items);
    return ok;
}
