/* region.h - the wrapping memory region, of one contiguous range of host memory. */
#ifndef DOUBLES_WRAP_REGION_H
#define DOUBLES_WRAP_REGION_H

#include "object.h"

#include <stdbool.h>

struct region {
    struct object object; /* It has no base until region_forward. */
    struct domain *domain;
    struct iovec range;
    uint64_t access;
    uint64_t requested_key;
    uint64_t flags;

    /* For the hooks. */
    uint64_t endpoint_serial; /* Of the endpoint that it is bound to, which may have closed. */
    size_t users;
    void *scratch; /* Freed with the region. */
};

extern const struct fi_ops_mr region_registration_ops;

/* Registers the region, as it now stands, with the base, and shows the base's key and descriptor.
 */
int region_forward(struct region *region);

/* Whether this pointer, which may be anything, is an open region of the domain. */
bool region_exists(const struct domain *domain, const void *candidate);

#endif
