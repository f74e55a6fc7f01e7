#include "fabdiag/scenario/shown_source.h"

#include "fabdiag/util/secrets.h"

#include <ctype.h>
#include <string.h>

/* A column counts characters, so in bytes the node starts there or a little later. */
static const char *seek(const char *text, struct position position)
{
    for (int line = 1; line < position.line && strchr(text, '\n'); line++)
        text = strchr(text, '\n') + 1;
    return text + strnlen(text, LARGER(position.column, 1) - 1);
}

static bool mentions(const struct node *node, const char *variable)
{
    for (size_t i = 0; i < node->count; i++)
        if (mentions(node->items[i], variable))
            return true;
    for (const char *at = node->text; (at = strchr(at, '$'));) {
        if (!text_starts_with(++at, variable))
            continue;
        unsigned char next = (unsigned char)at[strlen(variable)];
        if (!isalnum(next) && next != '_')
            return true;
    }
    return false;
}

static void follow_variables(const struct scenario *scenario, const struct node *node,
                             bool *is_secret)
{
    for (size_t i = 0; i < scenario->variable_count; i++) {
        if (is_secret[i] || !mentions(node, scenario->variables[i].name))
            continue;
        is_secret[i] = true;
        follow_variables(scenario, scenario->variables[i].values, is_secret);
    }
}

bool *scenario_secret_variables(const struct scenario *scenario)
{
    bool *is_secret = allocate(scenario->variable_count, sizeof *is_secret);
    const struct node *env = node_get(scenario->root, "env");
    for (size_t i = 0; env && env->kind == NODE_MAP && i < env->count; i++)
        if (secret_is_variable(env->keys[i]->text))
            follow_variables(scenario, env->items[i], is_secret);
    return is_secret;
}

/* By place, since the same digits may be a size elsewhere in the file. */
static void mark_values(const struct node *node, const char *text, bool *is_secret)
{
    for (size_t i = 0; i < node->count; i++)
        mark_values(node->items[i], text, is_secret);
    const char *found =
        strchr(node->text, '$') ? NULL : strstr(seek(text, node->position), node->text);
    if (found)
        memset(is_secret + (found - text), true, strlen(node->text));
}

static void mark_environment(const struct node *env, const char *text, bool *is_secret)
{
    size_t count = env && env->kind == NODE_MAP ? env->count : 0;
    json_t *plain = json_object();
    for (size_t i = 0; i < count; i++)
        json_set_text(plain, env->keys[i]->text, env->items[i]->text);
    json_t *shown = secrets_hidden(plain);
    for (size_t i = 0; i < count; i++)
        if (text_equal(json_get_text(shown, env->keys[i]->text), SECRET_PLACEHOLDER))
            mark_values(env->items[i], text, is_secret);
    json_decref(shown);
    json_decref(plain);
}

static void mark_secrets(const struct scenario *scenario, const char *text, bool *is_secret)
{
    mark_environment(node_get(scenario->root, "env"), text, is_secret);
    bool *variables = scenario_secret_variables(scenario);
    for (size_t i = 0; i < scenario->variable_count; i++)
        if (variables[i])
            mark_values(node_get(scenario->root, "matrix")->items[i], text, is_secret);
    free(variables);
}

char *scenario_shown_source(const struct scenario_file *file)
{
    char *text = document_text(file->source);
    bool *is_secret = allocate(strlen(text) + 1, sizeof *is_secret);
    for (size_t i = 0; i < file->count; i++)
        mark_secrets(&file->scenarios[i], text, is_secret);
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
