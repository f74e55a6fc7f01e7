/* From the words of -p and -d to providers that libfabric has. */
#include "agent.h"

#include "fabdiag/providers/providers.h"
#include "fabdiag/run/inventory.h"
#include "fabdiag/util/sockets.h"

#include <string.h>

struct choice {
    struct inventory inventory;
    const char *domain;
    bool prefers_loopback;
    json_t *room; /* in /dev/shm */
    json_t *names;
    json_t *chosen;
};

static void add_choice(struct choice *self, const struct offer *offer, const char *requested)
{
    if (json_has_text(self->names, offer->provider))
        return;
    json_add_text(self->names, offer->provider);
    ARRAY_EACH(other, self->inventory.offers)
        if (self->prefers_loopback && !offer->is_loopback && other->is_loopback &&
            text_equal(other->provider, offer->provider))
            offer = other;
    json_t *copy = json_copy(offer->entry);
    json_set_text(copy, "requested", requested);
    json_array_append_new(self->chosen, copy);
}

/* The domains of one provider, or with NULL the providers. */
static char *list_offers(const struct inventory *inventory, const struct offer *of)
{
    json_t *values = json_array();
    ARRAY_EACH(offer, inventory->offers)
        if (!of || text_equal(offer->provider, of->provider))
            json_add_text(values, of ? offer->domain : offer->provider);
    char *text = json_array_size(values) ? json_join(values, ", ") : text_copy("none");
    json_decref(values);
    return text;
}

static bool choose_named(struct choice *self, const char *name, struct error *error)
{
    const struct offer *offer = inventory_find(&self->inventory, name, self->domain);
    if (offer) {
        add_choice(self, offer, name);
        return true;
    }
    offer = inventory_find(&self->inventory, name, NULL);
    struct provider traits = provider_traits(name);
    struct phrase shortage = shared_memory_shortage(&traits, self->room);
    if (!offer && *shortage.text && json_has_text(self->inventory.built_in, name))
        return error_set(error, "%s. %s", shortage.text, SHARED_MEMORY_ADVICE);
    char *others = list_offers(&self->inventory, offer);
    if (offer)
        error_describe(error, NULL, "%s has no domain '%s' here; it has: %s", offer->provider,
                       self->domain, others);
    else
        error_describe(error, NULL, "libfabric has no provider '%s' here%s; it has: %s", name,
                       getenv("FI_PROVIDER") ? ", under your FI_PROVIDER" : "", others);
    free(others);
    return false;
}

static bool choose_any(struct choice *self, size_t most, struct error *error)
{
    ARRAY_EACH(offer, self->inventory.offers)
        if (json_array_size(self->chosen) < most &&
            (!self->domain || text_equal(offer->domain, self->domain)))
            add_choice(self, offer, offer->provider);
    return json_array_size(self->chosen) ||
           error_set(error, "libfabric has no provider with a reliable endpoint%s%s here",
                     self->domain ? " on the domain " : "", self->domain ? self->domain : "");
}

/* One that the node's own fault hides is among them, and fails as if it had been named. */
static bool choose_all(struct choice *self, struct error *error)
{
    json_t *hidden =
        inventory_short_of_room(&self->inventory, self->room, self->domain, getenv("FI_PROVIDER"));
    bool ok = json_array_size(hidden) ? choose_named(self, json_item_text(hidden, 0), error)
                                      : choose_any(self, SIZE_MAX, error);
    json_decref(hidden);
    return ok;
}

json_t *job_choose_providers(const struct job *job, const json_t *inventory, const char *names,
                             const char *domain, struct error *error)
{
    struct choice self = {
        inventory_read(inventory), domain,       !domain && !bootstrap_is_launched(&job->bootstrap),
        shared_memory_measure(),   json_array(), json_array()};
    bool ok = names || choose_any(&self, 1, error);
    char *list = names ? text_copy(names) : NULL;
    for (char *rest = list, *name; ok && (name = strsep(&rest, ", "));)
        if (*name || (!rest && !json_array_size(self.chosen)))
            ok = text_equal(name, "all") ? choose_all(&self, error)
                                         : choose_named(&self, name, error);
    free(list);
    free(self.inventory.offers.items);
    json_decref(self.room);
    json_decref(self.names);
    if (ok)
        return self.chosen;
    if (job->bootstrap.task_count > 1)
        error_describe(error, NULL, "on %s: %s", host_name().text, error->text);
    json_decref(self.chosen);
    return NULL;
}
