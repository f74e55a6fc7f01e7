/* What a node adds to its profile for `doctor`, which node_decode reads. Its "endpoints" are the
 * inventory's, with only their names and the "nics" behind them. */
#include "fabdiag/doctor/doctor.h"

#include "fabdiag/host/nics.h"
#include "fabdiag/params/settings.h"
#include "facts.h"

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

static json_t *list_endpoints(const struct inventory *inventory, const char *sysfs)
{
    json_t *list = json_array();
    json_t *by_domain = json_object();
    ARRAY_EACH(offer, inventory->offers)
        json_array_append_new(list, json_pack("{sssssO}", "provider", offer->provider, "domain",
                                              offer->domain, "nics",
                                              nics_behind(sysfs, offer->domain, by_domain)));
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

static json_t *list_undefined(const json_t *defined)
{
    json_t *settings = settings_of_environment();
    json_t *undefined = json_object();
    const char *name = NULL;
    json_t *unused = NULL;
    json_object_foreach(settings, name, unused)
        if (defined && !json_has_text(defined, name))
            json_set_text(undefined, name, nearest_variable(name, defined));
    json_decref(settings);
    return undefined;
}

json_t *doctor_describe_node(const struct params *params, const json_t *inventory)
{
    struct system_roots roots = {params_text(params, PARAM_HOST_SYSFS),
                                 params_text(params, PARAM_HOST_PROCFS),
                                 params_text(params, PARAM_HOST_DEVFS)};
    struct system_facts system = system_describe(roots);
    struct inventory loaded = inventory_read(inventory);
    json_t *nics = nics_read(roots.sysfs, NULL);
    nics_add_cards(roots.sysfs, nics);
    json_t *facts = json_pack("{sssO?sososososo}", "library", loaded.library, "built_in",
                              loaded.built_in, "endpoints", list_endpoints(&loaded, roots.sysfs),
                              "undefined", list_undefined(loaded.variables), "nics", nics, "system",
                              json_fields_encode(system_fields, NULL, &system), "leftovers",
                              provider_count_leftovers(phrase("%s/shm", roots.devfs).text));
    for (const struct provider *row = provider_rows; row->name; row++)
        if (row->device)
            json_set_integer(json_child_object(facts, "devices"), row->name,
                             system_device_state(roots.devfs, row->device));
    free(loaded.offers.items);
    return facts;
}
