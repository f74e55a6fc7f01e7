#include "fabdiag/util/secrets.h"

#include "fabdiag/util/memory.h"
#include "fabdiag/util/text.h"

#include <fnmatch.h>
#include <string.h>

enum {
    /* A shorter value is in a line by chance, and replacing it there would give it away. */
    SHORTEST_QUOTED_SECRET = 4,
    /* A shorter number may equal a size or a count by chance. */
    SHORTEST_COPIED_NUMBER = 8,
};

bool secret_is_variable(const char *name)
{
    static const char *const patterns[] = {"*UUID*",   "*TOKEN*",      "*SECRET*", "*PASSW*",
                                           "*COOKIE*", "*CREDENTIAL*", "*_KEY",    "*_JKEY",
                                           "*_VNI",    "*_VNIS"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], name, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

const char *secret_shown_value(const char *name, const char *value)
{
    return *value && secret_is_variable(name) ? SECRET_PLACEHOLDER : value;
}

uint32_t secret_digest(const char *value)
{
    uint32_t digest = 2166136261U; /* FNV-1a */
    for (; *value; value++)
        digest = (digest ^ (unsigned char)*value) * 16777619U;
    return digest;
}

static bool repeats_a_secret(const json_t *variables, const char *text)
{
    bool is_number = !text[strspn(text, "0123456789")];
    if (strlen(text) < (is_number ? SHORTEST_COPIED_NUMBER : SHORTEST_QUOTED_SECRET))
        return false;
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach((json_t *)variables, name, value)
        if (text_equal(json_string_value(value), text) && secret_is_variable(name))
            return true;
    return false;
}

json_t *secrets_hidden(const json_t *variables)
{
    json_t *copy = json_copy((json_t *)variables);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach((json_t *)variables, name, value)
        if (json_is_string(value))
            json_set_text(copy, name,
                          repeats_a_secret(variables, json_string_value(value))
                              ? SECRET_PLACEHOLDER
                              : secret_shown_value(name, json_string_value(value)));
    return copy;
}

/* In any letter case, since a provider may print a UUID in its own. */
static json_t *line_without(const char *line, const char *secret)
{
    char *text = NULL;
    FILE *stream = memory_stream(&text, &(size_t){0});
    for (const char *found; (found = strcasestr(line, secret)); line = found + strlen(secret))
        fprintf(stream, "%.*s" SECRET_PLACEHOLDER, (int)(found - line), line);
    fputs(line, stream);
    fclose(stream);
    json_t *clean = json_text(text);
    free(text);
    return clean;
}

void secrets_hide_in_lines(json_t *lines, const json_t *variables)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach((json_t *)variables, name, value) {
        if (!secret_is_variable(name) || json_string_length(value) < SHORTEST_QUOTED_SECRET)
            continue;
        for (size_t i = 0; i < json_array_size(lines); i++)
            json_array_set_new(lines, i,
                               line_without(json_item_text(lines, i), json_string_value(value)));
    }
}
