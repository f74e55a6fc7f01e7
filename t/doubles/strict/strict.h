/* strict.h - what the parts of the strict provider share. */
#ifndef DOUBLES_STRICT_STRICT_H
#define DOUBLES_STRICT_STRICT_H

#include "../wrap/endpoint.h"
#include "modes.h"

/* The state of each domain. */
struct strict {
    struct modes modes;
    uint64_t keys_made;
    /* The span of the keys that the application has asked for in vain. */
    uint64_t lowest_requested_key;
    uint64_t highest_requested_key;
    /* The first registration of device memory, which `stale-hmem` never forgets. */
    void *cached_device_address;
    ptrdiff_t cached_shift;
};

static inline bool strict_demands(const struct domain *domain, uint64_t mode)
{
    return ((const struct strict *)domain->state)->modes.mode & mode;
}

static inline bool strict_demands_mr(const struct domain *domain, int mr_mode)
{
    return ((const struct strict *)domain->state)->modes.mr_mode & mr_mode;
}

/* Prints one line and aborts, so that a debugger or a core shows the offending call. */
_Noreturn void strict_violation(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
