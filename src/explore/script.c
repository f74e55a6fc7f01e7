#include "script.h"

#include "fabdiag/util/clock.h"

#include <inttypes.h>

static const char *const outcome_words[] = {"ok",    "FI_ETRUNC", "FI_ECANCELED", "FI_ENOMSG",
                                            "error", "withdrawn", "pending"};

struct writer {
    FILE *stream;
    struct phrase ids[MOST_PLAN_STEPS]; /* by name; empty if no line refers to it */
};

static bool can_share_a_step(const struct plan_step *line, const struct plan_step *next)
{
    return line->kind == next->kind && step_has(line, FIELD_FOR) && line->given == next->given &&
           !(line->values[FIELD_FOR] & next->values[FIELD_FOR]) && line->kind == STEP_WAIT &&
           !step_has(line, FIELD_LEN) && !step_has(line, FIELD_MESSAGES) &&
           !step_has(line, FIELD_BLOCK) &&
           line->values[FIELD_EXPECT] == next->values[FIELD_EXPECT] &&
           line->values[FIELD_WITHIN] == next->values[FIELD_WITHIN];
}

/* The step that starts at *index, which then goes past it. Like waits in a row are one step. */
static struct plan_step take_step(const struct script *script, size_t *index)
{
    struct plan_step step = script->lines[(*index)++];
    while (*index < script->needed && can_share_a_step(&step, &script->lines[*index]))
        step.values[FIELD_FOR] |= script->lines[(*index)++].values[FIELD_FOR];
    return step;
}

size_t script_length(const struct script *script)
{
    size_t length = 0;
    for (size_t index = 0; index < script->needed; length++)
        take_step(script, &index);
    return length;
}

/* A peek that runs out of a short deadline leaves its message to later steps, which would then fail
 * in ways that do not look like lateness. So its answer is checked at once. */
static bool needs_prompt_check(const struct plan_step *line, int64_t deadline_ns)
{
    return deadline_ns && step_peeks(line) && !step_has(line, FIELD_WITHIN);
}

static void choose_ids(struct writer *writer, const struct script *script, size_t count,
                       int64_t deadline_ns)
{
    uint64_t wanted = 0;
    for (const struct plan_step *line = script->lines; line < script->lines + count; line++) {
        wanted |= needs_prompt_check(line, deadline_ns) ? BIT(line->name) : line->values[FIELD_FOR];
        EACH_BIT(field, line->given)
            wanted |= field_specs[field].type == TYPE_REFERENCE ? BIT(line->values[field]) : 0;
    }
    unsigned used[STEP_KIND_COUNT] = {0};
    for (const struct plan_step *line = script->lines; line < script->lines + count; line++) {
        const char *stem = line->kind == STEP_ALLOC      ? "buffer"
                           : line->kind == STEP_REGISTER ? "region"
                                                         : step_specs[line->kind].name;
        bool needs_id = line->kind == STEP_ALLOC || line->kind == STEP_REGISTER;
        if (needs_id || (step_posts(line->kind) && wanted & BIT(line->name)))
            writer->ids[line->name] = phrase("%s%u", stem, ++used[line->kind]);
    }
}

static void write_set(struct writer *writer, uint64_t set, const char *const *words)
{
    bool is_list = set & (set - 1);
    const char *separator = is_list ? "[" : "";
    EACH_BIT(index, set) {
        fprintf(writer->stream, "%s%s", separator, words ? words[index] : writer->ids[index].text);
        separator = ", ";
    }
    fputs(is_list ? "]" : "", writer->stream);
}

static struct phrase time_text(uint64_t time_ns)
{
    return time_ns % MILLISECOND ? phrase("%" PRIu64 "ns", time_ns)
                                 : phrase("%" PRIu64 "ms", time_ns / MILLISECOND);
}

static struct phrase number_text(enum field field, uint64_t value)
{
    if (field_specs[field].type == TYPE_ANY_NUMBER)
        return phrase("%" PRId64, (int64_t)value);
    if (field == FIELD_TAG || field == FIELD_IGNORE || field == FIELD_DATA)
        return phrase(value < 10 ? "%" PRIu64 : "%#" PRIx64, value);
    if (value && value % (1 << 20) == 0)
        return phrase("%" PRIu64 "MiB", value >> 20);
    return value && value % 1024 == 0 ? phrase("%" PRIu64 "KiB", value >> 10)
                                      : phrase("%" PRIu64, value);
}

