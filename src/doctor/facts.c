#include "facts.h"

static const struct json_field node_fields[] = {
    {JSON_FIELD(node_facts, error, AS_TEXT)},
    {JSON_FIELD(node_facts, timed_out, AS_FLAG)},
    {JSON_FIELD(node_facts, settings, AS_JSON)},
    {JSON_FIELD(node_facts, undefined, AS_JSON)},
    {JSON_FIELD(node_facts, devices, AS_JSON)},
    {JSON_FIELD(node_facts, shared_memory, AS_JSON)},
    {0},
};

static const char *const port_states[] = {"up", "down", "unknown", NULL};

static const struct json_field nic_fields[] = {
    {JSON_FIELD(nic_facts, name, AS_TEXT)},
    {JSON_FIELD(nic_facts, kind, AS_TEXT)},
    {JSON_FIELD(nic_facts, state, AS_ENUM), PORT_OTHER, port_states},
    {"state", offsetof(struct nic_facts, state_name), .type = AS_LABEL},
    {JSON_FIELD(nic_facts, firmware, AS_TEXT)},
    {JSON_FIELD(nic_facts, cpus, AS_TEXT)},
    {JSON_FIELD(nic_facts, bits_per_s, AS_INTEGER)},
    {JSON_FIELD(nic_facts, pcie_lanes, AS_INTEGER)},
    {JSON_FIELD(nic_facts, most_pcie_lanes, AS_INTEGER)},
    {JSON_FIELD(nic_facts, pcie_gt_per_s, AS_REAL)},
    {JSON_FIELD(nic_facts, most_pcie_gt_per_s, AS_REAL)},
    {JSON_FIELD(nic_facts, errors, AS_JSON)},
    {0},
};

void node_decode(struct node_facts *node, const json_t *answer)
{
    json_fields_decode(node_fields, answer, node);
    json_fields_decode(system_fields, json_object_get(answer, "system"), &node->system);
    node->inventory = inventory_read(answer);
    node->leftover_files = json_get_integer(json_object_get(answer, "leftovers"), "files");
    node->leftover_bytes = json_get_integer(json_object_get(answer, "leftovers"), "bytes");
    const json_t *entry = NULL;
    for (size_t i = 0; (entry = json_array_get(json_object_get(answer, "nics"), i)); i++) {
        struct nic_facts nic = {0};
        json_fields_decode(nic_fields, entry, &nic);
        for (const struct provider *row = provider_rows; row->name; row++)
            nic.is_fabric |= row->hardware && text_index(row->hardware, nic.kind) >= 0;
        ARRAY_PUSH(node->nics, nic);
    }
}

bool node_offers_nic(const struct node_facts *node, const char *provider, const char *nic)
{
    ARRAY_EACH(offer, node->inventory.offers)
        if ((!provider || (text_equal(offer->provider, provider) &&
                           (!node->domain || text_equal(offer->domain, node->domain)))) &&
            json_has_text(json_object_get(offer->entry, "nics"), nic))
            return true;
    return false;
}

const char *node_setting(const struct node_facts *node, const char *variable)
{
    return json_get_text(node->settings, variable);
}
