/* HPE Slingshot (HPE's cxi driver, docs/ABI/testing/sysfs-class-cxi). */
#include "families.h"
#include "nic.h"
#include "sysfs.h"

enum {
    TRAFFIC_CLASSES = 8
};

/* Not NACKs and retries, which any wide incast causes, nor corrected codewords and link-level
 * replays, of which only a high rate means anything. */
static const char *const errors[] = {
    "hni_pcs_uncorrected_cw",
    "pct_sct_timeouts",
    "pct_spt_timeouts",
};

/* The file holds value@seconds.nanoseconds. */
static int64_t read_counter(const char *folder, const char *counter)
{
    struct phrase line = sysfs_line(folder, phrase("device/telemetry/%s", counter).text);
    return sysfs_parse_count(line.text, "@");
}

static int64_t sum_traffic_classes(const char *folder, const char *counter)
{
    int64_t sum = 0;
    for (int i = 0; i < TRAFFIC_CLASSES; i++)
        sum = sysfs_sum(sum, read_counter(folder, phrase("%s_%d", counter, i).text));
    return sum;
}

static const char *read_state(const char *folder)
{
    int64_t link = sysfs_count(folder, "device/properties/link");
    return link == 1 ? "up" : link == 0 ? "down" : "";
}

/* From the NIC's Ethernet interface, since device/properties/speed stops at 200 Gb/s. */
static int64_t read_bits_per_s(const char *folder)
{
    char *parent = text_format("%s/device/net", folder);
    struct listing interfaces = sysfs_list(parent);
    int64_t bits_per_s = NO_COUNT;
    if (interfaces.count) {
        char *interface = text_format("%s/%s", parent, interfaces.items[0]->d_name);
        bits_per_s = netdev_bits_per_s(interface);
        free(interface);
    }
    sysfs_free_listing(&interfaces);
    free(parent);
    return bits_per_s;
}

void slingshot_add_nics(json_t *nics, const char *folder, const char *name)
{
    json_t *nic = nic_add(nics, name, "Slingshot");
    nic_set_state(nic, read_state(folder));
    nic_set_count(nic, "bits_per_s", read_bits_per_s(folder));
    nic_set_count(nic, "rx_bytes", read_counter(folder, "hni_sts_rx_ok_octets"));
    nic_set_count(nic, "tx_bytes", read_counter(folder, "hni_sts_tx_ok_octets"));
    nic_set_count(nic, "rx_packets", sum_traffic_classes(folder, "hni_pkts_recv_by_tc"));
    nic_set_count(nic, "tx_packets", sum_traffic_classes(folder, "hni_pkts_sent_by_tc"));
    for (size_t i = 0; i < COUNT_OF(errors); i++)
        nic_set_error(nic, errors[i], read_counter(folder, errors[i]));
}
