/* region.h - the wrapping memory region, of one contiguous range. */
#ifndef DOUBLES_WRAP_REGION_H
#define DOUBLES_WRAP_REGION_H

#include "object.h"

#include <stdbool.h>

struct region {
    struct object object; /* It has no base until region_forward. */
    struct domain *domain;
    struct iovec range;
    enum fi_hmem_iface iface;
    ptrdiff_t shift; /* From the range to where the base finds its bytes. */
    uint64_t access;
    uint64_t requested_key;
    uint64_t flags;

    /* For the hooks. */
    uint64_t endpoint_serial; /* Of the endpoint that it is bound to, which may have closed. */
    size_t users;
    void *scratch; /* Freed with the region. */
};

extern const struct fi_ops_mr region_registration_ops;

/* The two calls that only restate fi_mr_regattr, for any table. */
int region_register_vector(struct fid *fid, const struct iovec *iov, size_t count, uint64_t access,
                           uint64_t offset, uint64_t requested_key, uint64_t flags,
                           struct fid_mr **result, void *context);
int region_register_buffer(struct fid *fid, const void *buffer, size_t length, uint64_t access,
                           uint64_t offset, uint64_t requested_key, uint64_t flags,
                           struct fid_mr **result, void *context);

/* Registers the region, as it now stands, with the base, and shows the base's key and descriptor.
 */
int region_forward(struct region *region);

/* Whether this pointer, which may be anything, is an open region of the domain. */
bool region_exists(const struct domain *domain, const void *candidate);

#endif
