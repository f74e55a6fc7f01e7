#include "region.h"

#include "domain.h"

#include <search.h>
#include <stdlib.h>

int region_forward(struct region *region)
{
    struct fid_mr *base;
    int status = fi_mr_reg(region->domain->object.base.domain,
                           (char *)region->range.iov_base + region->shift, region->range.iov_len,
                           region->access, 0, region->requested_key, region->flags, &base, region);
    if (status != 0)
        return status;
    region->object.base.mr = base;
    region->object.face.mr.key = fi_mr_key(base);
    region->object.face.mr.mem_desc = fi_mr_desc(base);
    return 0;
}

bool region_exists(const struct domain *domain, const void *candidate)
{
    return tfind(candidate, &domain->regions, object_compare) != NULL;
}

static void free_region(struct region *region)
{
    tdelete(region, &region->domain->regions, object_compare);
    free(region->scratch);
    free(region);
}

static int close_region(struct fid *fid)
{
    struct region *region = (struct region *)fid;
    struct domain *domain = region->domain;
    pthread_mutex_lock(&domain->lock);
    if (domain->hooks->region_closing)
        domain->hooks->region_closing(region);
    int status = region->object.base.fid ? fi_close(region->object.base.fid) : 0;
    if (status == 0)
        free_region(region);
    pthread_mutex_unlock(&domain->lock);
    return status;
}

static int bind_region(struct fid *fid, struct fid *other, uint64_t flags)
{
    struct region *region = (struct region *)fid;
    struct domain *domain = region->domain;
    if (other->fclass != FI_CLASS_EP)
        return -FI_EINVAL;
    pthread_mutex_lock(&domain->lock);
    int status = domain->hooks->bind_region
                     ? domain->hooks->bind_region(region, (struct endpoint *)other)
                     : object_bind(fid, other, flags);
    pthread_mutex_unlock(&domain->lock);
    return status;
}

static int control_region(struct fid *fid, int command, void *argument)
{
    struct region *region = (struct region *)fid;
    struct domain *domain = region->domain;
    pthread_mutex_lock(&domain->lock);
    int status = domain->hooks->control_region
                     ? domain->hooks->control_region(region, command, argument)
                     : object_control(fid, command, argument);
    pthread_mutex_unlock(&domain->lock);
    return status;
}

static const struct fi_ops fid_ops = OBJECT_OPS(close_region, bind_region, control_region);

static int register_attributes(struct fid *fid, const struct fi_mr_attr *attributes, uint64_t flags,
                               struct fid_mr **result)
{
    struct domain *domain = (struct domain *)fid;
    if (attributes->iov_count != 1 || attributes->offset != 0)
        return -FI_EINVAL;
    if (attributes->iface != FI_HMEM_SYSTEM && !domain->hooks->takes_device_memory)
        return -FI_ENOSYS;
    struct region *region = object_allocate(sizeof *region);
    *region = (struct region){.domain = domain,
                              .range = attributes->mr_iov[0],
                              .iface = attributes->iface,
                              .access = attributes->access,
                              .requested_key = attributes->requested_key,
                              .flags = flags};
    object_init(&region->object, FI_CLASS_MR, &fid_ops, attributes->context);

    pthread_mutex_lock(&domain->lock);
    int status = -FI_ENOMEM;
    if (tsearch(region, &domain->regions, object_compare))
        status = (domain->hooks->open_region ? domain->hooks->open_region : region_forward)(region);
    if (status == 0)
        *result = &region->object.face.mr;
    else
        free_region(region);
    pthread_mutex_unlock(&domain->lock);
    return status;
}

int region_register_vector(struct fid *fid, const struct iovec *iov, size_t count, uint64_t access,
                           uint64_t offset, uint64_t requested_key, uint64_t flags,
                           struct fid_mr **result, void *context)
{
    struct fi_mr_attr attributes = {.mr_iov = iov,
                                    .iov_count = count,
                                    .access = access,
                                    .offset = offset,
                                    .requested_key = requested_key,
                                    .context = context};
    return fi_mr_regattr((struct fid_domain *)fid, &attributes, flags, result);
}

int region_register_buffer(struct fid *fid, const void *buffer, size_t length, uint64_t access,
                           uint64_t offset, uint64_t requested_key, uint64_t flags,
                           struct fid_mr **result, void *context)
{
    struct iovec range = {(void *)buffer, length};
    return region_register_vector(fid, &range, 1, access, offset, requested_key, flags, result,
                                  context);
}

const struct fi_ops_mr region_registration_ops = {
    .size = sizeof region_registration_ops,
    .reg = region_register_buffer,
    .regv = region_register_vector,
    .regattr = register_attributes,
};
