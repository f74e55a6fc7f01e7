/* From the words of -p and -d to providers that libfabric has. */
#include "agent.h"

#include "fabdiag/providers/providers.h"
#include "fabdiag/util/sockets.h"

#include <string.h>
#include <strings.h>

struct wish {
    const json_t *endpoints;
    const json_t *built_in;
    const char *domain;
    bool prefers_loopback;
};

/* "tcp" is the provider of that name, or else a reliable endpoint layered over it. */
static const char *full_name_of(const struct wish *wish, const char *name)
{
    const char *layered = NULL;
    for (size_t i = 0; i < json_array_size(wish->endpoints); i++) {
        const char *full = json_get_text(json_array_get(wish->endpoints, i), "provider");
        if (strcasecmp(full, name) == 0)
            return full;
        if (!layered && provider_has_layers(full, name))
            layered = full;
    }
    return layered;
}

static json_t *entry_for(const struct wish *wish, const char *full_name)
{
    json_t *first = NULL;
    for (size_t i = 0; i < json_array_size(wish->endpoints); i++) {
        json_t *entry = json_array_get(wish->endpoints, i);
        if (!text_equal(json_get_text(entry, "provider"), full_name) ||
            (wish->domain && !text_equal(json_get_text(entry, "domain"), wish->domain)))
            continue;
        if (!wish->prefers_loopback || json_get_flag(entry, "loopback"))
            return entry;
        first = first ? first : entry;
    }
    return first;
}

static void add_choice(json_t *chosen, json_t *entry, const char *requested)
{
    for (size_t i = 0; i < json_array_size(chosen); i++)
        if (text_equal(json_get_text(json_array_get(chosen, i), "provider"),
                       json_get_text(entry, "provider")))
            return;
    json_t *copy = json_copy(entry);
    json_set_text(copy, "requested", requested);
    json_array_append_new(chosen, copy);
}

static char *list_values(const struct wish *wish, const char *key, const char *of_provider)
{
    json_t *values = json_array();
    for (size_t i = 0; i < json_array_size(wish->endpoints); i++) {
        const json_t *entry = json_array_get(wish->endpoints, i);
        if (!of_provider || text_equal(json_get_text(entry, "provider"), of_provider))
            json_add_text(values, json_get_text(entry, key));
    }
    char *text = json_array_size(values) ? json_join(values, ", ") : text_copy("none");
    json_decref(values);
    return text;
}

static bool choose_named(const struct wish *wish, const char *name, json_t *chosen,
                         struct error *error)
{
    const char *full_name = full_name_of(wish, name);
    json_t *entry = full_name ? entry_for(wish, full_name) : NULL;
    if (entry) {
        add_choice(chosen, entry, name);
        return true;
    }
    struct provider traits = provider_traits(name);
    json_t *room = shared_memory_measure();
    struct phrase shortage = shared_memory_shortage(&traits, room);
    json_decref(room);
    if (!full_name && *shortage.text && json_has_text(wish->built_in, name))
        return error_set(error, "%s. %s", shortage.text, SHARED_MEMORY_ADVICE);
    char *others = list_values(wish, full_name ? "domain" : "provider", full_name);
    if (full_name)
        error_describe(error, NULL, "%s has no domain '%s' here; it has: %s", full_name,
                       wish->domain, others);
    else
        error_describe(error, NULL, "libfabric has no provider '%s' here%s; it has: %s", name,
                       getenv("FI_PROVIDER") ? ", under your FI_PROVIDER" : "", others);
    free(others);
    return false;
}

static bool choose_any(const struct wish *wish, size_t most, json_t *chosen, struct error *error)
{
    for (size_t i = 0; i < json_array_size(wish->endpoints) && json_array_size(chosen) < most;
         i++) {
        const char *name = json_get_text(json_array_get(wish->endpoints, i), "provider");
        if (entry_for(wish, name))
            add_choice(chosen, entry_for(wish, name), name);
    }
    return json_array_size(chosen) ||
           error_set(error, "libfabric has no provider with a reliable endpoint%s%s here",
                     wish->domain ? " on the domain " : "", wish->domain ? wish->domain : "");
}

json_t *job_choose_providers(const struct job *job, const json_t *inventory, const char *names,
                             const char *domain, struct error *error)
{
    struct wish wish = {json_object_get(inventory, "endpoints"),
                        json_object_get(inventory, "built_in"), domain,
                        !domain && !bootstrap_is_launched(&job->bootstrap)};
    json_t *chosen = json_array();
    bool ok = names || choose_any(&wish, 1, chosen, error);
    char *list = names ? text_copy(names) : NULL;
    for (char *rest = list, *name; ok && (name = strsep(&rest, ", "));)
        if (*name || (!rest && !json_array_size(chosen)))
            ok = text_equal(name, "all") ? choose_any(&wish, SIZE_MAX, chosen, error)
                                         : choose_named(&wish, name, chosen, error);
    free(list);
    if (ok)
        return chosen;
    if (job->bootstrap.task_count > 1)
        error_describe(error, NULL, "on %s: %s", host_name().text, error->text);
    json_decref(chosen);
    return NULL;
}
