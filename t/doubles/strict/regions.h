/* regions.h - the life of a region under FI_MR_LOCAL, FI_MR_ENDPOINT and FI_MR_ALLOCATED. A
 * descriptor is the address of its struct region. */
#ifndef DOUBLES_STRICT_REGIONS_H
#define DOUBLES_STRICT_REGIONS_H

#include "../wrap/operation.h"
#include "../wrap/region.h"

/* Aborts unless the descriptor lets the operation use this memory. */
void regions_check_use(const struct operation *operation, const struct iovec *piece,
                       const void *descriptor, uint64_t access);

/* Hooks. */
int regions_open(struct region *region);
int regions_bind(struct region *region, struct endpoint *endpoint);
int regions_control(struct region *region, int command, void *argument);
void regions_closing(struct region *region);

#endif
