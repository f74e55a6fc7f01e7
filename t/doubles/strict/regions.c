#include "regions.h"

#include "../cuda/driver.h"
#include "keys.h"
#include "strict.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

static bool is_enabled(const struct region *region)
{
    return region->object.base.mr != NULL;
}

/* msync with MS_ASYNC does nothing but fail on a hole. */
static void check_mapped(const struct region *region, const char *occasion)
{
    if (!strict_demands_mr(region->domain, FI_MR_ALLOCATED) || region->range.iov_len == 0)
        return;
    char *start = region->range.iov_base;
    size_t lead = (uintptr_t)start % (size_t)getpagesize();
    if (msync(start - lead, lead + region->range.iov_len, MS_ASYNC) != 0)
        strict_violation("the region at %p is not all mapped when it is %s", (void *)start,
                         occasion);
}

static int enable(struct region *region)
{
    int status = region_forward(region);
    region->object.face.mr.mem_desc = region;
    if (strict_demands_mr(region->domain, FI_MR_RAW))
        region->object.face.mr.key = FI_KEY_NOTAVAIL;
    return status;
}

/* As a NIC reaches a GPU's memory: by a translation that is made when it is registered. */
static int translate_device_memory(struct region *region)
{
    struct strict *strict = region->domain->state;
    void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    stand_in_translation *translate =
        driver ? (stand_in_translation *)dlsym(driver, "stand_in_translate") : NULL;
    if (!translate || region->iface != FI_HMEM_CUDA ||
        !strict_demands_mr(region->domain, FI_MR_HMEM))
        return -FI_ENOSYS;
    char *address = region->range.iov_base;
    char *bytes = translate((uintptr_t)address, region->range.iov_len);
    if (!bytes)
        strict_violation("%p is registered as device memory, which it is not", (void *)address);
    if (!strict->cached_device_address) {
        strict->cached_device_address = address;
        strict->cached_shift = bytes - address;
    }
    bool is_stale =
        strict->modes.keeps_stale_translation && strict->cached_device_address == address;
    region->shift = is_stale ? strict->cached_shift : bytes - address;
    return 0;
}

int regions_open(struct region *region)
{
    int status = region->iface == FI_HMEM_SYSTEM ? 0 : translate_device_memory(region);
    if (status != 0)
        return status;
    check_mapped(region, "registered");
    if (strict_demands_mr(region->domain, FI_MR_PROV_KEY))
        keys_assign(region);
    if (!strict_demands_mr(region->domain, FI_MR_ENDPOINT))
        return enable(region);
    region->object.face.mr.mem_desc = region;
    region->object.face.mr.key = FI_KEY_NOTAVAIL;
    return 0;
}

int regions_bind(struct region *region, struct endpoint *endpoint)
{
    if (!strict_demands_mr(region->domain, FI_MR_ENDPOINT))
        return -FI_EINVAL;
    if (endpoint->domain != region->domain)
        strict_violation("a region is bound to an endpoint of another domain");
    if (region->endpoint_serial != 0)
        strict_violation("a region is bound twice");
    region->endpoint_serial = endpoint->serial;
    return 0;
}

int regions_control(struct region *region, int command, void *argument)
{
    if (command == FI_ENABLE) {
        if (is_enabled(region))
            return 0;
        if (region->endpoint_serial == 0)
            strict_violation("a region is enabled before it is bound to an endpoint");
        return enable(region);
    }
    if (command != FI_GET_RAW_MR)
        return -FI_ENOSYS;
    if (!is_enabled(region))
        strict_violation("a raw key is read before its region is enabled");
    return keys_export(region, argument);
}

void regions_closing(struct region *region)
{
    if (region->users > 0)
        strict_violation("the region at %p is closed while an operation uses it",
                         region->range.iov_base);
    check_mapped(region, "closed");
}

static bool covers(const struct iovec *range, const struct iovec *piece)
{
    uintptr_t offset = (uintptr_t)piece->iov_base - (uintptr_t)range->iov_base;
    return offset <= range->iov_len && piece->iov_len <= range->iov_len - offset;
}

void regions_check_use(const struct operation *operation, const struct iovec *piece,
                       const void *descriptor, uint64_t access)
{
    const struct domain *domain = operation->endpoint->domain;
    const struct region *region = descriptor;
    void *buffer = piece->iov_base;
    if (!region_exists(domain, descriptor))
        strict_violation("the descriptor for %p is of no open region of this domain", buffer);
    if (!covers(&region->range, piece))
        strict_violation("the descriptor for %zu bytes at %p is of %zu bytes at %p", piece->iov_len,
                         buffer, region->range.iov_len, region->range.iov_base);
    if (!(region->access & access))
        strict_violation("the region of %p is not registered for this kind of operation", buffer);
    if (!is_enabled(region))
        strict_violation("the region of %p is not bound and enabled", buffer);
    if (region->endpoint_serial != 0 && region->endpoint_serial != operation->endpoint->serial)
        strict_violation("the region of %p is bound to another endpoint", buffer);
}
