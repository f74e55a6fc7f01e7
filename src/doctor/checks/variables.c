/* FI_* variables that do nothing, of which libfabric itself never says a word. */
#include "checks.h"

#include <string.h>

static bool reads(const struct provider *traits, const char *variable, const char *owner)
{
    for (const char *const *pattern = traits->ignored_variables; pattern && *pattern; pattern++)
        if (text_matches(*pattern, variable))
            return false;
    if (!owner)
        return traits->uses_core_monitors || !text_starts_with(variable, "FI_MR_CACHE_");
    return provider_has_layers(traits->name, owner) || text_equal(traits->helper, owner) ||
           strstr(owner, "hook");
}

static void check_defined(const struct node_facts *node, const char *variable, const char *owner,
                          struct finding *finding)
{
    static const char *const monitors[] = {"memhooks", "userfaultfd", "kdreg2", "disabled", NULL};
    const char *value = node_setting(node, variable);
    const char *ignorer = NULL;
    bool is_read = false;
    EACH_PRESENT(provider, node)
    {
        is_read |= reads(&provider->traits, variable, owner);
        ignorer = provider->traits.name;
    }
    if (text_equal(variable, "FI_MR_CACHE_MONITOR") && text_index(monitors, value) < 0)
        remark(finding, HEALTH_WARN,
               "Set FI_MR_CACHE_MONITOR to memhooks, userfaultfd, kdreg2 or disabled.",
               "%s=%s is no monitor, and is ignored", variable, value);
    else if (ignorer && !is_read)
        remark(finding, HEALTH_WARN,
               "Unset what is ignored; 'fabdiag params -p NAME' lists what a provider reads.",
               "%s is ignored by %s", variable, ignorer);
    else
        remark(finding, HEALTH_OK, NULL, "%s=%s", variable, value);
}

void check_variables(const struct node_facts *node, struct finding *finding)
{
    const json_t *built_in = node->inventory.built_in;
    const json_t *undefined = node->undefined;
    json_t *settings = node->settings;
    const char *variable = NULL;
    json_t *unused = NULL;
    json_object_foreach(settings, variable, unused) {
        const char *owner = provider_of_variable(variable, built_in);
        const char *nearest = json_get_text(undefined, variable);
        if (!json_object_get(undefined, variable))
            check_defined(node, variable, owner, finding);
        else if (owner && !json_has_text(built_in, owner))
            remark(finding, HEALTH_WARN, "Unset it, or load the libfabric that it is meant for.",
                   "%s is ignored, since this libfabric has no provider '%s'", variable, owner);
        else if (*nearest)
            remark(finding, HEALTH_WARN, phrase("Rename %s to %s.", variable, nearest).text,
                   "%s is not a variable of this libfabric; did you mean %s?", variable, nearest);
        else
            remark(finding, HEALTH_WARN, "See 'fabdiag params' for those that it has.",
                   "%s is not a variable of this libfabric", variable);
    }
    if (!json_object_size(settings))
        remark(finding, HEALTH_OK, NULL, "no FI_* variable is set");
    for (size_t i = 0; i < json_array_size(node->differences); i++)
        remark(finding, HEALTH_WARN,
               "Give every task the same FI_* variables, unless each is meant to have its own.",
               "%s", json_get_text(json_array_get(node->differences, i), "tasks"));
}
