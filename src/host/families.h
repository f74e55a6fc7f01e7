/* families.h - a reader for each way in which drivers lay out their counters. Each appends to
 * `nics` what it finds in `folder`, which belongs to the device called `name`. */
#ifndef FABDIAG_HOST_FAMILIES_H
#define FABDIAG_HOST_FAMILIES_H

#include "fabdiag/util/json.h"

void aries_add_nics(json_t *nics, const char *folder, const char *name);
void netdev_add_nics(json_t *nics, const char *folder, const char *name);
void rdma_add_nics(json_t *nics, const char *folder, const char *name);
void slingshot_add_nics(json_t *nics, const char *folder, const char *name);

/* The speed of the network interface in `folder`, or NO_COUNT. */
int64_t netdev_bits_per_s(const char *folder);

#endif
