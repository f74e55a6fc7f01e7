/* Defects in pinning memory, and in translating a key and an offset into it. */
#include "../wrap/region.h"
#include "defect.h"
#include "mischief.h"
#include "pages.h"

#include <fcntl.h>
#include <search.h>
#include <unistd.h>

#define HUGE_PAGE (2 * KIB * KIB)

static bool is_exposed(const struct region *region)
{
    return (region->access & (FI_REMOTE_READ | FI_REMOTE_WRITE)) && region->range.iov_len > 0;
}

struct translation {
    uint64_t key;
    const void *start; /* NULL until a region has closed. */
};

/* A region that was misled leaves the old translation in place. */
static void keep_translation(struct region *region)
{
    struct translation *kept = region->domain->state;
    if (is_exposed(region) && !region->scratch)
        *kept = (struct translation){region->requested_key, region->range.iov_base};
}

/* The old region's memory may have gone, so blank memory stands in for it. */
static int reuse_translation(struct region *region)
{
    const struct translation *kept = region->domain->state;
    if (is_exposed(region) && kept->start && kept->key == region->requested_key &&
        kept->start != region->range.iov_base) {
        region->scratch = object_allocate(region->range.iov_len);
        region->range.iov_base = region->scratch;
    }
    return region_forward(region);
}

static ssize_t narrow_offset(struct operation *operation)
{
    operation->call.remote_address &= UINT32_MAX;
    return operation_forward(operation);
}

struct latest {
    struct region *region; /* NULL once it has closed. */
};

static bool runs_into(const struct region *lower, const struct region *upper)
{
    return is_exposed(lower) && lower->access == upper->access &&
           (char *)lower->range.iov_base + lower->range.iov_len == upper->range.iov_base;
}

/* The base cannot grow a region, so an older one is registered afresh under the same key. */
static int merge_with_latest(struct region *region)
{
    struct latest *latest = region->domain->state;
    struct region *other = latest->region;
    if (other && runs_into(region, other)) {
        region->range.iov_len += other->range.iov_len;
    } else if (other && runs_into(other, region)) {
        mischief_evict(other);
        other->range.iov_len += region->range.iov_len;
        region_forward(other);
    }
    int status = region_forward(region);
    if (status == 0)
        latest->region = region;
    return status;
}

static void forget_latest(struct region *region)
{
    struct latest *latest = region->domain->state;
    if (latest->region == region)
        latest->region = NULL;
}

static void evict_if_exposed(const void *node, VISIT visit, int depth)
{
    (void)depth;
    struct region *region = *(struct region *const *)node;
    if ((visit == postorder || visit == leaf) && is_exposed(region))
        mischief_evict(region);
}

static ssize_t invalidate_everything(struct operation *operation)
{
    struct domain *domain = operation->endpoint->domain;
    if (mischief_is_contiguous_send(operation, 64 * KIB)) {
        const struct cached_range *entry = pages_find(domain->state, &operation->iov[0]);
        if (entry && pages_replaced(entry))
            twalk(domain->regions, evict_if_exposed);
        pages_insert(domain->state, &operation->iov[0]);
    }
    return operation_forward(operation);
}

/* The kernel does the store, so that a page which is absent or read-only causes no signal. */
static void touch_huge_pages(const struct iovec *range)
{
    int zeros = open("/dev/zero", O_RDONLY | O_CLOEXEC);
    if (zeros < 0)
        return;
    size_t offset = -(uintptr_t)range->iov_base % HUGE_PAGE;
    while (offset < range->iov_len && read(zeros, (char *)range->iov_base + offset, 1) == 1)
        offset += HUGE_PAGE;
    close(zeros);
}

static int fault_in_by_writing(struct region *region)
{
    if ((region->access & FI_REMOTE_WRITE) && region->range.iov_len >= HUGE_PAGE)
        touch_huge_pages(&region->range);
    return region_forward(region);
}

const struct defect cache_translation_defects[] = {
    {"reused-key-keeps-translation",
     "cache",
     "tcp",
     "Remote access misses a region that has the key of the last one closed, but another address.",
     {.domain_state_size = sizeof(struct translation),
      .open_region = reuse_translation,
      .region_closing = keep_translation}},
    {"remote-offset-wraps",
     "cache",
     "tcp",
     "A remote offset loses its upper 32 bits, so an access 4 GiB outside a region succeeds inside "
     "it.",
     {.post = narrow_offset}},
    {"adjacent-regions-merged",
     "cache",
     "tcp",
     "When two adjoining regions with the same rights are registered in a row, the lower one's key "
     "reaches into the upper.",
     {.domain_state_size = sizeof(struct latest),
      .open_region = merge_with_latest,
      .region_closing = forget_latest}},
    {"remap-flushes-open-regions",
     "cache",
     "tcp",
     "Sending again from a buffer of 64 KiB to 16 MiB that was mapped anew kills the keys of all "
     "open regions.",
     {WITH_PAGES, .post = invalidate_everything}},
    {"pinning-clobbers-bytes",
     "cache",
     "any",
     "Registering 2 MiB or more for remote writes zeroes the byte at each 2 MiB boundary within "
     "it.",
     {.open_region = fault_in_by_writing}},
    {0},
};
