#include "fabdiag/host/nics.h"

#include "fabdiag/host/domain.h"
#include "families.h"
#include "sysfs.h"

#include "fabdiag/util/file.h"

static const struct family {
    const char *folder;
    const char *devices; /* a pattern */
    void (*add_nics)(json_t *nics, const char *folder, const char *name);
} families[] = {
    {"class/cxi", "cxi*", slingshot_add_nics},
    {"devices/virtual/gni", "gpcdr0", aries_add_nics},
    {"class/infiniband", "*", rdma_add_nics},
    {"class/net", "*", netdev_add_nics},
};

static void add_device(json_t *nics, const struct family *family, const char *parent,
                       const char *name)
{
    char *folder = text_format("%s/%s", parent, name);
    if (file_is_directory(folder)) /* class/net/bonding_masters is not */
        family->add_nics(nics, folder, name);
    free(folder);
}

static void add_family(json_t *nics, const struct family *family, const char *sysfs,
                       const char *domain)
{
    char *folder = text_format("%s/%s", sysfs, family->folder);
    struct listing devices = sysfs_list(folder);
    for (size_t i = 0; i < devices.count; i++) {
        const char *name = devices.items[i]->d_name;
        if (text_matches(family->devices, name) && (!domain || domain_uses_device(domain, name)))
            add_device(nics, family, folder, name);
    }
    sysfs_free_listing(&devices);
    free(folder);
}

json_t *nics_read(const char *sysfs, const char *domain)
{
    json_t *nics = allocated(json_array());
    for (size_t i = 0; i < COUNT_OF(families); i++)
        add_family(nics, &families[i], sysfs, domain);
    return nics;
}
