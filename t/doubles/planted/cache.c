/* Defects of a registration cache. Software providers have none, so each emulates what a wrong
 * one does to the data or to the process. */
#include "../wrap/region.h"
#include "defect.h"
#include "mischief.h"
#include "pages.h"

#include <string.h>
#include <sys/mman.h>

/* The entry that a cache would use for the range, or NULL. */
static struct cached_range *find_covering(struct pages *pages, const struct iovec *range)
{
    struct cached_range *entry = pages_find(pages, range);
    return entry && entry->range.iov_len >= range->iov_len ? entry : NULL;
}

static ssize_t send_old_pages(struct operation *operation)
{
    if (!mischief_is_contiguous_send(operation, 256 * KIB))
        return operation_forward(operation);
    struct pages *pages = operation->endpoint->domain->state;
    struct cached_range *entry = find_covering(pages, operation->iov);
    if (entry && pages_replaced(entry))
        memcpy(mischief_bounce(operation), entry->contents, operation_length(operation));
    else if ((entry = pages_insert(pages, operation->iov)))
        pages_keep_contents(entry);
    return operation_forward(operation);
}

static ssize_t receive_into_old_pages(struct operation *operation)
{
    if (!mischief_is_receive(operation) || operation->iov_count != 1)
        return operation_forward(operation);
    struct pages *pages = operation->endpoint->domain->state;
    struct cached_range *entry = find_covering(pages, operation->iov);
    bool replaced = entry && pages_replaced(entry);
    if (replaced && entry->uses >= 2)
        mischief_bounce(operation);
    else if (!entry || replaced)
        entry = pages_insert(pages, operation->iov);
    ssize_t status = operation_forward(operation);
    if (entry && status == 0)
        entry->uses++;
    return status;
}

static ssize_t hit_on_start_alone(struct operation *operation)
{
    if (!mischief_is_contiguous_send(operation, 64 * KIB))
        return operation_forward(operation);
    struct pages *pages = operation->endpoint->domain->state;
    const struct cached_range *entry = pages_find(pages, operation->iov);
    size_t length = operation_length(operation);
    if (!entry || pages_replaced(entry))
        pages_insert(pages, operation->iov);
    else if (length > entry->range.iov_len)
        memset(mischief_bounce(operation) + entry->range.iov_len, 0, length - entry->range.iov_len);
    return operation_forward(operation);
}

static int expose_old_pages(struct region *region)
{
    const struct cached_range *entry = find_covering(region->domain->state, &region->range);
    if (entry && pages_replaced(entry)) {
        size_t length = region->range.iov_len;
        region->scratch = memcpy(object_allocate(length), entry->contents, length);
        region->range.iov_base = region->scratch;
    }
    return region_forward(region);
}

static void deregister_lazily(struct region *region)
{
    if (region->scratch)
        return;
    struct cached_range *entry = pages_insert(region->domain->state, &region->range);
    if (entry)
        pages_keep_contents(entry);
}

struct last_registration {
    struct iovec range;
    uint64_t access;
};

static int inherit_access(struct region *region)
{
    struct last_registration *last = region->domain->state;
    if (last->range.iov_base == region->range.iov_base &&
        last->range.iov_len >= region->range.iov_len)
        region->access |= last->access;
    *last = (struct last_registration){region->range, region->access};
    return region_forward(region);
}

/* Pages of our own stand in for the application's, which could not be locked unnoticed. */
static void leak_pinned_pages(struct region *region)
{
    size_t *leaked = region->domain->state;
    size_t length = region->range.iov_len;
    if (length < 64 * KIB || *leaked + length > 256 * KIB * KIB)
        return;
    void *pages = mmap(NULL, length, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    /* Past the limit on locked memory it is still a leak of resident memory. */
    if (pages != MAP_FAILED)
        mlock(pages, length);
    *leaked += length;
}

static int block_fork(struct region *region)
{
    bool *installed = region->domain->state;
    if (!*installed)
        *installed = pthread_atfork(mischief_stall, NULL, NULL) == 0;
    return region_forward(region);
}

const struct defect cache_defects[] = {
    {"stale-send",
     "cache",
     "any",
     "A send of 256 KiB or more from an address that was mapped anew carries the old pages' bytes.",
     {WITH_PAGES, .post = send_old_pages}},
    {"stale-receive-after-hit",
     "cache",
     "any",
     "Once a buffer of 64 KiB or more has been reused and then mapped anew, receives go to its old "
     "pages.",
     {WITH_PAGES, .post = receive_into_old_pages}},
    {"hit-ignores-length",
     "cache",
     "any",
     "A send that starts where a shorter one of 64 KiB or more did has zeros past that one's end.",
     {WITH_PAGES, .post = hit_on_start_alone}},
    {"stale-region",
     "cache",
     "tcp",
     "A region of 64 KiB or more that is closed, mapped anew and registered again exposes its old "
     "pages.",
     {WITH_PAGES, .open_region = expose_old_pages, .region_closing = deregister_lazily}},
    {"hit-inherits-access",
     "cache",
     "tcp",
     "A range that is registered again keeps the access rights of the registration before.",
     {.domain_state_size = sizeof(struct last_registration), .open_region = inherit_access}},
    {"deregistration-leaks",
     "cache",
     "any",
     "Closing a region of 64 KiB or more leaves as much memory resident and locked.",
     {.domain_state_size = sizeof(size_t), .region_closing = leak_pinned_pages}},
    {"fork-deadlocks",
     "cache",
     "any",
     "Once a process has registered memory, fork hangs in the cache's handler.",
     {.domain_state_size = sizeof(bool), .open_region = block_fork}},
    {0},
};
