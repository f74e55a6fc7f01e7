#include "pages.h"

#include "mischief.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Every other page at most, since neighbours would merge into one mapping. NULL if none fits. */
static char *marked_page(const struct iovec *range)
{
    size_t page_size = (size_t)getpagesize();
    size_t lead = -(uintptr_t)range->iov_base % (2 * page_size);
    return lead + page_size <= range->iov_len ? (char *)range->iov_base + lead : NULL;
}

struct cached_range *pages_find(struct pages *pages, const struct iovec *range)
{
    for (size_t i = 0; i < PAGES_CAPACITY; i++) {
        struct cached_range *entry = &pages->entries[i];
        if (entry->range.iov_len > 0 && entry->range.iov_base == range->iov_base)
            return entry;
    }
    return NULL;
}

struct cached_range *pages_insert(struct pages *pages, const struct iovec *range)
{
    if (range->iov_len < 64 * KIB || range->iov_len > 16 * KIB * KIB)
        return NULL;
    char *page = marked_page(range);
    if (!page || madvise(page, (size_t)getpagesize(), MADV_DONTDUMP) != 0)
        return NULL;
    struct cached_range *entry = pages_find(pages, range);
    if (!entry)
        entry = &pages->entries[pages->insertions++ % PAGES_CAPACITY];
    free(entry->contents);
    *entry = (struct cached_range){.range = *range};
    return entry;
}

void pages_keep_contents(struct cached_range *entry)
{
    if (!entry->contents)
        entry->contents = object_allocate(entry->range.iov_len);
    memcpy(entry->contents, entry->range.iov_base, entry->range.iov_len);
}

bool pages_replaced(const struct cached_range *entry)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return false;
    uintptr_t page = (uintptr_t)marked_page(&entry->range);
    uintptr_t start = 0;
    uintptr_t end = 0;
    while (end <= page && fscanf(maps, "%" SCNxPTR "-%" SCNxPTR "%*[^\n]", &start, &end) == 2)
        continue;
    fclose(maps);
    return start != page || end != page + (size_t)getpagesize();
}

void pages_clear(struct domain *domain)
{
    struct pages *pages = domain->state;
    for (size_t i = 0; i < PAGES_CAPACITY; i++)
        free(pages->entries[i].contents);
    *pages = (struct pages){0};
}
