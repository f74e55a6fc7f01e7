#include "wait.h"

#include <errno.h>

static struct phrase explain_pending(const struct trial *trial, const struct record *record)
{
    const struct batch *batch = record->batch;
    if (record->is_backlogged)
        return phrase("; libfabric still refuses it with FI_EAGAIN");
    if (batch->post.kind == OPERATION_SEND)
        return phrase(record->message.holder ? ", though the message has been received"
                                             : "; the message has not been received");
    if (batch->post.kind != OPERATION_RECV || record->is_cancelled || batch->claimed)
        return phrase("%s", record->is_cancelled ? ", though it was cancelled" : "");
    const struct message *message =
        matching_first_allowed(&trial->members[batch->rank].matching, &record->receive);
    if (!message)
        return phrase("; no message that it allows has been sent");
    const struct record *send = message->owner;
    return phrase("; rank %d's %s is %s", message->source, record_text(send).text,
                  status_name(send->status).text);
}

bool wait_fail_status(struct trial *trial, const struct record *record,
                      const struct position *position, const char *expected)
{
    if (record->status == STATUS_PENDING && record->is_severed && trial->hand.has_killed)
        return trial_skip(trial, "the %s was cut off when a rank was killed by hand",
                          record_text(record).text);
    struct phrase got = status_name(record->status);
    struct blame blame = {position, record->batch->rank, expected, got.text};
    struct phrase absence =
        trial_absence_text(trial, record->batch->rank, record->batch->post.peer);
    if (record->status == STATUS_PENDING)
        return trial_fail_operation(trial, record->batch->id, FAILURE_TIMEOUT, blame,
                                    "on rank %d, the %s did not complete%s%s", record->batch->rank,
                                    record_text(record).text, explain_pending(trial, record).text,
                                    absence.text);
    return trial_fail_operation(
        trial, record->batch->id, FAILURE_WRONG_RESULT, blame,
        "on rank %d, the %s ended with %s%s instead of %s%s%s", record->batch->rank,
        record_text(record).text, status_text(record->status).text,
        record->provider_errno && abs(record->provider_errno) != abs(record->status)
            ? phrase(" (prov_errno %d)", record->provider_errno).text
            : "",
        expected, record->status < 0 ? "; an error entry's err must be positive" : "",
        absence.text);
}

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

bool wait_for_end(struct strand *strand, const struct watchlist *list, int64_t patience_ns)
{
    struct trial *trial = strand->trial;
    int64_t deadline = trial->clock_ns + patience_ns;
    uint64_t failures_seen = 0;
    while (wait_first_unsettled(list) && !has_forbidden_end(list, &failures_seen)) {
        if (trial_has_passed(trial, deadline)) {
            if (!strand_synchronise(strand))
                return false;
            if (trial_has_passed(trial, deadline))
                break;
        } else if (!strand_yield_until(strand, deadline)) {
            return false;
        }
    }
    return !trial->outcome;
}

static bool judge_status(struct trial *trial, const struct record *record,
                         const struct expectation *expectation, const struct position *position)
{
    if (!(record->is_cancelled ? expectation_allows_exactly : expectation_allows)(expectation,
                                                                                  record->status))
        return wait_fail_status(trial, record, position, expectation_text(expectation).text);
    /* Only a scenario that allows the truncation's error too has said that it foresees one. */
    return !record->is_cut_short || expectation_allows(expectation, STATUS_TRUNCATED) ||
           trial_fail_operation(
               trial, record->batch->id, FAILURE_WRONG_RESULT,
               (struct blame){position, record->batch->rank, "the whole message", "a part, and ok"},
               "on rank %d, the %s ended with ok, though its message did not fit",
               record->batch->rank, record_text(record).text);
}

/* An operation that ended wrongly is more telling than one left pending because of it. */
bool wait_judge_statuses(struct trial *trial, const struct watchlist *list,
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
                    !judge_status(trial, record, list->expectation, position))
                    return false;
            }
        }
    }
    return true;
}

bool wait_for_success(struct strand *strand, struct watchlist *list, int64_t patience_ns)
{
    static const struct expectation success = {1, {STATUS_OK}};
    list->expectation = &success;
    return wait_for_end(strand, list, patience_ns + ledger_allowance_ns(strand->trial)) &&
           wait_judge_statuses(strand->trial, list, strand->position);
}

static bool must_complete(const struct trial *trial, const struct record *record)
{
    const struct batch *batch = record->batch;
    const struct member *member = &trial->members[batch->rank];
    if (record->is_first_rma_error)
        return !record->is_excused;
    if (record->is_excused ||
        (batch->post.multi && record->status == STATUS_PENDING && !record->is_cancelled) ||
        member->may_be_disabled ||
        (batch->post.peer != ANY_PEER && trial->members[batch->post.peer].may_be_disabled))
        return false;
    if (batch->post.kind != OPERATION_RECV || record->status == STATUS_OK || record->is_cancelled)
        return true;
    /* A receive from any source is as good as from the lost rank whose message it would take. */
    const struct message *message = matching_first_allowed(&member->matching, &record->receive);
    const struct record *send = message ? message->owner : NULL;
    return !send || !(send->is_severed || trial->members[message->source].may_be_disabled);
}

static bool judge_leftover(struct trial *trial, const struct record *record)
{
    static const struct expectation plain = {1, {STATUS_OK}};
    static const struct expectation cancelled = {3, {STATUS_OK, ECANCELED, STATUS_WITHDRAWN}};
    return !must_complete(trial, record) ||
           judge_status(trial, record, record->is_cancelled ? &cancelled : &plain,
                        record->batch->position);
}

bool wait_for_the_rest(struct strand *strand)
{
    struct trial *trial = strand->trial;
    struct watchlist list = {0};
    ARRAY_EACH(record, trial->ledger->records) {
        struct batch *batch = (*record)->batch;
        bool is_listed = list.batches.count && list.batches.items[list.batches.count - 1] == batch;
        if (!is_listed && (batch->inspections ||
                           ((*record)->status == STATUS_PENDING && must_complete(trial, *record))))
            ARRAY_PUSH(list.batches, batch);
    }
    bool ok = true;
    for (int pass = 0; pass < 3 && ok; pass++) {
        /* Ends that are wrong already, then those that the wait brought, then what is left. */
        if (pass == 1)
            ok = wait_for_end(strand, &list,
                              params_deadline_ns(trial->params, PARAM_DEADLINE_WAIT) +
                                  ledger_allowance_ns(trial));
        for (size_t i = 0; ok && i < trial->ledger->records.count; i++)
            if ((trial->ledger->records.items[i]->status == STATUS_PENDING) == (pass == 2))
                ok = judge_leftover(trial, trial->ledger->records.items[i]);
    }
    free(list.batches.items);
    return ok;
}
