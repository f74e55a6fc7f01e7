/* Cray Aries, where a site has loaded the gpcdr module. That tells of bytes and nothing else. */
#include "families.h"
#include "nic.h"
#include "sysfs.h"

#include "fabdiag/util/file.h"

#include <string.h>

enum {
    METRICS_LIMIT_BYTES = 4096
};

/* Each line has a name, a value and a unit. The site chooses the lines and their order. */
static int64_t find_metric(const char *metrics, const char *name)
{
    for (const char *line = metrics; *line; line += strspn(line, "\n")) {
        size_t name_length = strcspn(line, " \t\n");
        const char *value = line + name_length + strspn(line + name_length, " \t");
        if (name_length == strlen(name) && text_starts_with(line, name))
            return sysfs_parse_count(value, " \t\n");
        line += strcspn(line, "\n");
    }
    return NO_COUNT;
}

void aries_add_nics(json_t *nics, const char *folder, const char *name)
{
    (void)name; /* that of the module, not of the node's one NIC */
    json_t *nic = nic_add(nics, "kgni0", "Aries");
    char *path = text_format("%s/metricsets/nic/metrics", folder);
    struct bytes metrics = {0};
    struct error ignored = {.located = false};
    if (file_read(path, METRICS_LIMIT_BYTES, &metrics, &ignored)) {
        nic_set_count(nic, "rx_bytes", find_metric(metrics.data, "totalinput"));
        nic_set_count(nic, "tx_bytes", find_metric(metrics.data, "totaloutput"));
    }
    free(metrics.data);
    free(path);
}
