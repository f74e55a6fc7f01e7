/* NICs of every family, in a made-up sysfs. */
#include "tap.h"

#include "fabdiag/host/nics.h"
#include "fabdiag/util/memory.h"
#include "fabdiag/util/text.h"

#include <ftw.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#define RDMA "class/infiniband/"

/* Files are "name=line", or "name>target" for a symbolic link, with '|' between them. */
static const struct {
    const char *folder;
    const char *files;
} tree[] = {
    {"class/cxi/cxi0/device", "properties/link=1|properties/speed=200000|net/hsn0/speed=400000"},
    {"class/cxi/cxi0/device/telemetry",
     "hni_sts_rx_ok_octets=5@1700000000.000000001|hni_sts_tx_ok_octets=6@1.5|"
     "hni_pkts_recv_by_tc_0=1@1.5|hni_pkts_recv_by_tc_1=2@1.5|hni_pkts_recv_by_tc_2=4@1.5|"
     "hni_pkts_recv_by_tc_3=8@1.5|hni_pkts_recv_by_tc_4=16@1.5|hni_pkts_recv_by_tc_5=32@1.5|"
     "hni_pkts_recv_by_tc_6=64@1.5|hni_pkts_recv_by_tc_7=128@1.5|hni_pkts_sent_by_tc_0=9@1.5|"
     "hni_pcs_uncorrected_cw=3@1.5|pct_spt_timeouts=0@1.5|pct_sct_timeouts=@1.5|"
     "hni_pcs_corrected_cw=99@1.5"},
    {"class/cxi/cxi1/device", "properties/link=0"},
    {"devices/virtual/gni",
     "kgni0/dev=1|gpcdr0/metricsets/nic/metrics=timestamp 1500 ms\n\ntotaloutput_optA 1 bytes\n"
     "totaloutput 700 bytes\ntotalinput\t800 bytes\nfmaout 5 bytes"},

    {RDMA "hfi1_0", "node_type=1: CA|device/driver>../../bus/pci/drivers/hfi1"},
    {RDMA "hfi1_0/ports/1", "link_layer=InfiniBand|state=2: INIT|rate=100 Gb/sec (4X EDR)|"
                            "counters/port_rcv_data=10|counters/port_xmit_data=20|"
                            "counters/port_rcv_packets=1|counters/port_xmit_packets=2"},
    {RDMA "irdma0", "node_type=4: RNIC|ports/1/link_layer=Ethernet|ports/1/state=4: ACTIVE"},
    {RDMA "irdma0/ports/1/hw_counters",
     "ip4InOctets=100|ip6InOctets=1|ip4OutOctets=200|ip6OutOctets=2|ip4InPkts=30|ip6InPkts=3|"
     "ip4OutPkts=9223372036854775807|ip6OutPkts=4|ip4InDiscards=5"},
    {RDMA "mlx5_1", "node_type=1: CA|device/driver>../../bus/pci/drivers/mlx5_core"},
    {RDMA "mlx5_1/ports/1", "link_layer=InfiniBand|state=4: ACTIVE|rate=200 Gb/sec (4X HDR)|"
                            "hw_counters/packet_seq_err=2|hw_counters/out_of_buffer=99"},
    {RDMA "mlx5_1/ports/1/counters",
     "port_rcv_data=5000000000|port_xmit_data=25|port_rcv_packets=7|port_xmit_packets=0|"
     "symbol_error=0|port_xmit_wait=99"},
    {RDMA "mlx5_1/ports/2", "link_layer=Ethernet|state=1: DOWN|rate=2.5 Gb/sec (1X SDR)"},
    {RDMA "mlx5_1/ports/2/counters",
     "port_rcv_data=N/A (no PMA)|port_xmit_data=4611686018427387904|port_rcv_packets=4294967295|"
     "port_xmit_packets=18446744073709551615|symbol_error=N/A (no PMA)"},
    {RDMA "mlx5_10/ports/1",
     "link_layer=Unknown|state=4: \x1b[2J|rate=7 furlongs|counters/port_rcv_data=12x|"
     "counters/port_xmit_data=|counters/port_rcv_packets=-1|counters/port_xmit_packets/folder=1"},
    {RDMA "mlx5_2/ports/1", "link_layer=InfiniBand|state=5: ACTIVE_DEFER|rate=0 Gb/sec (4X)"},
    {RDMA "portless", "node_type=1: CA"},
    {RDMA "rdmap0s31", "node_type=7: unspecified|device/driver>../../bus/pci/drivers/efa"},
    {RDMA "rdmap0s31/ports/1", "link_layer=Unknown|state=4: ACTIVE|rate=100 Gb/sec (4X EDR)"},
    {RDMA "rdmap0s31/ports/1/hw_counters",
     "rx_bytes=11|tx_bytes=12|rx_pkts=13|tx_pkts=14|rx_drops=15|retrans_pkts=99"},
    {RDMA "rxe0", "node_type=1: CA|ports/1/link_layer=Ethernet|ports/1/state=4: ACTIVE"},
    {RDMA "rxe0/ports/1",
     "counters/link_downed=N/A (no PMA)|counters/port_rcv_packets=N/A (no PMA)|"
     "hw_counters/rcvd_pkts=21|hw_counters/sent_pkts=22|"
     "hw_counters/link_downed=1|hw_counters/rcvd_rnr_err=99"},

    {"class/net", "bonding_masters=bond0|gone>nowhere|eth1>../../devices/eth1"},
    {"devices/eth1", "type=1|operstate=up|speed=25000"},
    {"devices/eth1/statistics",
     "rx_bytes=31|tx_bytes=32|rx_packets=33|tx_packets=34|rx_errors=35|rx_dropped=99"},
    {"class/net/eth10", "type=1|operstate=lowerlayerdown|speed=-1"},
    {"class/net/eth2", "type=1|operstate=down|speed=4294967295"},
    {"class/net/ib0", "type=32|operstate=up|speed=0"},
    {"class/net/lo", "type=772|operstate=unknown|carrier=1"},
    {"class/net/tun\xff", "type=65534|operstate=unknown"},
};

