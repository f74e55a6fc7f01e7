/* RDMA devices, port by port (Linux, Documentation/ABI/stable/sysfs-class-infiniband). A port may
 * have InfiniBand's standard "counters", its driver's own "hw_counters", both or neither. */
#include "families.h"
#include "nic.h"
#include "sysfs.h"

#include <ctype.h>
#include <string.h>

/* The first row that fits counts; NULL fits anything. Most fabrics pose as InfiniBand or Ethernet
 * in link_layer, and udev renames devices, so neither tells enough. */
static const struct fabric {
    const char *driver;
    const char *node_type;
    const char *link_layer;
    const char *kind;
    int64_t word_bytes; /* the unit of port_rcv_data and port_xmit_data */
} fabrics[] = {
    {"efa", NULL, NULL, "EFA", 4},
    {"hfi1", NULL, NULL, "Omni-Path", 8}, /* flits, which the driver passes on unconverted */
    {"hfi2", NULL, NULL, "Omni-Path", 8},
    {NULL, "RNIC", NULL, "iWARP", 4},
    {NULL, "CA", "Ethernet", "RoCE", 4},
    {NULL, NULL, "Ethernet", "Ethernet", 4}, /* usNIC */
    {NULL, NULL, "InfiniBand", "InfiniBand", 4},
    {NULL, NULL, NULL, NULL, 4},
};

static const struct traffic {
    const char *field;
    const char *standard;
    bool in_words;
    const char *own[2];   /* as efa and bnxt_re call it, and as rxe does */
    const char *by_ip[2]; /* irdma counts IPv4 and IPv6 apart */
} traffic[] = {
    {"rx_bytes", "port_rcv_data", true, {"rx_bytes", "rcvd_bytes"}, {"ip4InOctets", "ip6InOctets"}},
    {"tx_bytes",
     "port_xmit_data",
     true,
     {"tx_bytes", "sent_bytes"},
     {"ip4OutOctets", "ip6OutOctets"}},
    {"rx_packets", "port_rcv_packets", false, {"rx_pkts", "rcvd_pkts"}, {"ip4InPkts", "ip6InPkts"}},
    {"tx_packets",
     "port_xmit_packets",
     false,
     {"tx_pkts", "sent_pkts"},
     {"ip4OutPkts", "ip6OutPkts"}},
};

/* Signs of a bad link or of lost packets. Left out are waits, congestion marks and receivers that
 * were not ready, which are flow control, and failed work requests, which a program can cause. */
static const char *const errors[] = {
    "counters/symbol_error",
    "counters/link_error_recovery",
    "counters/link_downed",
    "counters/local_link_integrity_errors",
    "counters/excessive_buffer_overrun_errors",
    "counters/port_rcv_errors",
    "counters/port_rcv_remote_physical_errors",
    "counters/port_rcv_constraint_errors",
    "counters/port_xmit_constraint_errors",
    "counters/port_xmit_discards",
    /* mlx5 */
    "hw_counters/local_ack_timeout_err",
    "hw_counters/out_of_sequence",
    "hw_counters/packet_seq_err",
    "hw_counters/implied_nak_seq_err",
    "hw_counters/req_transport_retries_exceeded",
    /* bnxt_re */
    "hw_counters/to_retransmits",
    "hw_counters/seq_err_naks_rcvd",
    "hw_counters/max_retry_exceeded",
    "hw_counters/rx_roce_errors",
    "hw_counters/rx_roce_discards",
    /* irdma */
    "hw_counters/ip4InDiscards",
    "hw_counters/ip6InDiscards",
    /* rxe */
    "hw_counters/link_downed",
    "hw_counters/out_of_seq_request",
    "hw_counters/rcvd_seq_err",
    "hw_counters/retry_exceeded_err",
    "hw_counters/send_err",
    /* efa */
    "hw_counters/rx_drops",
    "hw_counters/retrans_timeout_events",
    "hw_counters/unresponsive_remote_events",
    "hw_counters/impaired_remote_conn_events",
    NULL,
};

