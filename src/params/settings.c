#include "fabdiag/params/settings.h"

#include "fabdiag/util/secrets.h"
#include "fabdiag/util/text.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

static json_t *variables_with(const char *prefix)
{
    json_t *variables = json_object();
    for (char **entry = environ; *entry; entry++) {
        int length = (int)strcspn(*entry, "=");
        if (strncasecmp(*entry, prefix, strlen(prefix)) == 0 && (*entry)[length])
            json_set_text(variables, phrase("%.*s", length, *entry).text, *entry + length + 1);
    }
    return variables;
}

json_t *settings_of_environment(void)
{
    json_t *plain = variables_with("FI_");
    json_t *settings = secrets_hidden(plain);
    json_decref(plain);
    return settings;
}

void settings_attach_secrets(json_t *answer)
{
    json_t *plain = variables_with("FI_");
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(plain, name, value)
        if (secret_is_variable(name) && json_string_length(value))
            json_set_text(json_child_object(answer, "secrets"), name,
                          phrase("%x", secret_digest(json_string_value(value))).text);
    json_decref(plain);
}

/* From 1, in the order of their first appearance. */
static int64_t number_of_value(json_t *numbers, const char *value)
{
    if (!json_object_get(numbers, value))
        json_set_integer(numbers, value, (int64_t)json_object_size(numbers) + 1);
    return json_get_integer(numbers, value);
}

void settings_number_secrets(json_t *answers)
{
    json_t *numbers_by_name = json_object();
    json_t *answer = NULL;
    for (size_t i = 0; (answer = json_array_get(answers, i)); i++) {
        json_t *secrets = json_object_get(answer, "secrets");
        for (void *at = json_object_iter(secrets); at; at = json_object_iter_next(secrets, at)) {
            const char *name = json_object_iter_key(at);
            int64_t number = number_of_value(json_child_object(numbers_by_name, name),
                                             json_get_text(secrets, name));
            if (number > 1)
                json_set_text(json_object_get(answer, "settings"), name,
                              phrase("(hidden value %d)", (int)number).text);
        }
        json_object_del(answer, "secrets");
    }
    json_decref(numbers_by_name);
}

void settings_hide_in_log(json_t *lines)
{
    json_t *variables = variables_with("");
    secrets_hide_in_lines(lines, variables);
    json_decref(variables);
}

json_t *settings_in_effect(const json_t *inventory)
{
    json_t *all = settings_of_environment();
    json_t *defined = json_object();
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(all, name, value)
        if (json_has_text(json_object_get(inventory, "variables"), name))
            json_object_set(defined, name, value);
    json_decref(all);
    return defined;
}