static const char *const reading_fields[] = {"name",     "kind",     "state",      "bits_per_s",
                                             "rx_bytes", "tx_bytes", "rx_packets", "tx_packets",
                                             "errors",   NULL};

static const char *const expected_nics[] = {
    "cxi0 Slingshot up 400000000000 5 6 255 null {hni_pcs_uncorrected_cw:3,pct_spt_timeouts:0}",
    "cxi1 Slingshot down null null null null null {}",
    "kgni0 Aries null null 800 700 null null {}",
    "hfi1_0:1 Omni-Path init 100000000000 80 160 1 2 {}",
    "irdma0:1 iWARP up null 101 202 33 null {ip4InDiscards:5}",
    "mlx5_1:1 InfiniBand up 200000000000 20000000000 100 7 0 {packet_seq_err:2,symbol_error:0}",
    "mlx5_1:2 RoCE down 2500000000 null null null null {}",
    "mlx5_2:1 InfiniBand active_defer null null null null null {}",
    "mlx5_10:1 null null null null null null null {}",
    "rdmap0s31:1 EFA up 100000000000 11 12 13 14 {rx_drops:15}",
    "rxe0:1 RoCE up null null null 21 22 {link_downed:1}",
    "eth1 Ethernet up 25000000000 31 32 33 34 {rx_errors:35}",
    "eth2 Ethernet down null null null null null {}",
    "eth10 Ethernet lowerlayerdown null null null null null {}",
    "ib0 IPoIB up null null null null null {}",
    "lo loopback up null null null null null {}",
    "tun? null unknown null null null null null {}",
};

