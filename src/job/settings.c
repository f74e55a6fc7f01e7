#include "settings.h"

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
