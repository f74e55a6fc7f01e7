/* The kernel's network interfaces (Linux, Documentation/ABI/testing/sysfs-class-net). */
#include "families.h"
#include "nic.h"
#include "sysfs.h"

#include <net/if_arp.h>

static const struct {
    int64_t type;
    const char *kind;
} kinds[] = {
    {ARPHRD_ETHER, "Ethernet"},
    {ARPHRD_INFINIBAND, "IPoIB"},
    {ARPHRD_LOOPBACK, "loopback"},
};

/* The files have the names of our fields. */
static const char *const traffic[] = {"rx_bytes", "tx_bytes", "rx_packets", "tx_packets"};

/* Not rx_dropped, which also counts frames of protocols that nobody listens to. */
static const char *const errors[] = {
    "statistics/rx_errors", "statistics/rx_crc_errors", "statistics/rx_missed_errors",
    "statistics/tx_errors", "statistics/tx_dropped",    NULL,
};

static const char *read_kind(const char *folder)
{
    int64_t type = sysfs_count(folder, "type");
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i].type == type)
            return kinds[i].kind;
    return NULL;
}

/* Drivers that do not track their state, such as the loopback's, say "unknown" while they work. */
static struct phrase read_state(const char *folder)
{
    struct phrase state = sysfs_line(folder, "operstate");
    bool works = text_equal(state.text, "unknown") && sysfs_count(folder, "carrier") == 1;
    return works ? phrase("up") : state;
}

/* An unknown speed is 0 or -1, which old kernels print as a 32-bit unsigned number. */
int64_t netdev_bits_per_s(const char *folder)
{
    int64_t megabits_per_s = sysfs_count(folder, "speed");
    return megabits_per_s > 0 && megabits_per_s <= INT32_MAX ? megabits_per_s * 1000000 : NO_COUNT;
}

void netdev_add_nics(json_t *nics, const char *folder, const char *name)
{
    json_t *nic = nic_add(nics, name, read_kind(folder));
    nic_set_state(nic, read_state(folder).text);
    nic_set_count(nic, "bits_per_s", netdev_bits_per_s(folder));
    for (size_t i = 0; i < COUNT_OF(traffic); i++)
        nic_set_count(nic, traffic[i],
                      sysfs_count(folder, phrase("statistics/%s", traffic[i]).text));
    nic_read_errors(nic, folder, errors);
}
