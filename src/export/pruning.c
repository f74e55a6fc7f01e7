/* C is cut into paragraphs, and one that defines a function stays only if a later one uses it. */
#include "template.h"

#include "fabdiag/util/file.h"
#include "fabdiag/util/memory.h"
#include "fabdiag/util/text.h"

#include <string.h>

#define IDENTIFIER "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

struct paragraph {
    const char *start;
    const char *end;
    bool is_kept;
};

/* An empty line within a function is followed by an indented one. */
static const char *end_of_paragraph(const char *start)
{
    const char *gap = strstr(start, "\n\n");
    while (gap && gap[2] == ' ')
        gap = strstr(gap + 1, "\n\n");
    return gap ? gap + 1 : start + strlen(start);
}

/* Past a comment, a string, a word, or else one character. */
static const char *end_of_token(const char *at)
{
    if (text_starts_with(at, "/*") && strstr(at + 2, "*/"))
        return strstr(at + 2, "*/") + 2;
    if (*at != '"')
        return at + LARGER(strspn(at, IDENTIFIER), 1);
    for (at++; *at && *at != '"'; at++)
        at += at[0] == '\\' && at[1];
    return at + (*at == '"');
}

/* The name of the static function or function-like macro that it starts with, or "". */
static struct phrase defined_name(const struct paragraph *paragraph)
{
    const char *at = paragraph->start;
    if (text_starts_with(at, "/*"))
        at = end_of_token(at) + 1;
    if (at >= paragraph->end ||
        (!text_starts_with(at, "static ") && !text_starts_with(at, "#define ")))
        return phrase("%s", "");
    const char *end = at + strcspn(at, "(=;\n");
    const char *name = end;
    while (*end == '(' && strchr(IDENTIFIER, name[-1]))
        name--;
    return phrase("%.*s", (int)(end - name), name);
}

static void note_words(const struct paragraph *paragraph, json_t *words)
{
    for (const char *at = paragraph->start; at < paragraph->end; at = end_of_token(at))
        if (strchr(IDENTIFIER, *at))
            json_object_set_new(words, phrase("%.*s", (int)strspn(at, IDENTIFIER), at).text,
                                json_true());
}

char *template_prune(const char *source)
{
    ARRAY(struct paragraph) paragraphs = {0};
    for (const char *at = source; *(at += strspn(at, "\n")); at = end_of_paragraph(at))
        ARRAY_PUSH(paragraphs, (struct paragraph){at, end_of_paragraph(at), false});
    json_t *words = json_object();
    for (size_t i = paragraphs.count; i-- > 0;) {
        struct paragraph *paragraph = &paragraphs.items[i];
        struct phrase name = defined_name(paragraph);
        paragraph->is_kept = !*name.text || json_object_get(words, name.text);
        if (paragraph->is_kept)
            note_words(paragraph, words);
    }
    struct bytes text = {0};
    FILE *stream = memory_stream(&text.data, &text.size);
    ARRAY_EACH(each, paragraphs)
        if (each->is_kept)
            fprintf(stream, "%s%.*s", each == paragraphs.items ? "" : "\n",
                    (int)(each->end - each->start), each->start);
    fclose(stream);
    json_decref(words);
    free(paragraphs.items);
    return text.data;
}