static void write_value(struct writer *writer, enum field field, uint64_t value)
{
    const struct field_spec *spec = &field_specs[field];
    if (spec->type == TYPE_REFERENCE || spec->type == TYPE_NAME)
        write_set(writer, BIT(value), NULL);
    else if (spec->type == TYPE_REFERENCES || spec->type == TYPE_WORDS)
        write_set(writer, value, spec->words);
    else if (spec->type == TYPE_EXPECTATION)
        write_set(writer, value, outcome_words);
    else
        fputs(spec->type == TYPE_WORD   ? spec->words[value]
              : spec->type == TYPE_FLAG ? "true"
              : spec->type == TYPE_TIME ? time_text(value).text
                                        : number_text(field, value).text,
              writer->stream);
}

static void write_fields(struct writer *writer, const struct plan_step *step)
{
    const char *separator = "{";
    EACH_BIT(field, step->given) {
        fprintf(writer->stream, "%s%s: ", separator, field_specs[field].name);
        write_value(writer, field, step->values[field]);
        separator = ", ";
    }
    fputs("}", writer->stream);
}

static void write_step(struct writer *writer, struct plan_step step, int64_t deadline_ns)
{
    const struct step_spec *spec = &step_specs[step.kind];
    bool has_name = step_posts(step.kind) || step.kind == STEP_ALLOC || step.kind == STEP_REGISTER;
    if (has_name && *writer->ids[step.name].text)
        step_set(&step, FIELD_ID, step.name);
    if (step.values[FIELD_EXPECT] == OUTCOME_OK)
        step_unset(&step, FIELD_EXPECT);
    if (deadline_ns && (step.kind == STEP_WAIT || step_peeks(&step)) &&
        !step_has(&step, FIELD_WITHIN))
        step_set(&step, FIELD_WITHIN, (uint64_t)deadline_ns);
    fprintf(writer->stream, "  - %s: ", spec->name);
    if (step.given == BIT(spec->short_form))
        write_value(writer, spec->short_form, step.values[spec->short_form]);
    else
        write_fields(writer, &step);
    fputs("\n", writer->stream);
}

static void write_keys(FILE *stream, const struct script *script, int64_t deadline_ns)
{
    if (script->ranks > 2)
        fprintf(stream, "ranks: %u\n", script->ranks);
    if (traits_have(script->traits, TRAIT_UNHEARD_DELIVERY))
        fputs("needs: manual-progress\n", stream);
    if (deadline_ns)
        fprintf(stream, "watchdog: %s\n", time_text((uint64_t)deadline_ns).text);
    if (traits_overlap(script->traits, ENDPOINT_TRAITS))
        fprintf(stream, "endpoint:\n%s%s%s",
                traits_have(script->traits, TRAIT_SEPARATE_QUEUES) ? "  cqs: separate\n" : "",
                traits_have(script->traits, TRAIT_REUSE_CONTEXTS) ? "  reuse-contexts: true\n" : "",
                traits_have(script->traits, TRAIT_LAZY_CONNECT) ? "  connect: lazy\n" : "");
    fputs("steps:\n", stream);
}

char *script_text(const struct script *script, int64_t deadline_ns)
{
    char *text = NULL;
    size_t size = 0;
    size_t count = deadline_ns ? script->count : script->needed;
    struct writer writer = {.stream = memory_stream(&text, &size)};
    choose_ids(&writer, script, count, deadline_ns);
    write_keys(writer.stream, script, deadline_ns);
    for (size_t index = 0; index < count;) {
        struct plan_step step = take_step(script, &index);
        write_step(&writer, step, deadline_ns);
        if (needs_prompt_check(&step, deadline_ns))
            write_step(&writer, step_with(STEP_WAIT, FIELD_FOR, BIT(step.name)), deadline_ns);
    }
    fclose(writer.stream);
    return allocated(text);
}
