/* keys.h - provider keys, raw keys and virtual addresses, over a base that has none of them.
 *
 * The base takes offsets, and only the initiator can turn an address into one. So a key carries
 * the low 32 bits of its region's address, which serves for regions of less than 4 GiB. */
#ifndef DOUBLES_STRICT_KEYS_H
#define DOUBLES_STRICT_KEYS_H

#include "../wrap/operation.h"
#include "../wrap/region.h"

/* Replaces the requested key with one of ours. */
void keys_assign(struct region *region);

/* Checks the key and the address of a read or a write, and turns them into the base's. One that
 * is merely wrong is left for the target to refuse. */
void keys_translate(struct operation *operation);

/* fi_mr_raw_attr, for a region that the base has. */
int keys_export(const struct region *region, struct fi_mr_raw_attr *raw);

/* A hook: fi_mr_map_raw and fi_mr_unmap_key. */
int keys_control_domain(struct domain *domain, int command, void *argument);

#endif
