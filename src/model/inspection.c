#include "fabdiag/model/inspection.h"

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

static bool agrees(const struct inspection *inspection, const struct contents *contents,
                   struct extent *wrong)
{
    struct extents expected = {
        {(struct extent *)inspection->expected, inspection->count, inspection->count}};
    return extents_agree(&expected, contents, wrong);
}

void inspection_add_due(struct model *model, struct batch *cause, struct buffer *buffer,
                        struct memory_range range)
{
    if (model->ranks[buffer->rank].states & RANK_ABSENT)
        return;
    struct extents expected = {0};
    extents_copy(&buffer->contents, range, false, &expected);
    struct inspection *inspection = create(buffer, range, expected);
    inspection->cause = cause;
    cause->inspections++;
    ARRAY_PUSH(model->memory.due_inspections, inspection);
}

void inspection_judge_due(struct model *model, const struct inspection *inspection,
                          const struct contents *contents)
{
    const struct buffer *buffer = inspection->buffer;
    const struct batch *write = inspection->cause;
    struct extent wrong;
    inspection->cause->inspections--;
    if (!contents || buffer->version != inspection->version || agrees(inspection, contents, &wrong))
        return;
    bool is_missing = wrong.run.payload == write->post.payload;
    struct phrase subject = phrase(
        "rank %d's %s %s '%s'", write->rank, record_text(write->records).text,
        is_missing ? "completed, but has not landed in" : "changed what it had no right to in",
        buffer->name);
    explain_fail_bytes(model, (struct blame){write->position, buffer->rank, NULL, NULL},
                       subject.text, contents, wrong.at, wrong.run, write->follows_remap);
}

static bool can_progress(const struct model *model, int rank)
{
    return !model->ranks[rank].states && !model->ranks[rank].may_be_disabled;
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
        if (extent->is_landing &&
            !(can_progress(model, extent->writer) && can_progress(model, buffer->rank)))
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
                               const struct contents *contents, bool is_overdue)
{
    const struct buffer *buffer = inspection->buffer;
    uint64_t from = inspection->range.at;
    struct extent wrong;
    if (!contents || buffer->version != inspection->version)
        return buffer->size;
    if (agrees(inspection, contents, &wrong)) {
        note_landings(inspection, contents_size(contents));
        return from + LARGER(contents_size(contents), 1);
    }
    if (wrong.is_landing && !is_overdue)
        return from;
    struct phrase subject =
        phrase("on rank %d, the buffer '%s' %s%s", buffer->rank, buffer->name,
               wrong.is_landing ? "never got a write that had completed" : "has changed",
               from ? phrase(", counting from offset %llu", (unsigned long long)from).text : "");
    explain_fail_bytes(model, (struct blame){buffer->position, buffer->rank, NULL, NULL},
                       subject.text, contents, wrong.at, wrong.run, buffer->was_remapped);
    return buffer->size;
}
