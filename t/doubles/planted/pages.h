/* pages.h - a registration cache's memory of buffers, for emulating one that has gone wrong.
 *
 * A real cache goes stale only when the pages under an address are replaced, not when they are
 * rewritten. To tell the two apart without pinning, one page of each buffer is given harmless
 * advice that makes it a mapping of its own, which lasts until it is unmapped or mapped over.
 * MADV_DONTNEED and punched holes keep the mapping, so they go unnoticed. */
#ifndef DOUBLES_PLANTED_PAGES_H
#define DOUBLES_PLANTED_PAGES_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/uio.h>

struct domain;

enum {
    PAGES_CAPACITY = 16
};

struct cached_range {
    struct iovec range;
    size_t uses;
    void *contents; /* Of the old pages, if pages_keep_contents was called. */
};

/* Starts out zeroed. */
struct pages {
    struct cached_range entries[PAGES_CAPACITY];
    size_t insertions;
};

/* The entry that starts where the range does, or NULL. */
struct cached_range *pages_find(struct pages *pages, const struct iovec *range);

/* Starts an entry afresh, in place of one with the same start or else the oldest. Returns NULL for
 * a range that is under 64 KiB, over 16 MiB, or cannot be watched. */
struct cached_range *pages_insert(struct pages *pages, const struct iovec *range);

void pages_keep_contents(struct cached_range *entry);

bool pages_replaced(const struct cached_range *entry);

void pages_clear(struct domain *domain);

/* The hooks that make a domain's state a struct pages. */
#define WITH_PAGES .domain_state_size = sizeof(struct pages), .domain_closing = pages_clear

#endif
