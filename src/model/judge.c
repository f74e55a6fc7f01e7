#include "judge.h"

#include "explain.h"
#include "memory_use.h"
#include <inttypes.h>
#include <stdlib.h>

static struct blame blame_record(const struct record *record, const char *expected, const char *got)
{
    return (struct blame){record->batch->position, record->batch->rank, expected, got};
}

static struct phrase subject_of(const struct record *record)
{
    return phrase("on rank %d, the %s", record->batch->rank, record_text(record).text);
}

static struct phrase message_text(const struct message *message)
{
    return phrase("rank %d's %s", message->source, record_text(message->owner).text);
}

static struct run run_from(struct run run, uint64_t offset)
{
    return (struct run){run.size - offset, run.origin + offset, run.payload};
}

static bool fail_wrong_value(struct model *model, const struct record *record,
                             const struct message *message, const char *what, uint64_t expected,
                             uint64_t got)
{
    const char *format = text_equal(what, "length") ? "%s %" PRIu64 : "%s %#" PRIx64;
    struct phrase wanted = phrase(format, what, expected);
    struct phrase reported = phrase(format, what, got);
    return finding_fail_operation(model->finding, record->batch->id, FAILURE_WRONG_RESULT,
                                  blame_record(record, wanted.text, reported.text),
                                  "%s completed with %s for %s", subject_of(record).text,
                                  reported.text, message_text(message).text);
}

static bool fail_mismatch(struct model *model, const struct record *record,
                          struct judgement judgement)
{
    struct phrase subject = subject_of(record);
    if (judgement.mismatch == MISMATCH_NO_MESSAGE)
        return finding_fail_operation(
            model->finding, record->batch->id, FAILURE_WRONG_RESULT,
            blame_record(record, "no completion", "ok"),
            "%s completed, though no message that it allows was left to receive", subject.text);
    struct phrase held = message_text(judgement.message);
    if (judgement.mismatch == MISMATCH_NOT_ALLOWED)
        return finding_fail_operation(model->finding, record->batch->id, FAILURE_WRONG_RESULT,
                                      blame_record(record, "a message that it allows", held.text),
                                      "%s holds %s, which its tag or source does not allow",
                                      subject.text, held.text);
    if (judgement.mismatch == MISMATCH_SKIPPED_MESSAGE) {
        struct phrase first = message_text(judgement.other_message);
        return finding_fail_operation(model->finding, record->batch->id, FAILURE_WRONG_RESULT,
                                      blame_record(record, first.text, held.text),
                                      "%s matched out of order: it took %s, but %s was sent first",
                                      subject.text, held.text, first.text);
    }
    return finding_fail_operation(
        model->finding, record->batch->id, FAILURE_WRONG_RESULT,
        blame_record(record, "receives match in posting order", held.text),
        "%s matched out of order: it took %s, which was due to the earlier %s", subject.text,
        held.text, record_text(judgement.other_receive->owner).text);
}

static bool act_on(struct model *model, const struct record *record, struct judgement judgement,
                   const struct sighting *sighting)
{
    const struct message *message = judgement.message;
    switch (judgement.mismatch) {
    case MISMATCH_NONE:
        return true;
    case MISMATCH_WRONG_LENGTH:
        return fail_wrong_value(model, record, message, "length", message->bytes.size,
                                sighting->length);
    case MISMATCH_WRONG_TAG:
        return fail_wrong_value(model, record, message, "tag", message->tag, sighting->tag);
    case MISMATCH_WRONG_DATA:
        return sighting->has_data ? fail_wrong_value(model, record, message, "remote CQ data",
                                                     message->data, sighting->data)
                                  : finding_fail_operation(
                                        model->finding, record->batch->id, FAILURE_WRONG_RESULT,
                                        blame_record(record, "FI_REMOTE_CQ_DATA", "no such flag"),
                                        "%s completed without the remote CQ data of %s",
                                        subject_of(record).text, message_text(message).text);
    case MISMATCH_WRONG_BYTES:
        return explain_fail_bytes(
            model, blame_record(record, NULL, NULL),
            phrase("%s holds wrong data", subject_of(record).text).text, sighting->contents,
            judgement.offset, run_from(message->bytes, judgement.offset),
            record->batch->follows_remap ||
                ((const struct record *)message->owner)->batch->follows_remap);
    default:
        return fail_mismatch(model, record, judgement);
    }
}

