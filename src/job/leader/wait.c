#include "wait.h"

#include "steps.h"

#include <errno.h>
#include <inttypes.h>

struct batch *wait_listed_batch(struct strand *strand, const struct action *action, size_t index)
{
    const char *id = interpreter_listed_id(strand, action, index);
    struct batch *batch = ledger_find(strand->trial->ledger, id);
    if (!batch)
        trial_refuse(strand->trial, action_position(action, FIELD_FOR),
                     "the step with the id '%s' has not run", id);
    return batch;
}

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
    struct phrase got = status_name(record->status);
    struct blame blame = {position, record->batch->rank, expected, got.text};
    if (record->status == STATUS_PENDING)
        return trial_fail(trial, FAILURE_TIMEOUT, blame, "on rank %d, the %s did not complete%s",
                          record->batch->rank, record_text(record).text,
                          explain_pending(trial, record).text);
    return trial_fail(
        trial, FAILURE_WRONG_RESULT, blame, "on rank %d, the %s ended with %s%s instead of %s%s",
        record->batch->rank, record_text(record).text, got.text,
        record->provider_errno && abs(record->provider_errno) != abs(record->status)
            ? phrase(" (prov_errno %d)", record->provider_errno).text
            : "",
        expected, record->status < 0 ? "; an error entry's err must be positive" : "");
}

static bool is_settled(const struct watchlist *list, const struct batch *batch)
{
    return !batch->inspections &&
           (batch_is_over(batch) || (list->counts_messages && batch->messages >= list->messages));
}

static const struct batch *first_unsettled(const struct watchlist *list)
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
    while (first_unsettled(list) && !has_forbidden_end(list, &failures_seen)) {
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
    if (!expectation_allows(expectation, record->status))
        return wait_fail_status(trial, record, position, expectation_text(expectation).text);
    /* Only a scenario that allows the truncation's error too has said that it foresees one. */
    return !record->is_cut_short || expectation_allows(expectation, STATUS_TRUNCATED) ||
           trial_fail(
               trial, FAILURE_WRONG_RESULT,
               (struct blame){position, record->batch->rank, "the whole message", "a part, and ok"},
               "on rank %d, the %s ended with ok, though its message did not fit",
               record->batch->rank, record_text(record).text);
}

/* An operation that ended wrongly is more telling than one left pending because of it. */
static bool judge_statuses(struct trial *trial, const struct watchlist *list,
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
           judge_statuses(strand->trial, list, strand->position);
}

