/* The NICs that matter, as sysfs shows them. A rate or firmware is judged by the other nodes'. */
#include "checks.h"

typedef void nic_check(const json_t *nic, const char *name, struct finding *finding);

static void check_each(const struct patient *patient, nic_check *check_one, const char *what,
                       struct finding *finding)
{
    json_t *nics = patient_nics(patient);
    remark(finding, HEALTH_SKIP, NULL,
           json_array_size(nics) ? "no NIC tells its %s"
                                 : "no NIC is in use, so there is no %s to check",
           what);
    for (size_t i = 0; i < json_array_size(nics); i++)
        check_one(json_array_get(nics, i), json_get_text(json_array_get(nics, i), "name"), finding);
    json_decref(nics);
}

static bool is_up(const json_t *nic)
{
    return text_equal(json_get_text(nic, "state"), "up");
}

static void check_port(const json_t *nic, const char *name, struct finding *finding)
{
    const char *state = json_get_text(nic, "state");
    if (is_up(nic))
        remark(finding, HEALTH_OK, NULL, "%s is up", name);
    else if (*state && !text_equal(state, "unknown"))
        remark(finding, HEALTH_WARN,
               "Unless the port is unused, have its cable and switch port checked, and on "
               "InfiniBand the subnet manager.",
               "%s is %s%s", name, text_equal(state, "down") ? "" : "not up, but ", state);
}

/* The second port of a card is often left without a cable, so only having none is a failure. */
void check_ports(const struct patient *patient, struct finding *finding)
{
    check_each(patient, check_port, "port state", finding);
    json_t *nics = patient_nics(patient);
    size_t of_fabric = 0;
    size_t usable = 0;
    for (size_t i = 0; i < json_array_size(nics); i++) {
        const json_t *nic = json_array_get(nics, i);
        bool counts = nic_is_fabric(nic) && *json_get_text(nic, "state");
        of_fabric += counts;
        usable += counts && is_up(nic);
    }
    if (of_fabric && !usable)
        remark(finding, HEALTH_FAIL, NULL, "no port of the fabric is up");
    json_decref(nics);
}

static void check_rate(const json_t *nic, const char *name, struct finding *finding)
{
    if (json_get_integer(nic, "bits_per_s") > 0 && !text_equal(json_get_text(nic, "state"), "down"))
        remark(finding, HEALTH_OK, NULL, "%s runs at %g Gbit/s", name,
               (double)json_get_integer(nic, "bits_per_s") / 1e9);
}

void check_link_rate(const struct patient *patient, struct finding *finding)
{
    check_each(patient, check_rate, "link rate", finding);
}

static void check_version(const json_t *nic, const char *name, struct finding *finding)
{
    if (*json_get_text(nic, "firmware"))
        remark(finding, HEALTH_OK, NULL, "%s has firmware %s", name,
               json_get_text(nic, "firmware"));
}

void check_firmware(const struct patient *patient, struct finding *finding)
{
    check_each(patient, check_version, "firmware", finding);
}

static void check_slot(const json_t *nic, const char *name, struct finding *finding)
{
    double speed = json_get_real(nic, "pcie_gt_per_s");
    double most_speed = json_get_real(nic, "most_pcie_gt_per_s");
    int lanes = (int)json_get_integer(nic, "pcie_lanes");
    int most_lanes = (int)json_get_integer(nic, "most_pcie_lanes");
    if (lanes && (speed < most_speed || lanes < most_lanes))
        remark(finding, HEALTH_WARN, "Unless the slot can do no more, have the card reseated.",
               "%s has PCIe at %g GT/s x%d, but can do %g GT/s x%d", name, speed, lanes, most_speed,
               most_lanes);
    else if (lanes)
        remark(finding, HEALTH_OK, NULL, "%s has PCIe at %g GT/s x%d", name, speed, lanes);
}

void check_pcie(const struct patient *patient, struct finding *finding)
{
    check_each(patient, check_slot, "PCIe link", finding);
}

static void check_counters(const json_t *nic, const char *name, struct finding *finding)
{
    const char *counter = NULL;
    json_t *value = NULL;
    json_object_foreach(json_object_get(nic, "errors"), counter, value) {
        if (json_integer_value(value) > 0)
            remark(finding, HEALTH_WARN,
                   "They count since boot: 'fabdiag links' or 'fabdiag top --nics' shows whether "
                   "they still rise.",
                   "%s has %s at %lld", name, counter, (long long)json_integer_value(value));
        else
            remark(finding, HEALTH_OK, NULL, "%s has counted no error", name);
    }
}

void check_nic_errors(const struct patient *patient, struct finding *finding)
{
    check_each(patient, check_counters, "error count", finding);
}
