#include "template.h"

#include "fabdiag/scenario/selection.h"

#include <string.h>

struct expansion {
    const json_t *parts;
    const json_t *features;
    FILE *output;
    struct error *error;
};

struct conditions {
    int depth;
    int false_depth; /* of the outermost that is false, or 0 */
};

/* A condition is one macro, or several joined by ||. */
static bool holds(const json_t *features, char *condition)
{
    bool any = false;
    for (char *word; (word = strsep(&condition, " "));)
        any |= json_object_get(features, word) != NULL;
    return any;
}

/* False if the line is no part of a conditional. */
static bool follow_condition(struct conditions *open, const json_t *features, char *line)
{
    if (text_starts_with(line, "#if USES_")) {
        open->depth++;
        if (!open->false_depth && !holds(features, line))
            open->false_depth = open->depth;
    } else if (open->depth && text_equal(line, "#else")) {
        if (!open->false_depth || open->false_depth == open->depth)
            open->false_depth = open->depth - open->false_depth;
    } else if (open->depth && text_equal(line, "#endif")) {
        if (open->false_depth == open->depth--)
            open->false_depth = 0;
    } else {
        return false;
    }
    return true;
}

static bool read_part(const char *name, struct bytes *contents, struct error *error)
{
    char *path = file_shipped(phrase("data/reproducer/%s", name).text);
    bool ok = path ? file_read(path, DOCUMENT_MAX_BYTES, contents, error)
                   : error_set(error, "data/reproducer/%s is not beside this program", name);
    free(path);
    return ok;
}

static bool expand_part(const struct expansion *expansion, const char *name)
{
    if (json_object_get(expansion->parts, name))
        return fputs(json_get_text(expansion->parts, name), expansion->output) >= 0;
    struct bytes contents;
    if (!read_part(name, &contents, expansion->error))
        return false;
    struct conditions open = {0};
    bool ok = true;
    for (char *rest = contents.data, *line; ok && rest && *rest && (line = strsep(&rest, "\n"));) {
        char included[64];
        if (follow_condition(&open, expansion->features, line) || open.false_depth ||
            text_starts_with(line, "// NOLINT"))
            continue;
        if (sscanf(line, "#include \"%63[^\"]", included) == 1)
            ok = expand_part(expansion, included);
        else
            fprintf(expansion->output, "%s\n", line);
    }
    free(contents.data);
    return ok;
}

char *template_expand(const json_t *parts, const json_t *features, struct error *error)
{
    struct bytes text = {0};
    struct expansion expansion = {parts, features, memory_stream(&text.data, &text.size), error};
    bool ok = expand_part(&expansion, "program.c");
    fclose(expansion.output);
    if (ok)
        return text.data;
    free(text.data);
    return NULL;
}
