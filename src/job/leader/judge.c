#include "judge.h"

#include "estate.h"

#include <errno.h>
#include <inttypes.h>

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

static bool fail_wrong_value(struct trial *trial, const struct record *record,
                             const struct message *message, const char *what, uint64_t expected,
                             uint64_t got)
{
    const char *format = text_equal(what, "length") ? "%s %" PRIu64 : "%s %#" PRIx64;
    struct phrase wanted = phrase(format, what, expected);
    struct phrase reported = phrase(format, what, got);
    return trial_fail_operation(trial, record->batch->id, FAILURE_WRONG_RESULT,
                                blame_record(record, wanted.text, reported.text),
                                "%s completed with %s for %s", subject_of(record).text,
                                reported.text, message_text(message).text);
}

static bool fail_mismatch(struct trial *trial, const struct record *record,
                          struct judgement judgement)
{
    struct phrase subject = subject_of(record);
    if (judgement.finding == FINDING_NO_MESSAGE)
        return trial_fail_operation(
            trial, record->batch->id, FAILURE_WRONG_RESULT,
            blame_record(record, "no completion", "ok"),
            "%s completed, though no message that it allows was left to receive", subject.text);
    struct phrase held = message_text(judgement.message);
    if (judgement.finding == FINDING_NOT_ALLOWED)
        return trial_fail_operation(trial, record->batch->id, FAILURE_WRONG_RESULT,
                                    blame_record(record, "a message that it allows", held.text),
                                    "%s holds %s, which its tag or source does not allow",
                                    subject.text, held.text);
    if (judgement.finding == FINDING_SKIPPED_MESSAGE) {
        struct phrase first = message_text(judgement.other_message);
        return trial_fail_operation(trial, record->batch->id, FAILURE_WRONG_RESULT,
                                    blame_record(record, first.text, held.text),
                                    "%s matched out of order: it took %s, but %s was sent first",
                                    subject.text, held.text, first.text);
    }
    return trial_fail_operation(
        trial, record->batch->id, FAILURE_WRONG_RESULT,
        blame_record(record, "receives match in posting order", held.text),
        "%s matched out of order: it took %s, which was due to the earlier %s", subject.text,
        held.text, record_text(judgement.other_receive->owner).text);
}

static bool act_on(struct trial *trial, const struct record *record, struct judgement judgement,
                   const struct sighting *sighting)
{
    const struct message *message = judgement.message;
    switch (judgement.finding) {
    case FINDING_NONE:
        return true;
    case FINDING_WRONG_LENGTH:
        return fail_wrong_value(trial, record, message, "length", message->bytes.size,
                                sighting->length);
    case FINDING_WRONG_TAG:
        return fail_wrong_value(trial, record, message, "tag", message->tag, sighting->tag);
    case FINDING_WRONG_DATA:
        return sighting->has_data
                   ? fail_wrong_value(trial, record, message, "remote CQ data", message->data,
                                      sighting->data)
                   : trial_fail_operation(trial, record->batch->id, FAILURE_WRONG_RESULT,
                                          blame_record(record, "FI_REMOTE_CQ_DATA", "no such flag"),
                                          "%s completed without the remote CQ data of %s",
                                          subject_of(record).text, message_text(message).text);
    case FINDING_WRONG_BYTES:
        return judge_fail_bytes(trial, blame_record(record, NULL, NULL),
                                phrase("%s holds wrong data", subject_of(record).text).text,
                                sighting->contents, judgement.offset,
                                run_from(message->bytes, judgement.offset),
                                record->batch->follows_remap ||
                                    ((const struct record *)message->owner)->batch->follows_remap);
    default:
        return fail_mismatch(trial, record, judgement);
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

static void check_untouched(struct trial *trial, const struct record *record,
                            const struct contents *contents, uint64_t from, const char *what)
{
    const struct memory_range *memory = &record->batch->post.memory;
    uint64_t offset = first_touched_byte(record, contents, from);
    if (offset != CONTENTS_AGREE)
        judge_fail_bytes(trial, blame_record(record, NULL, NULL),
                         phrase("%s %s", subject_of(record).text, what).text, contents, offset,
                         (struct run){memory->size - offset, memory->at + offset, PAYLOAD_BLANK},
                         false);
}

static void judge_success(struct trial *trial, struct record *record,
                          const struct completion *completion, const struct contents *contents)
{
    struct batch *batch = record->batch;
    const struct post_command *post = &batch->post;
    struct matching *matching = &trial->members[batch->rank].matching;
    bool has_bytes = post->kind == OPERATION_RECV && !post->discard;
    struct sighting sighting = {completion->length,          completion->tag,
                                completion->has_data,        completion->data,
                                has_bytes ? contents : NULL, post->discard};
    struct judgement judgement =
        batch->claimed
            ? matching_judge_claim(matching, &record->receive, &batch->claimed->receive, &sighting)
            : matching_judge(matching, &record->receive, &sighting,
                             has_bytes || post->claim || post->discard);
    if (!act_on(trial, record, judgement, &sighting))
        return;
    batch->messages++;
    /* An uncertain message may stand for a shorter one, which did fit. */
    record->is_cut_short |= has_bytes && !judgement.message->uncertain &&
                            judgement.message->bytes.size > post->memory.size;
    if (has_bytes && !post->multi)
        check_untouched(trial, record, contents, completion->length,
                        "was written beyond its message");
}

static void judge_failure(struct trial *trial, struct record *record,
                          const struct completion *completion, const struct contents *contents)
{
    const struct batch *batch = record->batch;
    struct matching *matching = &trial->members[batch->rank].matching;
    if (batch->post.kind == OPERATION_PEEK || batch->claimed)
        return;
    if (completion->status == ECANCELED && record->is_cancelled) {
        if (first_touched_byte(record, contents, 0) == CONTENTS_AGREE)
            return;
        if (!matching_first_allowed(matching, &record->receive)) {
            check_untouched(trial, record, contents, 0,
                            "was cancelled before any match, yet written to");
            return;
        }
    }
    matching_note_failure(matching, &record->receive, contents,
                          abs(completion->status) == STATUS_TRUNCATED);
    if (record->receive.message)
        record->right_bytes = SMALLER(contents_compare(contents, 0, record->receive.message->bytes),
                                      batch->post.memory.size);
}

void judge_completion(struct trial *trial, struct record *record,
                      const struct completion *completion, const struct contents *contents)
{
    record->length = completion->length;
    record->overflow = completion->overflow;
    if (record->batch->post.kind == OPERATION_READ && completion->status == STATUS_OK)
        estate_check_read(trial, record, contents);
    if (!completion->has_message)
        return;
    if (completion->status == STATUS_OK)
        judge_success(trial, record, completion, contents);
    else if (completion->is_last)
        judge_failure(trial, record, completion, contents);
    else
        trial_fail_operation(trial, record->batch->id, FAILURE_WRONG_RESULT,
                             blame_record(record, "ok", status_name(completion->status).text),
                             "%s reported %s for a message", subject_of(record).text,
                             status_name(completion->status).text);
}
