#include "fabdiag/scenario/names.h"

#include "fabdiag/providers/names.h"

#include <string.h>
#include <strings.h>

enum {
    /* Shorter names are too much like each other for two slips to be told from another name. */
    LETTERS_FOR_TWO_SLIPS = 7,
};

static const char *const *released_like(const struct name *name)
{
    return name->is_provider ? released_providers : released_variables;
}

static void note(struct names *unfamiliar, struct name name, const char *text, size_t length)
{
    text_store(name.text, SMALLER(length + 1, sizeof name.text), text);
    if (length < sizeof name.text && text_index(released_like(&name), name.text) < 0)
        ARRAY_PUSH(unfamiliar->all, name);
}

static void note_layers(struct names *unfamiliar, const struct node *node, const char *separators)
{
    for (const char *at = node->text; *(at += strspn(at, separators));) {
        size_t length = strcspn(at, separators);
        note(unfamiliar, (struct name){true, .position = node->position}, at, length);
        at += length;
    }
}

static bool check_provider(const struct node *node, struct error *error)
{
    const char *text = node->text;
    if (strchr(text, '$'))
        return error_at(error, node->position, "'%s' is no provider and no matrix variable", text);
    return (*text && !strpbrk(text, ", *^") && !strstr(phrase(";%s;", text).text, ";;")) ||
           error_at(error, node->position,
                    "no provider can be called '%s'; list several as [tcp, shm], and join layers "
                    "as in tcp;ofi_rxm",
                    text);
}

/* lnx, which joins other providers, is the one layer without the prefix. */
static bool is_core(const char *layer)
{
    return text_index(released_providers, layer) >= 0 && !text_starts_with(layer, "ofi_") &&
           !text_equal(layer, "lnx");
}

/* A full name has one core provider, and starts with it. */
static bool check_layer_order(const struct node *node, struct error *error)
{
    const char *text = node->text;
    for (const char *at = text; (at = strchr(at, ';')); at++) {
        struct phrase layer = phrase("%.*s", (int)strcspn(at + 1, ";"), at + 1);
        if (!is_core(layer.text))
            continue;
        if (!text_starts_with(text, "ofi_"))
            return error_at(error, node->position,
                            "no provider can be called '%s', since %s is no layer over another; "
                            "list several as [tcp, shm]",
                            text, layer.text);
        return error_at(error, node->position,
                        "no provider can be called '%s'; did you mean '%s;%.*s%s'?", text,
                        layer.text, (int)(at - text), text, at + 1 + strlen(layer.text));
    }
    return true;
}

static void note_environment(const struct scenario *scenario, struct names *unfamiliar)
{
    const struct node *map = node_get(scenario->root, "env");
    for (size_t i = 0; map && map->kind == NODE_MAP && i < map->count; i++) {
        const struct node *key = map->keys[i];
        note(unfamiliar, (struct name){.position = key->position}, key->text, strlen(key->text));
        if (!text_equal(key->text, "FI_PROVIDER"))
            continue;
        struct leaves filters = scenario_leaves(scenario, map->items[i]);
        ARRAY_EACH(filter, filters.all)
            if (!strchr((*filter)->text, '$'))
                note_layers(unfamiliar, *filter, "^,; ");
        free(filters.all.items);
    }
}

bool names_collect(const struct scenario *scenario, struct names *unfamiliar, struct error *error)
{
    struct leaves providers = scenario_leaves(scenario, node_get(scenario->root, "providers"));
    bool ok = true;
    for (size_t i = 0; ok && i < providers.all.count; i++) {
        ok = check_provider(providers.all.items[i], error) &&
             check_layer_order(providers.all.items[i], error);
        if (ok)
            note_layers(unfamiliar, providers.all.items[i], ";");
    }
    free(providers.all.items);
    note_environment(scenario, unfamiliar);
    return ok;
}

static void offer_if_near(struct suggestion *suggestion, const char *known, size_t slips)
{
    if (labs((long)strlen(known) - (long)strlen(suggestion->wrong)) <= (long)slips)
        suggestion_offer(suggestion, known);
}

/* The known name that is at most this many slips away, or NULL. */
static const char *nearest(const struct name *name, const char *text, const json_t *loaded,
                           size_t slips)
{
    struct suggestion suggestion = {.wrong = text};
    for (size_t i = 0; i < json_array_size(loaded); i++)
        offer_if_near(&suggestion, json_item_text(loaded, i), slips);
    for (const char *const *known = released_like(name); *known; known++)
        offer_if_near(&suggestion, *known, slips);
    return suggestion.distance <= slips ? suggestion.nearest : NULL;
}

/* People say "rxm", and libfabric "ofi_rxm". */
static struct phrase with_layer_prefix(const struct name *name)
{
    return name->is_provider ? phrase("ofi_%s", name->text)
                             : phrase("FI_OFI_%s", name->text + strlen("FI_"));
}

const char *name_meant(const struct name *name, const json_t *catalogue)
{
    const json_t *loaded = json_object_get(catalogue, name->is_provider ? "built_in" : "variables");
    if (json_has_text(loaded, name->text) || text_index(released_like(name), name->text) >= 0)
        return NULL;
    /* Other programs' variables, such as PSM2_TIMEOUT, may well resemble libfabric's. */
    if (!name->is_provider && strncasecmp(name->text, "FI_", strlen("FI_")) != 0)
        return nearest(name, name->text, loaded, 1);
    const char *layer = nearest(name, with_layer_prefix(name).text, loaded, 0);
    size_t slips = strlen(name->text) >= LETTERS_FOR_TWO_SLIPS ? 2 : 1;
    return layer ? layer : nearest(name, name->text, loaded, slips);
}
