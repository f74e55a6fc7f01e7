#include "fabdiag/run/inventory.h"

#include "fabdiag/providers/providers.h"

#include <string.h>
#include <strings.h>

struct inventory inventory_read(const json_t *message)
{
    struct inventory self = {json_get_text(message, "libfabric"),
                             json_get_text(message, "api"),
                             json_get_text(message, "library"),
                             json_object_get(message, "built_in"),
                             json_object_get(message, "variables"),
                             .descriptions = json_object_get(message, "descriptions")};
    json_t *entry = NULL;
    for (size_t i = 0; (entry = json_array_get(json_object_get(message, "endpoints"), i)); i++)
        ARRAY_PUSH(self.offers,
                   (struct offer){json_get_text(entry, "provider"), json_get_text(entry, "domain"),
                                  json_get_flag(entry, "loopback"), entry});
    return self;
}

static const char *full_name_of(const struct inventory *inventory, const char *name)
{
    const char *layered = NULL;
    ARRAY_EACH(offer, inventory->offers) {
        if (strcasecmp(offer->provider, name) == 0)
            return offer->provider;
        if (!layered && provider_has_layers(offer->provider, name))
            layered = offer->provider;
    }
    return layered;
}

const struct offer *inventory_find(const struct inventory *inventory, const char *name,
                                   const char *domain)
{
    const char *full_name = full_name_of(inventory, name);
    ARRAY_EACH(offer, inventory->offers)
        if (text_equal(offer->provider, full_name) &&
            (!domain || text_equal(offer->domain, domain)))
            return offer;
    return NULL;
}

/* It lists those to keep, or after a '^' those to leave out. */
bool filter_hides_provider(const char *filter, const char *name)
{
    if (!filter || !*filter)
        return false;
    struct phrase list = phrase("%s", filter + (*filter == '^'));
    for (char *at = list.text; (at = strchr(at, ','));)
        *at = ';';
    return provider_has_layers(list.text, name) == (*filter == '^');
}

/* Such a provider's one domain has its name. */
json_t *inventory_short_of_room(const struct inventory *inventory, const json_t *room,
                                const char *domain, const char *filter)
{
    json_t *names = json_array();
    for (const struct provider *row = provider_rows; row->name; row++)
        if (shared_memory_spare_endpoints(row, room) < 0 &&
            json_has_text(inventory->built_in, row->name) &&
            !inventory_find(inventory, row->name, NULL) &&
            !filter_hides_provider(filter, row->name) && (!domain || text_equal(domain, row->name)))
            json_add_text(names, row->name);
    return names;
}
