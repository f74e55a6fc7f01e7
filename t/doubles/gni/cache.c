#include "cache.h"

#include "../wrap/region.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

struct entry {
    struct fid_mr face;
    struct domain *domain;
    char *start;
    size_t size;
    bool writable;
    size_t users;
    TAILQ_ENTRY(entry) link;
};

/* In place of kdreg, an idle entry has its first page locked: a mapping that replaces it is not.
 * These are system calls, since a sanitizer makes mlock do nothing. */
static bool watch(const struct entry *entry)
{
    return syscall(SYS_mlock, entry->start, (size_t)1) == 0;
}

static bool was_unmapped(const struct entry *entry)
{
    return !entry->users && (msync(entry->start, 1, MS_INVALIDATE) == 0 || errno != EBUSY);
}

static void drop(struct gni *gni, struct entry *entry)
{
    if (!entry->users)
        syscall(SYS_munlock, entry->start, (size_t)1);
    TAILQ_REMOVE(&gni->entries, entry, link);
    free(entry);
}

static bool covers(const struct entry *entry, uint64_t address, size_t size)
{
    uint64_t offset = address - (uintptr_t)entry->start;
    return offset <= entry->size && size <= entry->size - offset;
}

/* Of one of the two caches. */
static int32_t count(const struct gni *gni, bool writable, bool in_use)
{
    int32_t total = 0;
    for (const struct entry *entry = TAILQ_FIRST(&gni->entries); entry;
         entry = TAILQ_NEXT(entry, link))
        total += entry->writable == writable && (entry->users > 0) == in_use;
    return total;
}

static void evict_one(struct gni *gni, bool writable)
{
    struct entry *entry = TAILQ_FIRST(&gni->entries);
    while (entry && (entry->users || entry->writable != writable))
        entry = TAILQ_NEXT(entry, link);
    if (entry)
        drop(gni, entry);
}

static int start_cache(struct gni *gni)
{
    int32_t *values = gni->values;
    if (values[MR_CACHE] == CACHE_INTERNAL) {
        values[MR_CACHE_LAZY_DEREG] &= -(int32_t)values_has_kdreg();
        if (values[MR_HARD_REG_LIMIT] > 0 && values[MR_HARD_REG_LIMIT] < values[MR_SOFT_REG_LIMIT])
            return -FI_EINVAL;
    }
    memcpy(gni->cache_values, values, sizeof gni->cache_values);
    gni->cache_has_started = true;
    return 0;
}

static struct entry *find(struct gni *gni, const struct entry *wanted, bool in_use)
{
    struct entry *found = NULL;
    for (struct entry *next, *entry = TAILQ_FIRST(&gni->entries); entry; entry = next) {
        next = TAILQ_NEXT(entry, link);
        bool overlaps = entry->start < wanted->start + wanted->size &&
                        wanted->start < entry->start + entry->size;
        if (!overlaps || (entry->users > 0) != in_use)
            continue;
        if (was_unmapped(entry))
            drop(gni, entry);
        else if (entry->writable == wanted->writable &&
                 covers(entry, (uintptr_t)wanted->start, wanted->size))
            found = entry;
    }
    return gni->cache_values[MR_CACHE] == CACHE_NONE ? NULL : found;
}

static int close_entry(struct fid *fid)
{
    struct domain *domain = ((struct entry *)fid)->domain;
    pthread_mutex_lock(&domain->lock);
    cache_release((struct entry *)fid);
    pthread_mutex_unlock(&domain->lock);
    return 0;
}

static struct entry *add(struct gni *gni, const struct entry *wanted)
{
    static const struct fi_ops ops = {.size = sizeof ops, .close = close_entry};
    struct entry *entry = memcpy(object_allocate(sizeof *entry), wanted, sizeof *entry);
    entry->face = (struct fid_mr){{FI_CLASS_MR, NULL, OBJECT_TABLE(ops)}, entry, ++gni->serial};
    TAILQ_INSERT_TAIL(&gni->entries, entry, link);
    return entry;
}

