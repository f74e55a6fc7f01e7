#include "fabdiag/providers/providers.h"

#include "fabdiag/util/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *const setting_names[] = {
    "rendezvous-threshold",
    "rma-threshold",
    "mr-cache",
    "mr-cache-entries",
    "mr-cache-bytes",
    "registrations",
    "lazy-deregistration",
    "retransmits",
    "inject-errors",
    NULL,
};

bool provider_has_layers(const char *full_name, const char *layers)
{
    return strstr(phrase(";%s;", full_name).text, phrase(";%s;", layers).text) != NULL;
}

#define TAKE_IF_SET(member) traits.member = row->member ? row->member : traits.member

struct provider provider_traits(const char *full_name)
{
    struct provider traits = {.name = full_name};
    for (const struct provider *row = provider_rows; row->name; row++) {
        if (!provider_has_layers(full_name, row->name))
            continue;
        traits.node_local |= row->node_local;
        traits.starts_cold |= row->starts_cold;
        traits.caches_registrations |= row->caches_registrations;
        traits.uses_core_monitors |= row->uses_core_monitors;
        traits.pins_memory |= row->pins_memory;
        traits.wants_huge_pages |= row->wants_huge_pages;
        traits.exhaustion_looks_cancelled |= row->exhaustion_looks_cancelled;
        TAKE_IF_SET(first_version_with_peek);
        TAKE_IF_SET(stale_registration_advice);
        TAKE_IF_SET(shared_bytes);
        TAKE_IF_SET(helper);
        TAKE_IF_SET(hardware);
        TAKE_IF_SET(device);
        TAKE_IF_SET(availability);
        TAKE_IF_SET(ignored_variables);
        TAKE_IF_SET(extension);
        TAKE_IF_SET(traps);
    }
    return traits;
}

static bool is_domain_value(const struct extension *extension, const char *name)
{
    for (size_t i = 0; extension && extension->values[i].name; i++)
        if (text_equal(extension->values[i].name, name))
            return true;
    return false;
}

/* Returns how many of its tunings were for the setting, or -1 if one of them cannot be applied. */
static int apply_tunings(const struct provider *layer, enum setting setting, const char *value,
                         const json_t *defined, struct tuned tuned)
{
    int applied = 0;
    long long number = strtoll(value, NULL, 10);
    for (const struct tuning *row = layer->tunings; row && row->variable; row++) {
        if (row->setting != setting || (row->word && !text_equal(row->word, value)) ||
            (row->only_above && number <= row->only_above))
            continue;
        /* libfabric lists only its own variables, and not those that a provider reads by itself. */
        if ((text_starts_with(row->variable, "FI_") && !json_has_text(defined, row->variable)) ||
            number < row->lowest || (row->highest && number > row->highest))
            return -1;
        json_set_text(is_domain_value(layer->extension, row->variable) ? tuned.domain_values
                                                                       : tuned.environment,
                      row->variable,
                      row->value ? row->value : phrase("%lld", number + row->adjustment).text);
        applied++;
    }
    return applied;
}

bool provider_tune(const char *full_name, enum setting setting, const char *value,
                   const json_t *defined, struct tuned tuned)
{
    for (const struct provider *row = provider_rows; row->name; row++) {
        int applied = provider_has_layers(full_name, row->name)
                          ? apply_tunings(row, setting, value, defined, tuned)
                          : 0;
        if (applied)
            return applied > 0;
    }
    return false;
}

const char *provider_explain_error(const struct provider *provider, const char *call, int status)
{
    for (const struct trap *trap = provider->traps; trap && trap->call; trap++)
        if (trap->status == status && text_equal(trap->call, call))
            return trap->explanation;
    return NULL;
}

static const char *longer_owner(const char *variable, const char *candidate, const char *best)
{
    struct phrase prefix = phrase("FI_%s_", candidate);
    return strncasecmp(variable, prefix.text, strlen(prefix.text)) == 0 &&
                   (!best || strlen(candidate) > strlen(best))
               ? candidate
               : best;
}

const char *provider_of_variable(const char *variable, const json_t *built_in)
{
    const char *owner = NULL;
    for (size_t i = 0; i < json_array_size(built_in); i++)
        owner = longer_owner(variable, json_item_text(built_in, i), owner);
    for (const struct provider *row = provider_rows; row->name; row++)
        owner = longer_owner(variable, row->name, owner);
    return owner;
}
