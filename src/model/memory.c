#include "fabdiag/model/memory.h"

#include "atomics.h"
#include "fabdiag/model/atomic_value.h"
#include "memory_use.h"

#include <inttypes.h>

struct buffer *memory_add_buffer(struct model *model, struct buffer buffer)
{
    struct buffer *kept = NEW(struct buffer);
    *kept = buffer;
    kept->number = (int32_t)model->memory.buffers.count;
    kept->process = model->ranks[buffer.rank].process;
    ARRAY_PUSH(model->memory.buffers, kept);
    return kept;
}

struct region *memory_add_region(struct model *model, struct region region)
{
    struct region *kept = NEW(struct region);
    *kept = region;
    kept->number = (int32_t)model->memory.regions.count;
    ARRAY_PUSH(model->memory.regions, kept);
    return kept;
}

struct buffer *memory_find_buffer(const struct model *model, const char *name)
{
    for (size_t i = model->memory.buffers.count; i-- > 0;)
        if (text_equal(model->memory.buffers.items[i]->name, name))
            return model->memory.buffers.items[i];
    return NULL;
}

struct region *memory_find_region(const struct model *model, const char *name)
{
    for (size_t i = model->memory.regions.count; i-- > 0;)
        if (text_equal(model->memory.regions.items[i]->name, name))
            return model->memory.regions.items[i];
    return NULL;
}

uint32_t memory_fill(struct model *model, struct buffer *buffer, struct memory_range range)
{
    uint32_t payload = model_new_payloads(model, 1);
    atomics_abandon(model, buffer, range);
    bool is_contested = memory_contest(buffer, &(struct use){.range = range, .writes = true}) ||
                        extents_has_landing(&buffer->contents, range);
    buffer->version++;
    extents_forget(&buffer->contents, range);
    if (!is_contested)
        extents_set(&buffer->contents,
                    (struct extent){range.at, .run = {range.size, range.at, payload}});
    return payload;
}

bool memory_awaits_landing(const struct region *region)
{
    ARRAY_EACH(history, region->buffer->histories)
        if (ranges_overlap((*history)->range, region->range))
            return true;
    return extents_has_landing(&region->buffer->contents, region->range);
}

void memory_close_region(struct region *region)
{
    extents_forget_landings(&region->buffer->contents, region->range, NONE);
    region->is_open = false;
}

void memory_lose_process(struct model *model, uint32_t process)
{
    ARRAY_EACH(buffer, model->memory.buffers) {
        if ((*buffer)->process != process)
            continue;
        (*buffer)->is_gone = true;
        atomics_abandon(model, *buffer, (struct memory_range){.size = (*buffer)->size});
    }
}

bool memory_check_owner(struct model *model, const struct position *position,
                        const struct buffer *buffer, int rank)
{
    return buffer->process == model->ranks[rank].process ||
           finding_refuse(model->finding, position,
                          "the buffer '%s' is in another process than rank %d", buffer->name, rank);
}

bool memory_check_idle(struct model *model, struct attempt step, const struct buffer *buffer,
                       struct memory_range range, bool writes)
{
    ARRAY_EACH(use, buffer->uses)
        if (!use->is_remote && (writes || use->writes) && ranges_overlap(use->range, range))
            return finding_refuse(model->finding, step.position,
                                  "cannot %s here: '%s' is busy with the %s; wait for that first",
                                  step.name, buffer->name, record_text(use->batch->records).text);
    return true;
}

/* What a remap of the range really replaces. */
static struct memory_range whole_pages(const struct buffer *buffer, struct memory_range range,
                                       uint64_t page)
{
    uint64_t lead = SMALLER((buffer->misalignment + range.at) % page, range.at);
    uint64_t tail = (page - (buffer->misalignment + range.at + range.size) % page) % page;
    return (struct memory_range){range.buffer, range.at - lead, lead + range.size + tail};
}

bool memory_check_unregistered(struct model *model, struct attempt step,
                               const struct buffer *buffer, struct memory_range range,
                               uint64_t page_size)
{
    range = whole_pages(buffer, range, page_size);
    ARRAY_EACH(entry, model->memory.regions) {
        const struct region *region = *entry;
        if (region->buffer == buffer && region->is_open && ranges_overlap(region->range, range))
            return finding_refuse(
                model->finding, step.position,
                "cannot %s '%s' while it is registered as '%s'; deregister that first", step.name,
                buffer->name, region->name);
    }
    return true;
}

bool memory_check_unused(struct model *model, const struct position *position,
                         const struct region *region)
{
    ARRAY_EACH(use, region->buffer->uses)
        if (!use->is_remote && ranges_overlap(use->range, region->range) &&
            !use->batch->post.withhold_registration)
            return finding_refuse(
                model->finding, position,
                "cannot deregister '%s' while the %s uses it; wait for that first", region->name,
                record_text(use->batch->records).text);
    return true;
}

bool memory_check_aligned(struct model *model, const struct position *position,
                          const struct region *region, const struct post_command *post)
{
    uint64_t at = region->buffer->misalignment + region->range.at + post->region_offset;
    size_t alignment = atomic_type_alignment(post->atomic.type);
    return at % alignment == 0 ||
           finding_refuse(
               model->finding, position,
               "an element of %s must lie at a multiple of %zu bytes, and this is %" PRIu64
               " past one",
               atomic_type_names[post->atomic.type], alignment, at % alignment);
}
