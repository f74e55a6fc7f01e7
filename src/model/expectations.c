#include "fabdiag/model/expectations.h"

#include <errno.h>
#include <stdlib.h>

static struct phrase explain_pending(const struct model *model, const struct record *record)
{
    const struct batch *batch = record->batch;
    if (record->is_backlogged)
        return phrase("; libfabric still refuses it with FI_EAGAIN");
    if (operation_is_message(batch->post.kind))
        return phrase(record->message.holder ? ", though the message has been received"
                                             : "; the message has not been received");
    if (!operation_takes_message(batch->post.kind) || record->is_cancelled || batch->claimed)
        return phrase("%s", record->is_cancelled ? ", though it was cancelled" : "");
    const struct message *message =
        matching_first_allowed(&model->ranks[batch->rank].matching, &record->receive);
    if (!message)
        return phrase("; no message that it allows has been sent");
    const struct record *send = message->owner;
    return phrase("; rank %d's %s is %s", message->source, record_text(send).text,
                  status_name(send->status).text);
}

bool expect_fail_status(struct model *model, const struct record *record,
                        const struct position *position, const char *expected)
{
    if (record->status == STATUS_PENDING && record->is_severed && model->has_unforeseen_kill)
        return finding_skip(model->finding, "the %s was cut off when a rank was killed by hand",
                            record_text(record).text);
    struct phrase got = status_name(record->status);
    struct blame blame = {position, record->batch->rank, expected, got.text};
    struct phrase absence =
        model_absence_text(model, record->batch->rank, record->batch->post.peer);
    if (record->status == STATUS_PENDING)
        return finding_fail_operation(model->finding, record->batch->id, FAILURE_TIMEOUT, blame,
                                      "on rank %d, the %s did not complete%s%s",
                                      record->batch->rank, record_text(record).text,
                                      explain_pending(model, record).text, absence.text);
    return finding_fail_operation(
        model->finding, record->batch->id, FAILURE_WRONG_RESULT, blame,
        "on rank %d, the %s ended with %s%s instead of %s%s%s", record->batch->rank,
        record_text(record).text, status_text(record->status).text,
        record->provider_errno && abs(record->provider_errno) != abs(record->status)
            ? phrase(" (prov_errno %d)", record->provider_errno).text
            : "",
        expected, record->status < 0 ? "; an error entry's err must be positive" : "",
        absence.text);
}

bool expect_status(struct model *model, const struct record *record,
                   const struct expectation *expectation, const struct position *position)
{
    if (!(record->is_cancelled ? expectation_allows_exactly : expectation_allows)(expectation,
                                                                                  record->status))
        return expect_fail_status(model, record, position, expectation_text(expectation).text);
    /* Only a scenario that allows the truncation's error too has said that it foresees one. */
    return !record->is_cut_short || expectation_allows(expectation, STATUS_TRUNCATED) ||
           finding_fail_operation(
               model->finding, record->batch->id, FAILURE_WRONG_RESULT,
               (struct blame){position, record->batch->rank, "the whole message", "a part, and ok"},
               "on rank %d, the %s ended with ok, though its message did not fit",
               record->batch->rank, record_text(record).text);
}

bool expect_must_complete(const struct model *model, const struct record *record)
{
    const struct batch *batch = record->batch;
    const struct model_rank *initiator = &model->ranks[batch->rank];
    if (record->is_first_rma_error)
        return !record->is_excused;
    if (record->is_excused ||
        (batch->post.multi && record->status == STATUS_PENDING && !record->is_cancelled) ||
        initiator->may_be_disabled ||
        (batch->post.peer != ANY_PEER && model->ranks[batch->post.peer].may_be_disabled))
        return false;
    if (!operation_takes_message(batch->post.kind) || record->status == STATUS_OK ||
        record->is_cancelled)
        return true;
    /* A receive from any source is as good as from the lost rank whose message it would take. */
    const struct message *message = matching_first_allowed(&initiator->matching, &record->receive);
    const struct record *send = message ? message->owner : NULL;
    return !send || !(send->is_severed || model->ranks[message->source].may_be_disabled);
}

bool expect_leftover(struct model *model, const struct record *record)
{
    static const struct expectation plain = {1, {STATUS_OK}};
    static const struct expectation cancelled = {3, {STATUS_OK, ECANCELED, STATUS_WITHDRAWN}};
    return !expect_must_complete(model, record) ||
           expect_status(model, record, record->is_cancelled ? &cancelled : &plain,
                         record->batch->position);
}