/* "ACTIVE" of a file that holds "4: ACTIVE". */
static struct phrase read_label(const char *folder, const char *file)
{
    struct phrase line = sysfs_line(folder, file);
    const char *separator = strstr(line.text, ": ");
    return phrase("%s", separator ? separator + strlen(": ") : "");
}

static bool fits(const char *wanted, const char *found)
{
    return !wanted || text_equal(wanted, found);
}

static const struct fabric *find_fabric(const char *device, const char *port)
{
    struct phrase driver = sysfs_link_name(device, "device/driver");
    struct phrase node_type = read_label(device, "node_type");
    struct phrase link_layer = sysfs_line(port, "link_layer");
    const struct fabric *fabric = fabrics;
    while (!fits(fabric->driver, driver.text) || !fits(fabric->node_type, node_type.text) ||
           !fits(fabric->link_layer, link_layer.text))
        fabric++;
    return fabric;
}

/* Of "100 Gb/sec (4X EDR)" or "2.5 Gb/sec (1X SDR)". strtod would look for the locale's point. */
static int64_t read_bits_per_s(const char *port)
{
    struct phrase rate = sysfs_line(port, "rate");
    int64_t tenths = sysfs_scale(sysfs_parse_count(rate.text, ". "), 10);
    const char *rest = rate.text + strspn(rate.text, "0123456789");
    if (rest[0] == '.' && isdigit((unsigned char)rest[1])) {
        tenths = sysfs_sum(tenths, rest[1] - '0');
        rest += 2;
    }
    return tenths && text_starts_with(rest, " Gb/sec") ? sysfs_scale(tenths, 100000000) : NO_COUNT;
}

/* Old adapters have 32 bits and stop when those are full, which would look like an idle link. */
static int64_t read_standard_counter(const char *port, const char *counter)
{
    int64_t count = sysfs_count(port, phrase("counters/%s", counter).text);
    return count == UINT32_MAX ? NO_COUNT : count;
}

static int64_t read_own_counter(const char *port, const char *counter)
{
    return sysfs_count(port, phrase("hw_counters/%s", counter).text);
}

static int64_t read_traffic(const char *port, const struct traffic *row, int64_t word_bytes)
{
    int64_t count =
        sysfs_scale(read_standard_counter(port, row->standard), row->in_words ? word_bytes : 1);
    for (size_t i = 0; count == NO_COUNT && i < COUNT_OF(row->own); i++)
        count = read_own_counter(port, row->own[i]);
    if (count != NO_COUNT)
        return count;
    return sysfs_sum(read_own_counter(port, row->by_ip[0]), read_own_counter(port, row->by_ip[1]));
}

static void add_port(json_t *nics, const char *device, const char *port, const char *name)
{
    const struct fabric *fabric = find_fabric(device, port);
    json_t *nic = nic_add(nics, name, fabric->kind);
    struct phrase state = read_label(port, "state");
    nic_set_state(nic, text_equal(state.text, "ACTIVE") ? "up" : state.text);
    nic_set_count(nic, "bits_per_s", read_bits_per_s(port));
    for (size_t i = 0; i < COUNT_OF(traffic); i++)
        nic_set_count(nic, traffic[i].field, read_traffic(port, &traffic[i], fabric->word_bytes));
    nic_read_errors(nic, port, errors);
}

void rdma_add_nics(json_t *nics, const char *folder, const char *name)
{
    char *parent = text_format("%s/ports", folder);
    struct listing ports = sysfs_list(parent);
    for (size_t i = 0; i < ports.count; i++) {
        const char *number = ports.items[i]->d_name;
        char *port = text_format("%s/%s", parent, number);
        add_port(nics, folder, port, phrase("%s:%s", name, number).text);
        free(port);
    }
    sysfs_free_listing(&ports);
    free(parent);
}
