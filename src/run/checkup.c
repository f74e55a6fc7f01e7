/* What a node tells `doctor` of itself:
 *   error                         why libfabric did not load; or
 *   libfabric, library, built_in  as in the inventory
 *   endpoints                     each with "provider", "domain", "loopback" and its "nics"
 *   settings                      its FI_* variables
 *   undefined                     those that the library lacks, each with the nearest, or ""
 *   devices                       by provider: "absent", "denied" or "usable"
 *   nics, system                  see host/nics.h and host/system.h
 *   leftovers, shared_memory      see providers/providers.h */
#include "respondent.h"

#include "fabdiag/host/nics.h"
#include "fabdiag/host/system.h"
#include "fabdiag/params/settings.h"
#include "fabdiag/providers/providers.h"

#include <ctype.h>
#include <string.h>

static json_t *nics_behind(const char *sysfs, const char *domain, json_t *by_domain)
{
    if (!json_object_get(by_domain, domain)) {
        json_t *nics = nics_read(sysfs, domain);
        json_t *names = json_child_array(by_domain, domain);
        for (size_t i = 0; i < json_array_size(nics); i++)
            json_add_text(names, json_get_text(json_array_get(nics, i), "name"));
        json_decref(nics);
    }
    return json_object_get(by_domain, domain);
}

static json_t *list_endpoints(const json_t *inventory, const char *sysfs)
{
    json_t *list = json_array();
    json_t *by_domain = json_object();
    const json_t *entry = NULL;
    for (size_t i = 0; (entry = json_array_get(json_object_get(inventory, "endpoints"), i)); i++)
        json_array_append_new(
            list, json_pack("{sOsOsOsO}", "provider", json_object_get(entry, "provider"), "domain",
                            json_object_get(entry, "domain"), "loopback",
                            json_object_get(entry, "loopback"), "nics",
                            nics_behind(sysfs, json_get_text(entry, "domain"), by_domain)));
    json_decref(by_domain);
    return list;
}

/* All the names begin alike, so a third of a name's length would let too much pass for a slip. */
static const char *nearest_variable(const char *name, const json_t *defined)
{
    struct phrase upper = phrase("%s", name);
    for (char *at = upper.text; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    struct suggestion suggestion = {.wrong = upper.text};
    for (size_t i = 0; i < json_array_size(defined); i++)
        suggestion_offer(&suggestion, json_item_text(defined, i));
    return suggestion.nearest && suggestion.distance <= strlen(name) / 4 ? suggestion.nearest : "";
}

static json_t *list_undefined(json_t *settings, const json_t *defined)
{
    json_t *undefined = json_object();
    const char *name = NULL;
    json_t *unused = NULL;
    json_object_foreach(settings, name, unused)
        if (defined && !json_has_text(defined, name))
            json_set_text(undefined, name, nearest_variable(name, defined));
    return undefined;
}

json_t *checkup_make(const struct fork_server *fork_server)
{
    static const char *const of_inventory[] = {"libfabric", "library", "built_in"};
    const struct params *params = fork_server->options->params;
    struct system_roots roots = {params_text(params, PARAM_HOST_SYSFS),
                                 params_text(params, PARAM_HOST_PROCFS),
                                 params_text(params, PARAM_HOST_DEVFS)};
    const json_t *inventory = fork_server->has_failed ? NULL : fork_server->inventory;
    json_t *settings = settings_of_environment();
    json_t *nics = nics_read(roots.sysfs, NULL);
    nics_add_cards(roots.sysfs, nics);
    json_t *checkup = json_pack(
        "{sosososososo}", "endpoints", list_endpoints(inventory, roots.sysfs), "settings", settings,
        "undefined", list_undefined(settings, json_object_get(inventory, "variables")), "nics",
        nics, "system", system_describe(roots), "leftovers",
        provider_count_leftovers(phrase("%s/shm", roots.devfs).text));
    for (size_t i = 0; i < COUNT_OF(of_inventory); i++)
        json_object_set(checkup, of_inventory[i], json_object_get(inventory, of_inventory[i]));
    json_object_set_new(checkup, "shared_memory", shared_memory_measure());
    if (fork_server->has_failed)
        json_set_text(checkup, "error", fork_server->failure.text);
    for (const struct provider *row = provider_rows; row->name; row++)
        if (row->device)
            json_set_text(json_child_object(checkup, "devices"), row->name,
                          system_device_state(roots.devfs, row->device));
    return checkup;
}
