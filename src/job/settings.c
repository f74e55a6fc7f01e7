#include "settings.h"

#include "fabdiag/util/text.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

json_t *settings_of_environment(void)
{
    json_t *settings = json_object();
    for (char **entry = environ; *entry; entry++) {
        int length = (int)strcspn(*entry, "=");
        struct phrase name = phrase("%.*s", length, *entry);
        /* Results are attached to bug reports, and cxi's collectives take a credential this way. */
        if (strncasecmp(name.text, "FI_", strlen("FI_")) == 0 && (*entry)[length])
            json_set_text(settings, name.text,
                          strstr(name.text, "TOKEN") ? "(hidden)" : *entry + length + 1);
    }
    return settings;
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
