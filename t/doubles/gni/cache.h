/* cache.h - registrations, after gnix_mr.c and gnix_mr_cache.c. They cover whole pages, are either
 * writable or read-only, and a hit returns the very same fid_mr. All need the domain's lock. */
#ifndef DOUBLES_GNI_CACHE_H
#define DOUBLES_GNI_CACHE_H

#include "gni.h"

struct entry;

extern const struct fi_ops_mr cache_registration_ops;

int cache_acquire(struct domain *domain, struct iovec range, bool writable, struct entry **result);
/* Accepts NULL. */
void cache_release(struct entry *entry);
/* The same, for memory that is about to be freed. To watch it would split a mapping of the heap. */
void cache_release_freed(struct entry *entry);
/* Drops every entry that is not in use. */
void cache_flush(struct domain *domain);

/* The memory that a peer's access reaches, or NULL if the NIC would refuse it. */
char *cache_reach(struct domain *domain, uint64_t key, uint64_t address, size_t size, bool writes);

#endif
