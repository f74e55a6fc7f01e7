#include "patient.h"

bool patient_offers_nic(const struct patient *patient, const char *provider, const char *nic)
{
    const json_t *entry = NULL;
    for (size_t i = 0; (entry = json_array_get(json_object_get(patient->checkup, "endpoints"), i));
         i++)
        if ((!provider ||
             (text_equal(json_get_text(entry, "provider"), provider) &&
              (!patient->domain || text_equal(json_get_text(entry, "domain"), patient->domain)))) &&
            json_has_text(json_object_get(entry, "nics"), nic))
            return true;
    return false;
}

bool nic_is_fabric(const json_t *nic)
{
    for (const struct provider *row = provider_rows; row->name; row++)
        if (row->hardware && text_index(row->hardware, json_get_text(nic, "kind")) >= 0)
            return true;
    return false;
}

json_t *patient_nics(const struct patient *patient)
{
    json_t *nics = json_array();
    json_t *nic = NULL;
    for (size_t i = 0; (nic = json_array_get(json_object_get(patient->checkup, "nics"), i)); i++) {
        /* An interface that is down has gone from libfabric's list. */
        const char *name = json_get_text(nic, "name");
        bool matters = nic_is_fabric(nic) || text_equal(name, patient->domain) ||
                       json_object_get(patient->nics_in_use, name);
        if (matters && !text_equal(json_get_text(nic, "kind"), "loopback"))
            json_array_append(nics, nic);
    }
    return nics;
}

const char *patient_setting(const struct patient *patient, const char *variable)
{
    return json_get_text(json_object_get(patient->checkup, "settings"), variable);
}
