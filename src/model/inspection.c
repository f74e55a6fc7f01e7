#include "fabdiag/model/inspection.h"

#include "atomics.h"
#include "explain.h"
#include <stdlib.h>

/* Takes over `expected`. */
static struct inspection *create(struct buffer *buffer, struct memory_range range,
                                 struct extents expected)
{
    struct inspection *inspection =
        allocate(1, sizeof *inspection + expected.parts.count * sizeof(struct extent));
    range.buffer = buffer->number;
    *inspection = (struct inspection){buffer, range, .version = buffer->version,
                                      .count = expected.parts.count};
    for (size_t i = 0; i < expected.parts.count; i++)
        inspection->expected[i] = expected.parts.items[i];
    free(expected.parts.items);
    return inspection;
}

/* False if there is none, or the buffer may have changed since the question. */
static bool load_answer(const struct inspection *inspection, struct bytes answer,
                        struct contents *contents)
{
    return answer.data && inspection->buffer->version == inspection->version &&
           contents_load(contents, answer.data, answer.size);
}

static bool agrees(const struct inspection *inspection, const struct contents *contents,
                   struct extent *wrong)
{
    struct extents expected = {
        {(struct extent *)inspection->expected, inspection->count, inspection->count}};
    return extents_agree(&expected, contents, wrong);
}

static void add_due(struct model *model, struct batch *cause, struct inspection *inspection)
{
    if (model->ranks[inspection->buffer->rank].states & RANK_ABSENT) {
        free(inspection);
        return;
    }
    inspection->cause = cause;
    cause->inspections++;
    ARRAY_PUSH(model->memory.due_inspections, inspection);
}

void inspection_add_due(struct model *model, struct batch *cause, struct buffer *buffer,
                        struct memory_range range)
{
    struct extents expected = {0};
    extents_copy(&buffer->contents, range, false, &expected);
    add_due(model, cause, create(buffer, range, expected));
}

static uint64_t last_atomic_of(const struct atomic_history *history)
{
    return history->batches.items[history->batches.count - 1]->posted_at;
}

struct inspection *inspection_of_history(struct buffer *buffer,
                                         const struct atomic_history *history)
{
    /* One that is in progress would not show its end in the answer, so no bytes are asked for. */
    bool has_bytes = !history->unfinished && history->range.size <= MOST_HISTORY_BYTES;
    struct inspection *inspection = create(
        buffer,
        (struct memory_range){.at = history->range.at, .size = has_bytes ? history->range.size : 0},
        (struct extents){0});
    inspection->last_atomic = last_atomic_of(history);
    return inspection;
}

void inspection_add_due_for_atomics(struct model *model, struct batch *cause, struct buffer *buffer,
                                    const struct atomic_history *history)
{
    add_due(model, cause, inspection_of_history(buffer, history));
}

/* If more atomics have been posted there since, a later inspection judges them all. */
bool inspection_judge_history(struct model *model, const struct inspection *inspection,
                              struct bytes answer, bool is_overdue)
{
    ARRAY_EACH(history, inspection->buffer->histories)
        if (last_atomic_of(*history) == inspection->last_atomic)
            return atomics_judge(model, inspection->buffer, *history, answer, !is_overdue) ||
                   model->finding->verdict;
    return true;
}

void inspection_judge_due(struct model *model, const struct inspection *inspection,
                          struct bytes answer)
{
    const struct buffer *buffer = inspection->buffer;
    const struct batch *write = inspection->cause;
    struct extent wrong;
    struct contents contents;
    inspection->cause->inspections--;
    if (inspection->last_atomic) {
        inspection_judge_history(model, inspection, answer, true);
        return;
    }
    if (!load_answer(inspection, answer, &contents) || agrees(inspection, &contents, &wrong))
        return;
    bool is_missing = wrong.run.payload == write->post.payload;
    struct phrase subject = phrase(
        "rank %d's %s %s '%s'", write->rank, record_text(write->records).text,
        is_missing ? "completed, but has not landed in" : "changed what it had no right to in",
        buffer->name);
    explain_fail_bytes(model, (struct blame){write->position, buffer->rank, NULL, NULL},
                       subject.text, &contents, wrong.at, wrong.run, write->follows_remap);
}

struct inspection *inspection_of_rest(const struct model *model, struct buffer *buffer,
                                      uint64_t from)
{
    struct memory_range range = {.at = from, .size = buffer->size - from};
    struct extents expected = {0};
    extents_copy(&buffer->contents, range, true, &expected);
    /* A write that is on its way is only owed while both of its ends are running. */
    for (size_t i = expected.parts.count; i-- > 0;) {
        const struct extent *extent = &expected.parts.items[i];
        if (extent->is_landing && !(model_rank_is_running(model, extent->writer) &&
                                    model_rank_is_running(model, buffer->rank)))
            ARRAY_REMOVE(expected.parts, i);
    }
    return create(buffer, range, expected);
}

static void note_landings(const struct inspection *inspection, uint64_t size_seen)
{
    for (size_t i = 0; i < inspection->count; i++) {
        struct extent extent = inspection->expected[i];
        if (extent.is_landing && extent.at + extent.run.size <= size_seen)
            extents_set(&inspection->buffer->contents,
                        (struct extent){inspection->range.at + extent.at, extent.run, false,
                                        extent.writer});
    }
}

uint64_t inspection_judge_rest(struct model *model, struct inspection *inspection,
                               struct bytes answer, bool is_overdue)
{
    const struct buffer *buffer = inspection->buffer;
    uint64_t from = inspection->range.at;
    struct extent wrong;
    struct contents contents;
    if (!load_answer(inspection, answer, &contents))
        return buffer->size;
    if (agrees(inspection, &contents, &wrong)) {
        note_landings(inspection, contents_size(&contents));
        return from + LARGER(contents_size(&contents), 1);
    }
    if (wrong.is_landing && !is_overdue)
        return from;
    struct phrase subject =
        phrase("on rank %d, the buffer '%s' %s%s", buffer->rank, buffer->name,
               wrong.is_landing ? "never got a write that had completed" : "has changed",
               from ? phrase(", counting from offset %llu", (unsigned long long)from).text : "");
    explain_fail_bytes(model, (struct blame){buffer->position, buffer->rank, NULL, NULL},
                       subject.text, &contents, wrong.at, wrong.run, buffer->was_remapped);
    return buffer->size;
}
