#include "translation.h"

#include "fabdiag/util/clock.h"
#include "quoting.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

enum {
    MOST_REFUSALS = 20
};

struct phrase c_name(const char *word, bool in_capitals)
{
    struct phrase name = phrase("%s", word);
    for (char *at = name.text; *at; at++)
        *at = *at == '-' ? '_' : in_capitals ? toupper(*at) : *at;
    return name;
}

struct phrase c_milliseconds(int64_t time_ns)
{
    return phrase("%.12g", (double)time_ns / MILLISECOND);
}

void translation_use(struct translation *self, const char *word)
{
    json_object_set_new(self->features, phrase("USES_%s", c_name(word, true).text).text,
                        json_true());
}

void translation_refuse(struct translation *self, const struct position *position,
                        const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    struct error refusal;
    error_describe(&refusal, position, "%s", text);
    ARRAY_EACH(earlier, self->refusals->all)
        if (text_equal(earlier->text, refusal.text))
            return;
    if (self->refusals->all.count < MOST_REFUSALS)
        ARRAY_PUSH(self->refusals->all, refusal);
}

uint64_t translation_extent(struct translation *self, const struct action *action, const char *id)
{
    /* After a refusal, the id may well be that step's. */
    if (!json_object_get(self->extents, id) && !self->refusals->all.count)
        translation_refuse(self, &action->step->position,
                           "cannot export the step '%s': no step with the id '%s' has run",
                           step_specs[action->step->kind].name, id);
    return (uint64_t)json_get_integer(self->extents, id);
}

void emit_line(struct translation *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(self->output, "%*s", self->depth * INDENT_COLUMNS, "");
    vfprintf(self->output, format, arguments);
    fputc('\n', self->output);
    va_end(arguments);
}

void emit_call(struct translation *self, const char *name)
{
    self->column = fprintf(self->output, "%*s%s(", self->depth * INDENT_COLUMNS, "", name);
    self->has_argument = false;
}

void emit_argument(struct translation *self, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    allocated(length < 0 ? NULL : text);
    if (self->has_argument && self->column + length + (int)strlen(", );") > LINE_COLUMNS)
        self->column = fprintf(self->output, ",\n%*s", (self->depth + 1) * INDENT_COLUMNS, "") - 2;
    else if (self->has_argument)
        self->column += fprintf(self->output, ", ");
    self->column += fprintf(self->output, "%s", text);
    self->has_argument = true;
    free(text);
}

void emit_string(struct translation *self, const char *before, const char *text, const char *after)
{
    char *literal = quote_c_string(text);
    emit_argument(self, "%s%s%s", before, literal, after);
    free(literal);
}

void emit_number(struct translation *self, const struct action *action, enum field field,
                 const char *member)
{
    uint64_t number = action_number(action, field, 0);
    if (!action_has(action, field))
        return;
    if (number > INT32_MAX || field == FIELD_IGNORE)
        emit_argument(self, ".%s = %#" PRIx64, member, number);
    else
        emit_argument(self, ".%s = %" PRIu64, member, number);
    translation_use(self, field_specs[field].name);
}

void emit_flag(struct translation *self, const struct action *action, enum field field,
               const char *member)
{
    if (!action_flag(action, field))
        return;
    emit_argument(self, ".%s = true", member);
    translation_use(self, field_specs[field].name);
}

void emit_patience(struct translation *self, const struct action *action)
{
    int64_t within_ns =
        params_scale(self->bug->params, (int64_t)action_number(action, FIELD_WITHIN, 0));
    emit_argument(self, ".within_ms = %s",
                  action_has(action, FIELD_WITHIN) ? c_milliseconds(within_ns).text : "WAIT_MS");
}

void emit_end(struct translation *self)
{
    fputs(");\n", self->output);
}
