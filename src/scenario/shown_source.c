#include "fabdiag/scenario/shown_source.h"

#include "fabdiag/util/secrets.h"

#include <string.h>

/* A column counts characters, so in bytes the node starts there or a little later. */
static const char *seek(const char *text, struct position position)
{
    for (int line = 1; line < position.line && strchr(text, '\n'); line++)
        text = strchr(text, '\n') + 1;
    return text + strnlen(text, LARGER(position.column, 1) - 1);
}

/* By place, since the same digits may be a size elsewhere in the file. */
static void mark_secrets(const struct node *env, const char *text, bool *is_secret)
{
    for (size_t i = 0; env && env->kind == NODE_MAP && i < env->count; i++) {
        const struct node *value = env->items[i];
        if (!secret_is_variable(env->keys[i]->text) || strchr(value->text, '$'))
            continue;
        const char *found = strstr(seek(text, value->position), value->text);
        if (found)
            memset(is_secret + (found - text), true, strlen(value->text));
    }
}

char *scenario_shown_source(const struct scenario_file *file)
{
    char *text = document_text(file->source);
    bool *is_secret = allocate(strlen(text) + 1, sizeof *is_secret);
    for (size_t i = 0; i < file->count; i++)
        mark_secrets(node_get(file->scenarios[i].root, "env"), text, is_secret);
    char *shown = NULL;
    size_t size = 0;
    FILE *stream = memory_stream(&shown, &size);
    for (size_t at = 0; text[at]; at++) {
        if (!is_secret[at])
            fputc(text[at], stream);
        else if (!is_secret[at + 1])
            fputs(SECRET_PLACEHOLDER, stream);
    }
    fclose(stream);
    free(is_secret);
    free(text);
    return shown;
}
