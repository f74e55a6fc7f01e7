/* The steps on named buffers and their registrations. */
#include "translation.h"

#include <inttypes.h>

uint64_t translation_part_size(struct translation *self, const struct action *action)
{
    uint64_t whole = translation_extent(self, action, action_text(action, FIELD_BUFFER));
    uint64_t at = action_number(action, FIELD_AT, 0);
    uint64_t size = action_number(action, FIELD_SIZE, whole - SMALLER(at, whole));
    if ((at > whole || size > whole - at) && !self->refusals->all.count)
        translation_refuse(self, &action->step->position,
                           "cannot export the step '%s', which reaches beyond its buffer",
                           step_specs[action->step->kind].name);
    return size;
}

static void emit_part(struct translation *self, const struct action *action)
{
    emit_string(self, ".buffer = ", action_text(action, FIELD_BUFFER), "");
    emit_number(self, action, FIELD_AT, "at");
    emit_argument(self, ".size = %" PRIu64, translation_part_size(self, action));
}

void translate_alloc(struct translation *self, const struct action *action)
{
    uint64_t kind = action_number(action, FIELD_KIND, MEMORY_MMAP);
    uint64_t size = action_number(action, FIELD_SIZE, 0);
    const char *word = field_specs[FIELD_KIND].words[kind];
    if (kind == MEMORY_HUGE || kind == MEMORY_DEVICE)
        translation_refuse(self, action_position(action, FIELD_KIND),
                           "cannot export 'kind: %s' of the step 'alloc'", word);
    translation_use(self, word);
    json_set_integer(self->extents, action_text(action, FIELD_ID), (int64_t)size);
    self->buffers += self->rounds;
    self->buffer_bytes += self->rounds * (double)size;
    emit_call(self, "ALLOC");
    emit_string(self, ".id = ", action_text(action, FIELD_ID), "");
    emit_number(self, action, FIELD_RANK, "rank");
    emit_number(self, action, FIELD_SIZE, "size");
    emit_number(self, action, FIELD_MISALIGN, "misalign");
    if (kind != MEMORY_MMAP)
        emit_argument(self, ".%s = true", kind == MEMORY_HEAP ? "on_heap" : "in_memfd");
    emit_end(self);
}

static void emit_call_with_id(struct translation *self, const struct action *action,
                              const char *function, enum field field)
{
    translation_extent(self, action, action_text(action, field));
    emit_call(self, function);
    emit_string(self, "", action_text(action, field), "");
    emit_end(self);
}

void translate_free(struct translation *self, const struct action *action)
{
    emit_call_with_id(self, action, "free_buffer", FIELD_BUFFER);
}

void translate_remap(struct translation *self, const struct action *action)
{
    const char *how = field_specs[FIELD_HOW].words[action_number(action, FIELD_HOW, 0)];
    translation_use(self, how);
    emit_call(self, "REMAP");
    emit_argument(self, "by_%s", c_name(how, false).text);
    emit_part(self, action);
    if (action_flag(action, FIELD_REMAP_VIA)) {
        emit_argument(self, ".by_syscall = true");
        translation_use(self, "syscall");
    }
    emit_end(self);
}

static struct phrase access_flags(uint64_t access)
{
    const char *const *words = field_specs[FIELD_ACCESS].words;
    struct phrase flags = {""};
    for (int bit = 0; words[bit]; bit++)
        if (access & UINT64_C(1) << bit)
            text_append(flags.text, sizeof flags.text, "%sFI_%s", *flags.text ? " | " : "",
                        c_name(words[bit], true).text);
    return access ? flags : phrase("0");
}

void translate_register(struct translation *self, const struct action *action)
{
    if (action->expectation.count > 1 || action->expectation.statuses[0] != STATUS_OK)
        translation_refuse(self, action_position(action, FIELD_EXPECT),
                           "cannot export 'expect' of the step 'register'");
    self->regions += self->rounds;
    emit_call(self, "REGISTER");
    emit_string(self, ".id = ", action_text(action, FIELD_ID), "");
    emit_part(self, action);
    emit_argument(self, ".access = %s",
                  access_flags(action_number(action, FIELD_ACCESS, ACCESS_ALL)).text);
    emit_flag(self, action, FIELD_REUSE_KEY, "reuses_key");
    emit_end(self);
    json_set_integer(self->extents, action_text(action, FIELD_ID),
                     (int64_t)translation_part_size(self, action));
}

void translate_deregister(struct translation *self, const struct action *action)
{
    emit_call_with_id(self, action, "deregister", FIELD_REGION);
}
