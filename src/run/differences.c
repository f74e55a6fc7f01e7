/* Nodes that are not like the others, which is often why a job fails on just those. */
#include "fabdiag/util/hostlist.h"
#include "respondent.h"

#include <string.h>

struct comparison {
    const json_t *profiles;
    const json_t *nodes;
    json_t *differences;
};

/* What a node has of the thing called `name`, as it reads after "has". */
typedef struct phrase property(const json_t *profile, const char *name);

static struct phrase version_of(const json_t *profile, const char *name)
{
    const char *version = json_get_text(profile, name);
    return *version ? phrase("libfabric %s", version) : phrase("no libfabric that loads");
}

static struct phrase provider_of(const json_t *profile, const char *name)
{
    return phrase("%s provider %s",
                  json_object_get(json_object_get(profile, "domains"), name) ? "the" : "no", name);
}

static struct phrase setting_of(const json_t *profile, const char *name)
{
    const json_t *value = json_object_get(json_object_get(profile, "settings"), name);
    return value ? phrase("%s=%s", name, json_string_value(value)) : phrase("no %s", name);
}

static struct phrase verb_for(const json_t *hosts)
{
    return phrase("%.110s %s", hostlist_phrase(hosts).text,
                  json_array_size(hosts) == 1 ? "has" : "have");
}

static void compare(struct comparison *self, const char *kind, const char *name, property *read)
{
    json_t *hosts_by_value = json_object();
    for (size_t i = 0; i < json_array_size(self->nodes); i++) {
        json_t *value = json_text(read(json_array_get(self->profiles, i), name).text);
        json_array_append(json_child_array(hosts_by_value, json_string_value(value)),
                          json_object_get(json_array_get(self->nodes, i), "host"));
        json_decref(value);
    }
    const char *value = NULL;
    const char *usual = "";
    json_t *hosts = NULL;
    json_object_foreach(hosts_by_value, value, hosts)
        if (json_array_size(hosts) > json_array_size(json_object_get(hosts_by_value, usual)))
            usual = value;
    json_object_foreach(hosts_by_value, value, hosts) {
        if (text_equal(value, usual))
            continue;
        char *message = text_format("%s %s, but %s %s", verb_for(hosts).text, value,
                                    verb_for(json_object_get(hosts_by_value, usual)).text, usual);
        json_array_append_new(self->differences,
                              json_pack("{sssssOso}", "kind", kind, "name", name, "hosts", hosts,
                                        "message", json_text(message)));
        free(message);
    }
    json_decref(hosts_by_value);
}

/* Each name that any node has under the key. */
static void compare_each(struct comparison *self, const char *kind, const char *key, property *read)
{
    json_t *names = json_object();
    const char *name = NULL;
    json_t *unused = NULL;
    for (size_t i = 0; i < json_array_size(self->profiles); i++)
        json_object_update_missing(names, json_object_get(json_array_get(self->profiles, i), key));
    json_object_foreach(names, name, unused)
        compare(self, kind, name, read);
    json_decref(names);
}

json_t *profiles_compare(const json_t *profiles, const json_t *nodes)
{
    struct comparison self = {profiles, nodes, json_array()};
    compare(&self, "version", "libfabric", version_of);
    compare_each(&self, "provider", "domains", provider_of);
    compare_each(&self, "setting", "settings", setting_of);
    for (size_t i = 0; i < json_array_size(nodes); i++)
        json_array_extend(self.differences,
                          json_object_get(json_array_get(nodes, i), "differences"));
    return self.differences;
}