static uint64_t first_touched_byte(const struct record *record, const struct contents *contents,
                                   uint64_t from)
{
    const struct memory_range *memory = &record->batch->post.memory;
    return from >= memory->size ? CONTENTS_AGREE
                                : contents_compare(contents, from,
                                                   (struct run){memory->size - from,
                                                                memory->at + from, PAYLOAD_BLANK});
}

static void check_untouched(struct model *model, const struct record *record,
                            const struct contents *contents, uint64_t from, const char *what)
{
    const struct memory_range *memory = &record->batch->post.memory;
    uint64_t offset = first_touched_byte(record, contents, from);
    if (offset != CONTENTS_AGREE)
        explain_fail_bytes(model, blame_record(record, NULL, NULL),
                           phrase("%s %s", subject_of(record).text, what).text, contents, offset,
                           (struct run){memory->size - offset, memory->at + offset, PAYLOAD_BLANK},
                           false);
}

static void judge_success(struct model *model, struct record *record,
                          const struct completion *completion, const struct contents *contents)
{
    struct batch *batch = record->batch;
    const struct post_command *post = &batch->post;
    struct matching *matching = &model->ranks[batch->rank].matching;
    bool has_bytes = operation_takes_message(post->kind) && !post->discard;
    struct sighting sighting = {completion->length,          completion->tag,
                                completion->has_data,        completion->data,
                                has_bytes ? contents : NULL, post->discard};
    struct judgement judgement =
        batch->claimed
            ? matching_judge_claim(matching, &record->receive, &batch->claimed->receive, &sighting)
            : matching_judge(matching, &record->receive, &sighting,
                             has_bytes || post->claim || post->discard);
    if (!act_on(model, record, judgement, &sighting))
        return;
    batch->messages++;
    if (has_bytes && !judgement.message->uncertain)
        memory_take_message(model, batch, ((const struct record *)judgement.message->owner)->batch);
    /* An uncertain message may stand for a shorter one, which did fit. */
    record->is_cut_short |= has_bytes && !judgement.message->uncertain &&
                            judgement.message->bytes.size > post->memory.size;
    if (has_bytes && !post->multi)
        check_untouched(model, record, contents, completion->length,
                        "was written beyond its message");
}

static void judge_failure(struct model *model, struct record *record,
                          const struct completion *completion, const struct contents *contents)
{
    const struct batch *batch = record->batch;
    struct matching *matching = &model->ranks[batch->rank].matching;
    if (!operation_takes_message(batch->post.kind) || batch->claimed)
        return;
    if (completion->status == ECANCELED && record->is_cancelled) {
        if (first_touched_byte(record, contents, 0) == CONTENTS_AGREE)
            return;
        if (!matching_first_allowed(matching, &record->receive)) {
            check_untouched(model, record, contents, 0,
                            "was cancelled before any match, yet written to");
            return;
        }
    }
    matching_note_failure(matching, &record->receive, contents,
                          abs(completion->status) == STATUS_TRUNCATED);
    if (record->receive.message && record->receive.message->has_unknown_bytes)
        record->right_bytes = batch->post.memory.size;
    else if (record->receive.message)
        record->right_bytes = SMALLER(contents_compare(contents, 0, record->receive.message->bytes),
                                      batch->post.memory.size);
}

void judge_completion(struct model *model, struct record *record,
                      const struct completion *completion, const struct contents *contents)
{
    record->length = completion->length;
    record->overflow = completion->overflow;
    if (operation_reads_remote(record->batch->post.kind) && completion->status == STATUS_OK)
        memory_check_read(model, record, contents);
    if (!completion->has_message)
        return;
    if (completion->status == STATUS_OK)
        judge_success(model, record, completion, contents);
    else if (completion->is_last)
        judge_failure(model, record, completion, contents);
    else
        finding_fail_operation(model->finding, record->batch->id, FAILURE_WRONG_RESULT,
                               blame_record(record, "ok", status_name(completion->status).text),
                               "%s reported %s for a message", subject_of(record).text,
                               status_name(completion->status).text);
}
