#include "fabric.h"

#include "domain.h"
#include "info.h"

#include <stdlib.h>

static int close_fabric(struct fid *fid)
{
    char *base_name = ((struct fabric *)fid)->base_name;
    int status = object_close(fid);
    if (status == 0)
        free(base_name);
    return status;
}

static const struct fi_ops fid_ops = OBJECT_OPS(close_fabric, object_bind, object_control);
static const struct fi_ops_fabric fabric_ops = {.size = sizeof fabric_ops, .domain = domain_open};

int fabric_open(struct fi_fabric_attr *attributes, struct fid_fabric **result, void *context)
{
    const struct hooks *hooks = wrapper.choose_hooks();
    if (!hooks)
        return -FI_EINVAL;
    struct fi_fabric_attr lowered = *attributes;
    lowered.prov_name = info_base_name(attributes->api_version);
    if (!lowered.prov_name)
        return -FI_ENODATA;

    struct fid_fabric *base;
    int status = fi_fabric(&lowered, &base, context);
    if (status != 0) {
        free(lowered.prov_name);
        return status;
    }
    struct fabric *fabric = object_allocate(sizeof *fabric);
    object_init(&fabric->object, FI_CLASS_FABRIC, &fid_ops, context);
    fabric->object.face.fabric.ops = OBJECT_TABLE(fabric_ops);
    fabric->object.base.fabric = base;
    fabric->hooks = hooks;
    fabric->base_name = lowered.prov_name;
    *result = &fabric->object.face.fabric;
    return 0;
}
