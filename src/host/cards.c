/* The card behind a NIC: its firmware, and where it sits on the PCIe bus. */
#include "fabdiag/host/nics.h"

#include "sysfs.h"

#include <string.h>

static void set_text(json_t *nic, const char *key, struct phrase text)
{
    if (*text.text)
        json_set_text(nic, key, text.text);
}

/* As in "16.0 GT/s PCIe" and "16", or "Unknown" and "255" for a virtual function. */
static void add_link(json_t *nic, const char *device, const char *which, const char *prefix)
{
    double speed = strtod(sysfs_line(device, phrase("%s_link_speed", which).text).text, NULL);
    int64_t lanes = sysfs_count(device, phrase("%s_link_width", which).text);
    if (!(speed > 0 && speed < 1e6) || lanes < 1 || lanes > 32)
        return;
    json_set_real(nic, phrase("%spcie_gt_per_s", prefix).text, speed);
    json_set_integer(nic, phrase("%spcie_lanes", prefix).text, lanes);
}

void nics_add_cards(const char *sysfs, json_t *nics)
{
    static const char *const classes[] = {"infiniband", "cxi", "net"};
    json_t *nic = NULL;
    for (size_t i = 0; (nic = json_array_get(nics, i / COUNT_OF(classes))); i++) {
        const char *name = json_get_text(nic, "name");
        struct phrase folder = phrase("%s/class/%s/%.*s", sysfs, classes[i % COUNT_OF(classes)],
                                      (int)strcspn(name, ":"), name);
        struct phrase device = phrase("%.300s/device", folder.text);
        set_text(nic, "firmware", sysfs_line(folder.text, "fw_ver"));
        set_text(nic, "cpus", sysfs_line(device.text, "local_cpulist"));
        add_link(nic, device.text, "current", "");
        add_link(nic, device.text, "max", "most_");
    }
}