int cache_acquire(struct domain *domain, struct iovec range, bool writable, struct entry **result)
{
    struct gni *gni = domain->state;
    int status = gni->cache_has_started ? 0 : start_cache(gni);
    if (status != 0)
        return status;
    size_t page = (size_t)getpagesize();
    size_t lead = (uintptr_t)range.iov_base % page;
    struct entry wanted = {.domain = domain,
                           .start = (char *)range.iov_base - lead,
                           .size = (lead + range.iov_len + page - 1) / page * page,
                           .writable = writable};
    int32_t limit =
        gni->cache_values[MR_CACHE] == CACHE_INTERNAL ? gni->cache_values[MR_HARD_REG_LIMIT] : -1;
    struct entry *entry = find(gni, &wanted, true);
    if (!entry && limit > 0 && count(gni, writable, true) >= limit)
        return -FI_ENOSPC;
    entry = entry ? entry : find(gni, &wanted, false);
    if (entry && !entry->users)
        syscall(SYS_munlock, entry->start, (size_t)1);
    if (!entry && limit > 0 && count(gni, writable, true) + count(gni, writable, false) == limit)
        evict_one(gni, writable);
    *result = entry ? entry : add(gni, &wanted);
    (*result)->users++;
    return 0;
}

void cache_release(struct entry *entry)
{
    if (!entry)
        return;
    struct gni *gni = entry->domain->state;
    const int32_t *values = gni->cache_values;
    bool writable = entry->writable;
    if (entry->users == 1 &&
        (values[MR_CACHE] == CACHE_NONE || !values[MR_CACHE_LAZY_DEREG] || !watch(entry))) {
        drop(gni, entry);
        return;
    }
    if (--entry->users > 0)
        return;
    TAILQ_REMOVE(&gni->entries, entry, link);
    TAILQ_INSERT_TAIL(&gni->entries, entry, link);
    if (count(gni, writable, false) >
        values[values[MR_CACHE] == CACHE_UDREG ? MR_UDREG_REG_LIMIT : MR_HARD_STALE_REG_LIMIT])
        evict_one(gni, writable);
}

void cache_release_freed(struct entry *entry)
{
    if (entry && entry->users == 1)
        drop(entry->domain->state, entry);
    else
        cache_release(entry);
}

void cache_flush(struct domain *domain)
{
    struct gni *gni = domain->state;
    for (struct entry *next, *entry = TAILQ_FIRST(&gni->entries); entry; entry = next) {
        next = TAILQ_NEXT(entry, link);
        if (!entry->users)
            drop(gni, entry);
    }
}

char *cache_reach(struct domain *domain, uint64_t key, uint64_t address, size_t size, bool writes)
{
    struct gni *gni = domain->state;
    struct entry *entry = TAILQ_FIRST(&gni->entries);
    while (entry && entry->face.key != key)
        entry = TAILQ_NEXT(entry, link);
    if (!entry || was_unmapped(entry) || !covers(entry, address, size) ||
        (writes && !entry->writable))
        return NULL;
    return entry->start + (address - (uintptr_t)entry->start);
}

static int register_attributes(struct fid *fid, const struct fi_mr_attr *attributes, uint64_t flags,
                               struct fid_mr **result)
{
    struct domain *domain = (struct domain *)fid;
    if (flags)
        return -FI_EBADFLAGS;
    if (attributes->iov_count != 1 || attributes->offset || !attributes->mr_iov->iov_base ||
        !attributes->access)
        return -FI_EINVAL;
    struct entry *entry = NULL;
    pthread_mutex_lock(&domain->lock);
    int status = cache_acquire(domain, attributes->mr_iov[0],
                               attributes->access & (FI_RECV | FI_READ | FI_REMOTE_WRITE), &entry);
    pthread_mutex_unlock(&domain->lock);
    if (status == 0)
        *result = &entry->face;
    return status;
}

const struct fi_ops_mr cache_registration_ops = {
    .size = sizeof cache_registration_ops,
    .reg = region_register_buffer,
    .regv = region_register_vector,
    .regattr = register_attributes,
};
