#include "fabdiag/model/model.h"

#include <stdlib.h>

struct model *model_create(uint32_t rank_count, struct finding *finding)
{
    struct model *model = NEW(struct model);
    *model = (struct model){finding, rank_count, allocate(rank_count, sizeof *model->ranks),
                            .log = {.batch_numbers = json_object(), .next_payload = 1}};
    return model;
}

static void free_buffer(struct buffer *buffer)
{
    ARRAY_EACH(use, buffer->uses)
        free(use->expected.parts.items);
    ARRAY_EACH(history, buffer->histories) {
        free((*history)->before.parts.items);
        free((*history)->batches.items);
        free(*history);
    }
    free(buffer->histories.items);
    free(buffer->uses.items);
    free(buffer->contents.parts.items);
    free(buffer);
}

void model_free(struct model *model)
{
    for (uint32_t rank = 0; rank < model->rank_count; rank++) {
        matching_clear(&model->ranks[rank].matching);
        free(model->ranks[rank].peers.items);
    }
    ARRAY_EACH(record, model->log.records)
        if (operation_is_atomic((*record)->batch->post.kind))
            free((*record)->atomic.fetched);
    ARRAY_EACH(batch, model->log.batches)
        free(*batch);
    ARRAY_EACH(buffer, model->memory.buffers)
        free_buffer(*buffer);
    ARRAY_EACH(region, model->memory.regions)
        free(*region);
    ARRAY_EACH(inspection, model->memory.due_inspections)
        free(*inspection);
    json_decref(model->log.batch_numbers);
    free(model->log.batches.items);
    free(model->log.records.items);
    free(model->memory.buffers.items);
    free(model->memory.regions.items);
    free(model->memory.due_inspections.items);
    free(model->ranks);
    free(model);
}

uint32_t model_new_payloads(struct model *model, uint32_t count)
{
    if (model->log.next_payload + count > PAYLOAD_SERIAL_MASK)
        model->log.next_payload = 1;
    model->log.next_payload += count;
    return PAYLOAD_MESSAGE | (model->log.next_payload - count);
}

struct phrase record_text(const struct record *record)
{
    const struct batch *batch = record->batch;
    const struct post_command *post = &batch->post;
    struct phrase text =
        operation_text(post->kind, post->memory.size, post->peer, post->tagged, post->tag);
    if (operation_is_atomic(post->kind))
        text_append(text.text, sizeof text.text, ", %s of %s", atomic_op_names[post->atomic.op],
                    atomic_type_names[post->atomic.type]);
    if (batch->id)
        text_append(text.text, sizeof text.text, " ('%.60s'", batch->id);
    else
        text_append(text.text, sizeof text.text, " (line %d", batch->position->line);
    if (post->count > 1)
        text_append(text.text, sizeof text.text, ", number %td of %u", record - batch->records + 1,
                    post->count);
    text_append(text.text, sizeof text.text, ")");
    return text;
}

void model_leave_unchecked(struct model *model, const char *what)
{
    model->unchecked = model->unchecked ? model->unchecked : what;
}