static const struct {
    const char *domain;
    const char *names;
} domains[] = {
    {"mlx5_1", "mlx5_1:1 mlx5_1:2"},
    {"mlx5_10-dgram", "mlx5_10:1"},
    {"mlx5_2-xrc", "mlx5_2:1"},
    {"rdmap0s31-rdm", "rdmap0s31:1"},
    {"rdmap0s31-dgrm", "rdmap0s31:1"},
    {"cxi1", "cxi1"},
    {"shm+cxi0+cxi1", "cxi0 cxi1"},
    {"/sys/class/gni/kgni0", "kgni0"},
    {"hfi1", "hfi1_0:1"},
    {"hfi1_0", "hfi1_0:1"},
    {"ib0", "hfi1_0:1 ib0"},
    {"ib1", ""},
    {"autoselect_one:mlx5_2;irdma0", "irdma0:1 mlx5_2:1"},
    {"autoselect:eth1;eth2", "eth1 eth2"},
    {"irdma0-1", "irdma0:1"},
    {"eth1", "eth1"},
    {"eth10", "eth10"},
    {"eth1:backup", "eth1"},
    {"eth1.100", ""},
    {"eth1-peer", ""},
    {"eth", ""},
    {"lo", "lo"},
    {"shm", ""},
    {"*", ""},
    {"", ""},
};

static const char *const change_fields[] = {
    "rx_bytes_per_s", "tx_bytes_per_s", "rx_packets_per_s", "tx_packets_per_s", "new_errors", NULL};

/* One after the other, in eth1's statistics. */
static const struct {
    const char *name;
    const char *files;
    double seconds;
    const char *changes;
} steps[] = {
    {"a first reading has no changes", "tx_errors=7", 1, "null null null null {}"},
    {"rates are rounded", "rx_bytes=1031|tx_bytes=35|rx_packets=43|rx_errors=37", 2,
     "500 2 5 0 {rx_errors:2}"},
    {"rises add up", "rx_bytes=1032|rx_errors=38", 0.5, "2 0 0 0 {rx_errors:3}"},
    {"counters are reset", "rx_bytes=0|rx_errors=0|tx_errors=1", 1, "null 0 0 0 {rx_errors:3}"},
    {"and rise again", "rx_bytes=9|rx_errors=1|tx_errors=2", 1,
     "9 0 0 0 {rx_errors:4,tx_errors:1}"},
    {"counters turn unreadable", "rx_bytes=?|rx_errors=?", 1,
     "null 0 0 0 {rx_errors:4,tx_errors:1}"},
    {"and come back", "rx_bytes=99|rx_errors=1", 1, "null 0 0 0 {rx_errors:4,tx_errors:1}"},
    {"no time has passed", "rx_bytes=100", 0, "null null null null {rx_errors:4,tx_errors:1}"},
    {"a rate does not fit", "rx_bytes=9223372036854775807", 0.5,
     "null 0 0 0 {rx_errors:4,tx_errors:1}"},
};

static void require(bool done, const char *path)
{
    if (done)
        return;
    perror(path);
    exit(1);
}

