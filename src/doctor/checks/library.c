/* Which libfabric is loaded, and why it lacks a provider. */
#include "checks.h"

#include <string.h>

#define OTHER_BUILD "Load a libfabric that has it, or name one with --libfabric."

void check_libfabric(const struct node_facts *node, struct finding *finding)
{
    if (!*node->error)
        remark(finding, HEALTH_OK, NULL, "libfabric %s, from %s", node->inventory.libfabric,
               node->inventory.library);
    else
        remark(finding, HEALTH_FAIL,
               node->timed_out.is_true
                   ? "If the node is only slow, raise deadline.setup. Else leave out the provider "
                     "that hangs, with FI_PROVIDER=^NAME."
                   : "Load libfabric's module, or set LD_LIBRARY_PATH; 'ldd fabdiag-worker' shows "
                     "what is missing.",
               "%s", node->error);
}

static struct phrase suggest_provider(const char *name, const json_t *built_in)
{
    struct suggestion suggestion = {.wrong = name};
    for (size_t i = 0; i < json_array_size(built_in); i++)
        if (!strstr(json_item_text(built_in, i), "hook"))
            suggestion_offer(&suggestion, json_item_text(built_in, i));
    return suggestion.distance == 1 ? phrase("; did you mean '%s'?", suggestion.nearest)
                                    : (struct phrase){""};
}

/* The first layer that the library lacks, or else the lowest. */
static struct phrase layer_at_fault(const char *name, const json_t *built_in)
{
    for (const char *layer = name; *layer; layer += strspn(layer, ";")) {
        struct phrase one = phrase("%.*s", (int)strcspn(layer, ";"), layer);
        if (!json_has_text(built_in, one.text))
            return one;
        layer += strcspn(layer, ";");
    }
    return phrase("%.*s", (int)strcspn(name, ";"), name);
}

static void explain_absence(const struct node_facts *node, const char *name, enum health health,
                            struct finding *finding)
{
    const json_t *built_in = node->inventory.built_in;
    const char *filter = node_setting(node, "FI_PROVIDER");
    struct phrase layer = layer_at_fault(name, built_in);
    struct provider traits = provider_traits(layer.text);
    int64_t device = json_get_integer(node->devices, layer.text);
    bool is_built_in = json_has_text(built_in, layer.text);
    struct phrase shortage = shared_memory_shortage(&traits, node->shared_memory);
    if (node->domain && inventory_find(&node->inventory, name, NULL))
        remark(finding, health, "See 'fabdiag info' for its domains, and whether that NIC is up.",
               "%s has no domain '%s'", name, node->domain);
    else if (filter_hides_provider(filter, layer.text))
        remark(finding, health, "Unset FI_PROVIDER, or change it.",
               "%s is missing, since FI_PROVIDER=%s leaves it out", name, filter);
    else if (!is_built_in)
        remark(finding, health, OTHER_BUILD,
               "%s is missing, since this libfabric lists no provider '%s'%s%s%s", name, layer.text,
               traits.availability ? phrase(" (%s)", traits.availability).text : "",
               device == DEVICE_ABSENT ? phrase(", and the node has no /dev/%s", traits.device).text
                                       : "",
               traits.device ? "" : suggest_provider(layer.text, built_in).text);
    else if (*shortage.text)
        remark(finding, health, SHARED_MEMORY_ADVICE ".", "%s is missing, since %s", name,
               shortage.text);
    else if (device == DEVICE_ABSENT)
        remark(
            finding, health,
            "Use a node that has the NIC, load its driver, or pass the device into the container.",
            "%s is built in, but the node has no /dev/%s", name, traits.device);
    else if (device == DEVICE_DENIED)
        remark(finding, health, "Ask the administrator for access to the device.",
               "%s is built in, but this user may not open /dev/%s", name, traits.device);
    else
        remark(finding, health,
               "See whether its port is up; 'FI_LOG_LEVEL=info fabdiag info' shows what it objects "
               "to.",
               "%s is built in, but offers no reliable endpoint", name);
}

/* A fast NIC that no provider uses is how a job comes to run over TCP without a word. */
static void check_idle_hardware(const struct node_facts *node, struct finding *finding)
{
    for (const struct provider *row = provider_rows; row->name; row++) {
        bool is_expected = false;
        bool is_served = inventory_find(&node->inventory, row->name, NULL) != NULL;
        ARRAY_EACH(nic, node->nics) {
            bool is_its_kind = row->hardware && text_index(row->hardware, nic->kind) >= 0;
            is_expected |= is_its_kind && nic->state != PORT_DOWN;
            is_served |= is_its_kind && node_offers_nic(node, NULL, nic->name);
        }
        if (is_expected && !is_served) {
            explain_absence(node, row->name, HEALTH_WARN, finding);
            remark(finding, HEALTH_WARN, NULL, "the node has a NIC for %s", row->name);
        }
    }
}

void check_provider(const struct node_facts *node, struct finding *finding)
{
    if (*node->error) {
        remark(finding, HEALTH_SKIP, NULL, "libfabric did not load");
        return;
    }
    bool has_choice = false;
    ARRAY_EACH(provider, node->providers) {
        has_choice |= provider->is_chosen;
        if (!provider->is_present)
            explain_absence(node, provider->requested, HEALTH_FAIL, finding);
        else if (provider->is_chosen)
            remark(finding, HEALTH_OK, NULL, "%s is there", provider->traits.name);
    }
    if (!has_choice)
        remark(finding, HEALTH_FAIL,
               *node_setting(node, "FI_PROVIDER") ? "Unset FI_PROVIDER, or change it."
                                                  : "Name one with -p, to learn why it is missing.",
               "no provider has a reliable endpoint%s%s", node->domain ? " on the domain " : "",
               node->domain ? node->domain : "");
    check_idle_hardware(node, finding);
}
