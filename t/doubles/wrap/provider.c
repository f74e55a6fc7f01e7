/* The one symbol that libfabric looks up in a loadable provider. */
#include "fabric.h"
#include "info.h"

#include <rdma/providers/fi_prov.h>

__attribute__((visibility("default"))) struct fi_provider *fi_prov_ini(void);

struct fi_provider *fi_prov_ini(void)
{
    /* Writable, since libfabric keeps its own notes in it. */
    static struct fi_provider provider = {
        .version = FI_VERSION(1, 0),
        .fi_version = FI_VERSION(FI_MAJOR_VERSION, FI_MINOR_VERSION),
        .getinfo = info_get,
        .fabric = fabric_open,
    };
    provider.name = wrapper.name;
    return &provider;
}