static void make_parents(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

static void make_file(const char *root, const char *folder, const char *file)
{
    int length = (int)strcspn(file, "=>");
    char *path = text_format("%s/%s/%.*s", root, folder, length, file);
    make_parents(path);
    if (file[length] == '>') {
        require(symlink(file + length + 1, path) == 0, path);
    } else {
        FILE *stream = fopen(path, "we");
        require(stream && fprintf(stream, "%s\n", file + length + 1) > 0 && !fclose(stream), path);
    }
    free(path);
}

static void make_files(const char *root, const char *folder, const char *files)
{
    char *copy = text_copy(files);
    for (char *rest = copy; rest;)
        make_file(root, folder, strsep(&rest, "|"));
    free(copy);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

/* Appends the values as JSON without its quotation marks. */
static void describe(struct phrase *line, const json_t *nic, const char *const *fields)
{
    for (; *fields; fields++) {
        char *value = json_dumps(json_object_get(nic, *fields),
                                 JSON_ENCODE_ANY | JSON_COMPACT | JSON_SORT_KEYS);
        text_append(line->text, sizeof line->text, "%s", *line->text ? " " : "");
        for (const char *at = value ? value : "absent"; *at; at++)
            if (*at != '"')
                text_append(line->text, sizeof line->text, "%c", *at);
        free(value);
    }
}

static void test_families(const char *root)
{
    json_t *nics = nics_read(root, NULL);
    tap_number(json_array_size(nics), COUNT_OF(expected_nics), "the number of NICs");
    for (size_t i = 0; i < COUNT_OF(expected_nics); i++) {
        struct phrase line = {""};
        describe(&line, json_array_get(nics, i), reading_fields);
        tap_text(line.text, expected_nics[i], expected_nics[i]);
    }
    json_decref(nics);
}

static void test_domains(const char *root)
{
    for (size_t i = 0; i < COUNT_OF(domains); i++) {
        json_t *nics = nics_read(root, domains[i].domain);
        struct phrase names = {""};
        for (size_t j = 0; j < json_array_size(nics); j++)
            describe(&names, json_array_get(nics, j), (const char *const[]){"name", NULL});
        tap_text(names.text, domains[i].names, phrase("domain '%s'", domains[i].domain).text);
        json_decref(nics);
    }
}

static bool is_opened(const char *root, const char *domain, const char *file)
{
    char *path = text_format("%s/%s", root, file);
    int watcher = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    require(inotify_add_watch(watcher, path, IN_OPEN) >= 0, path);
    json_decref(nics_read(root, domain));
    char events[4096];
    bool opened = read(watcher, events, sizeof events) > 0;
    close(watcher);
    free(path);
    return opened;
}

static void test_thrift(const char *root)
{
    const char *telemetry = "class/cxi/cxi0/device/telemetry";
    tap_ok(is_opened(root, "cxi0", telemetry), "the domain's NIC is read");
    tap_ok(!is_opened(root, "cxi1", telemetry), "another NIC is not");
    tap_ok(!is_opened(root, "cxi0", phrase("%s/hni_pcs_corrected_cw", telemetry).text),
           "nor is a counter that was not chosen");
}

static void test_changes(const char *root)
{
    json_t *before = NULL;
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        make_files(root, "devices/eth1/statistics", steps[i].files);
        /* Every other reading has a NIC in front, so that positions cannot stand in for names. */
        json_t *now = nics_read(root, i % 2 ? "cxi0+eth1" : "eth1");
        nics_compare(now, before, steps[i].seconds);
        struct phrase line = {""};
        describe(&line, json_array_get(now, i % 2), change_fields);
        tap_text(line.text, steps[i].changes, steps[i].name);
        json_decref(before);
        before = now;
    }
    json_decref(before);
}

static void test_real_loopback(void)
{
    json_t *nics = nics_read("/sys", "lo");
    const json_t *loopback = json_array_get(nics, 0);
    tap_number(json_array_size(nics), 1, "this host has lo");
    tap_text(json_get_text(loopback, "kind"), "loopback", "which is a loopback");
    tap_ok(json_is_integer(json_object_get(loopback, "rx_bytes")) &&
               json_is_integer(json_object_get(loopback, "tx_packets")),
           "with counters");
    json_decref(nics);
}

int main(void)
{
    const char *temporary = getenv("TMPDIR");
    char *root = text_format("%s/fabdiag-nics-XXXXXX", temporary ? temporary : "/tmp");
    require(mkdtemp(root) != NULL, root);
    for (size_t i = 0; i < COUNT_OF(tree); i++)
        make_files(root, tree[i].folder, tree[i].files);
    test_families(root);
    test_domains(root);
    test_thrift(root);
    test_changes(root);
    tap_ok(nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0, "the tree is removed");

    json_t *nics = nics_read(root, NULL);
    tap_ok(json_is_array(nics) && !json_array_size(nics), "no sysfs, no NICs");
    json_decref(nics);
    free(root);
    test_real_loopback();
    return tap_done();
}
