/* The NICs that matter, as sysfs shows them. A rate or firmware is judged by the other nodes'. */
#include "checks.h"

typedef void nic_check(const struct nic_facts *nic, struct finding *finding);

static void check_each(const struct node_facts *node, nic_check *check_one, const char *what,
                       struct finding *finding)
{
    bool has_any = false;
    ARRAY_EACH(nic, node->nics) {
        has_any |= nic->is_relevant;
        if (nic->is_relevant)
            check_one(nic, finding);
    }
    remark(finding, HEALTH_SKIP, NULL,
           has_any ? "no NIC tells its %s" : "no NIC is in use, so there is no %s to check", what);
}

static void check_port(const struct nic_facts *nic, struct finding *finding)
{
    const char *state = nic->state_name;
    if (nic->state == PORT_UP)
        remark(finding, HEALTH_OK, NULL, "%s is up", nic->name);
    else if (*state && nic->state != PORT_UNKNOWN)
        remark(finding, HEALTH_WARN,
               "Unless the port is unused, have its cable and switch port checked, and on "
               "InfiniBand the subnet manager.",
               "%s is %s%s", nic->name, nic->state == PORT_DOWN ? "" : "not up, but ", state);
}

/* The second port of a card is often left without a cable, so only having none is a failure. */
void check_ports(const struct node_facts *node, struct finding *finding)
{
    check_each(node, check_port, "port state", finding);
    bool has_fabric = false;
    bool is_usable = false;
    ARRAY_EACH(nic, node->nics) {
        has_fabric |= nic->is_fabric && *nic->state_name;
        is_usable |= nic->is_fabric && nic->state == PORT_UP;
    }
    if (has_fabric && !is_usable)
        remark(finding, HEALTH_FAIL, NULL, "no port of the fabric is up");
}

static void check_rate(const struct nic_facts *nic, struct finding *finding)
{
    if (nic->bits_per_s > 0 && nic->state != PORT_DOWN)
        remark(finding, HEALTH_OK, NULL, "%s runs at %g Gbit/s", nic->name,
               (double)nic->bits_per_s / 1e9);
}

/* A node that has lost a port is no measure for the others, even where most have lost it. */
void check_link_rate(const struct node_facts *node, struct finding *finding)
{
    check_each(node, check_rate, "link rate", finding);
    ARRAY_EACH(nic, node->nics) {
        if (nic->is_relevant && nic->state == PORT_DOWN && nic->is_up_anywhere) {
            finding->health = HEALTH_SKIP;
            remark(finding, HEALTH_SKIP, NULL, "not compared, since %s is down", nic->name);
        }
    }
}

static void check_version(const struct nic_facts *nic, struct finding *finding)
{
    if (*nic->firmware)
        remark(finding, HEALTH_OK, NULL, "%s has firmware %s", nic->name, nic->firmware);
}

void check_firmware(const struct node_facts *node, struct finding *finding)
{
    check_each(node, check_version, "firmware", finding);
}

static void check_slot(const struct nic_facts *nic, struct finding *finding)
{
    double speed = nic->pcie_gt_per_s.value;
    double most_speed = nic->most_pcie_gt_per_s.value;
    int lanes = (int)nic->pcie_lanes;
    int most_lanes = (int)nic->most_pcie_lanes;
    if (lanes && (speed < most_speed || lanes < most_lanes))
        remark(finding, HEALTH_WARN, "Unless the slot can do no more, have the card reseated.",
               "%s has PCIe at %g GT/s x%d, but can do %g GT/s x%d", nic->name, speed, lanes,
               most_speed, most_lanes);
    else if (lanes)
        remark(finding, HEALTH_OK, NULL, "%s has PCIe at %g GT/s x%d", nic->name, speed, lanes);
}

void check_pcie(const struct node_facts *node, struct finding *finding)
{
    check_each(node, check_slot, "PCIe link", finding);
}

static void check_counters(const struct nic_facts *nic, struct finding *finding)
{
    const char *counter = NULL;
    json_t *value = NULL;
    json_object_foreach(nic->errors, counter, value) {
        if (json_integer_value(value) > 0)
            remark(finding, HEALTH_WARN,
                   "They count since boot: 'fabdiag links' or 'fabdiag top --nics' shows whether "
                   "they still rise.",
                   "%s has %s at %lld", nic->name, counter, (long long)json_integer_value(value));
        else
            remark(finding, HEALTH_OK, NULL, "%s has counted no error", nic->name);
    }
}

void check_nic_errors(const struct node_facts *node, struct finding *finding)
{
    check_each(node, check_counters, "error count", finding);
}