static bool must_complete(const struct trial *trial, const struct record *record)
{
    const struct batch *batch = record->batch;
    const struct member *member = &trial->members[batch->rank];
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

static bool check_number(struct strand *strand, const struct action *action, enum field field,
                         const struct record *record, uint64_t got)
{
    uint64_t expected = action_number(action, field, got);
    const char *name = field_specs[field].name;
    return got == expected ||
           trial_fail(strand->trial,
                      field == FIELD_MESSAGES && got < expected && record->status == STATUS_PENDING
                          ? FAILURE_TIMEOUT
                          : FAILURE_WRONG_RESULT,
                      (struct blame){strand->position, record->batch->rank,
                                     phrase("%s %" PRIu64, name, expected).text,
                                     phrase("%s %" PRIu64, name, got).text},
                      "on rank %d, the %s reported %s %" PRIu64 " instead of %" PRIu64,
                      record->batch->rank, record_text(record).text, name, got, expected);
}

static bool check_message(struct strand *strand, const struct action *action,
                          const struct record *record)
{
    const struct batch *sends =
        ledger_find(strand->trial->ledger, action_text(action, FIELD_MESSAGE));
    const struct message *held = record->receive.message;
    if (!action_has(action, FIELD_MESSAGE) || !held)
        return true;
    const struct record *send = held->owner;
    if (sends && sends->post.count &&
        (send->batch == sends || messages_look_alike(held, &sends->records->message)))
        return true;
    struct phrase got = phrase("rank %d's %s", held->source, record_text(send).text);
    return trial_fail(strand->trial, FAILURE_WRONG_RESULT,
                      (struct blame){strand->position, record->batch->rank,
                                     action_text(action, FIELD_MESSAGE), got.text},
                      "on rank %d, the %s matched %s instead of '%s'", record->batch->rank,
                      record_text(record).text, got.text, action_text(action, FIELD_MESSAGE));
}

/* fi_cq(3) defines an error's len as the bytes placed in the buffer, so they must be there. */
static bool check_truncated_bytes(struct strand *strand, const struct action *action,
                                  const struct record *record)
{
    return !action_has(action, FIELD_LEN) || abs(record->status) != STATUS_TRUNCATED ||
           !record->receive.message || record->right_bytes >= record->length ||
           trial_fail(strand->trial, FAILURE_CORRUPT,
                      (struct blame){strand->position, record->batch->rank, NULL, NULL},
                      "on rank %d, the %s reported len %" PRIu64 ", but holds only %" PRIu64
                      " bytes of its message",
                      record->batch->rank, record_text(record).text, record->length,
                      record->right_bytes);
}

static bool check_details(struct strand *strand, const struct action *action,
                          const struct batch *batch)
{
    if (batch->post.count &&
        !check_number(strand, action, FIELD_MESSAGES, batch->records, batch->messages))
        return false;
    for (const struct record *record = batch->records; record < batch->records + batch->post.count;
         record++)
        if (record->status != STATUS_PENDING &&
            !(check_number(strand, action, FIELD_LEN, record, record->length) &&
              check_number(strand, action, FIELD_OLEN, record, record->overflow) &&
              check_truncated_bytes(strand, action, record) &&
              check_message(strand, action, record)))
            return false;
    return true;
}

static void observe(struct trial *trial, const struct action *action, const struct batch *batch)
{
    bool is_open = expectation_is_open(&action->expectation);
    for (uint32_t i = 0; is_open && i < batch->post.count; i++)
        if (i == 0 || batch->records[i].status != batch->records[i - 1].status)
            trial_observe(trial, batch->id, status_name(batch->records[i].status).text);
    if (action_flag(action, FIELD_VARY))
        json_object_set_new(trial->must_vary, batch->id, json_true());
}

/* Sleeps in fi_cq_sread on the rank of one unsettled batch after another. */
static bool block(struct strand *strand, const struct watchlist *list, int64_t patience_ns,
                  json_t *results)
{
    struct trial *trial = strand->trial;
    int64_t deadline = trial->clock_ns + patience_ns;
    int64_t early_ns = 0;
    int64_t late_ns = 0;
    for (const struct batch *batch; (batch = first_unsettled(list)) && !batch_is_over(batch);) {
        struct command command = {COMMAND_BLOCK,
                                  .block = {operation_is_receiving(batch->post.kind),
                                            LARGER(deadline - trial->clock_ns, 0),
                                            trial->members[batch->rank].completions_seen}};
        struct reply reply = {0};
        if (!strand_ask(strand, batch->rank, command, &reply))
            return false;
        bool expired = json_get_flag(reply.results, "expired");
        early_ns = LARGER(early_ns, json_get_integer(reply.results, "early_ns"));
        late_ns = LARGER(late_ns, json_get_integer(reply.results, "late_ns"));
        json_decref(reply.results);
        if (reply.answer.status)
            return trial_fail(trial, FAILURE_WRONG_RESULT,
                              (struct blame){strand->position, batch->rank,
                                             "an entry, or -FI_EAGAIN",
                                             status_name(-reply.answer.status).text},
                              "on rank %d, %s", batch->rank, reply.answer.text);
        /* The call's timeout is in real time. If the peers were starved for much of it, try again.
         */
        bool had_fair_chance = trial->clock_ns >= deadline - patience_ns / 2;
        if (expired && had_fair_chance && !expectation_allows(list->expectation, STATUS_PENDING))
            return trial_fail(trial, FAILURE_TIMEOUT,
                              (struct blame){strand->position, batch->rank, "a wake-up", "none"},
                              "rank %d slept in fi_cq_sread for all of %s, waiting for the %s",
                              batch->rank, text_duration(patience_ns).text,
                              record_text(batch->records).text);
        if ((expired && had_fair_chance) || reply.is_lost || trial->clock_ns >= deadline)
            break;
    }
    json_set_real(results, "early_ms", (double)early_ns / MILLISECOND);
    json_set_real(results, "late_ms", (double)late_ns / MILLISECOND);
    return wait_for_end(strand, list,
                        first_unsettled(list) && batch_is_over(first_unsettled(list)) ? patience_ns
                                                                                      : 0);
}

static bool list_batches(struct strand *strand, const struct action *action, struct watchlist *list)
{
    for (size_t i = 0; i < node_length(action->operands[FIELD_FOR].node); i++) {
        struct batch *batch = wait_listed_batch(strand, action, i);
        if (!batch ||
            (!batch_is_over(batch) && !interpreter_check_state(strand, action, batch->rank)))
            return false;
        const struct pause_command *paused = &strand->trial->members[batch->rank].paused;
        if (!batch_is_over(batch) && !expectation_allows(&action->expectation, STATUS_PENDING) &&
            (operation_is_receiving(batch->post.kind) ? paused->receive : paused->transmit))
            return trial_refuse(strand->trial, strand->position,
                                "cannot wait for '%s' here: rank %d is not reading that queue",
                                batch->id, batch->rank);
        ARRAY_PUSH(list->batches, batch);
    }
    return true;
}

bool perform_wait(struct strand *strand, const struct action *action)
{
    struct trial *trial = strand->trial;
    struct watchlist list = {.expectation = &action->expectation,
                             .counts_messages = action_has(action, FIELD_MESSAGES),
                             .messages = action_number(action, FIELD_MESSAGES, 0)};
    int64_t patience = interpreter_patience_ns(strand, action);
    if (expectation_allows(&action->expectation, STATUS_PENDING))
        trial_allow(trial, patience);
    else
        patience += ledger_allowance_ns(trial);
    json_t *results = json_object();
    int64_t start = trial->clock_ns;
    bool ok = list_batches(strand, action, &list) &&
              (action_flag(action, FIELD_BLOCK) ? block(strand, &list, patience, results)
                                                : wait_for_end(strand, &list, patience));
    json_set_real(results, "ms", (double)(trial->clock_ns - start) / MILLISECOND);
    trial_keep_results(trial, action_text(action, FIELD_ID), results, true);
    for (size_t i = 0; ok && i < list.batches.count; i++)
        observe(trial, action, list.batches.items[i]);
    ok = ok && judge_statuses(trial, &list, strand->position);
    for (size_t i = 0; ok && i < list.batches.count; i++)
        ok = check_details(strand, action, list.batches.items[i]);
    free(list.batches.items);
    return ok;
}
