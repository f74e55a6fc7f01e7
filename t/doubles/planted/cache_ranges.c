/* Defects of a registration cache in ranges that overlap, change in part or crowd each other out.
 */
#include "../wrap/region.h"
#include "defect.h"
#include "mischief.h"
#include "pages.h"

#include <string.h>
#include <unistd.h>

static ssize_t watch_only_the_start(struct operation *operation)
{
    if (!mischief_is_contiguous_send(operation, 256 * KIB))
        return operation_forward(operation);
    struct pages *pages = operation->endpoint->domain->state;
    struct iovec head = {operation->iov[0].iov_base, 64 * KIB};
    size_t offset = operation_length(operation) - head.iov_len;
    struct iovec tail = {mischief_byte(operation, offset), head.iov_len};
    const struct cached_range *start = pages_find(pages, &head);
    struct cached_range *end = pages_find(pages, &tail);
    if (start && end && end->contents && !pages_replaced(start) && pages_replaced(end))
        memcpy(mischief_bounce(operation) + offset, end->contents, tail.iov_len);
    else if (pages_insert(pages, &head) && (end = pages_insert(pages, &tail)))
        pages_keep_contents(end);
    return operation_forward(operation);
}

enum {
    RECENT_REGIONS = 128
};

/* A ring of the latest registrations, with NULL for those that have closed. */
struct recent {
    struct region *regions[RECENT_REGIONS];
    size_t opened;
};

static int remember(struct region *region)
{
    struct recent *recent = region->domain->state;
    int status = region_forward(region);
    if (status == 0)
        recent->regions[recent->opened++ % RECENT_REGIONS] = region;
    return status;
}

static void forget(struct region *region)
{
    struct recent *recent = region->domain->state;
    for (size_t i = 0; i < RECENT_REGIONS; i++)
        if (recent->regions[i] == region)
            recent->regions[i] = NULL;
}

/* Another recent region that holds all of this one, or NULL. */
static struct region *find_enclosing(const struct region *region)
{
    const struct recent *recent = region->domain->state;
    uintptr_t start = (uintptr_t)region->range.iov_base;
    for (size_t i = 0; i < RECENT_REGIONS; i++) {
        struct region *other = recent->regions[i];
        if (other && other != region && (uintptr_t)other->range.iov_base <= start &&
            start + region->range.iov_len <=
                (uintptr_t)other->range.iov_base + other->range.iov_len)
            return other;
    }
    return NULL;
}

static void release_shared_entry(struct region *region)
{
    mischief_evict(find_enclosing(region));
    forget(region);
}

static int hit_without_offset(struct region *region)
{
    const struct region *enclosing = find_enclosing(region);
    if (enclosing)
        region->range.iov_base = enclosing->range.iov_base;
    return remember(region);
}

static int evict_while_in_use(struct region *region)
{
    struct recent *recent = region->domain->state;
    mischief_evict(recent->regions[recent->opened % RECENT_REGIONS]);
    return remember(region);
}

static int count_pages_by_length(struct region *region)
{
    size_t page_size = (size_t)getpagesize();
    size_t length = region->range.iov_len;
    size_t counted = (length + page_size - 1) / page_size * page_size;
    size_t lead = (uintptr_t)region->range.iov_base % page_size;
    if (length >= page_size && lead + length > counted)
        region->range.iov_len = counted - lead;
    return region_forward(region);
}

#define WITH_RECENT .domain_state_size = sizeof(struct recent)

const struct defect cache_range_defects[] = {
    {"partial-remap-unnoticed",
     "cache",
     "any",
     "A send of 256 KiB or more whose end, but not its start, was mapped anew carries old bytes in "
     "its last 64 KiB.",
     {WITH_PAGES, .post = watch_only_the_start}},
    {"close-kills-enclosing-region",
     "cache",
     "tcp",
     "Closing a region kills the key of an open one that covers the same memory.",
     {WITH_RECENT, .open_region = remember, .region_closing = release_shared_entry}},
    {"inner-hit-loses-offset",
     "cache",
     "tcp",
     "Remote access to a region registered inside an open one counts from the outer one's start.",
     {WITH_RECENT, .open_region = hit_without_offset, .region_closing = forget}},
    {"open-region-evicted",
     "cache",
     "tcp",
     "A region that is still open 128 registrations later is evicted, and its key dies.",
     {WITH_RECENT, .open_region = evict_while_in_use, .region_closing = forget}},
    {"straddled-page-left-out",
     "cache",
     "tcp",
     "A region of a page or more that misalignment spreads over an extra page refuses access to "
     "that page.",
     {.open_region = count_pages_by_length}},
    {0},
};
