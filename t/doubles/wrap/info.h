/* info.h - translate fi_info between the application and the base. */
#ifndef DOUBLES_WRAP_INFO_H
#define DOUBLES_WRAP_INFO_H

#include "hooks.h"

/* The full name of the base, such as "tcp;ofi_rxm" where "tcp" has no reliable endpoint of its
 * own, or NULL if there is none. The caller frees it. */
char *info_base_name(uint32_t version);

/* A copy of the application's info as the base should see it, for fi_freeinfo; NULL if memory
 * ran out. */
struct fi_info *info_lower(const struct fi_info *info, const struct hooks *hooks,
                           const char *base_name);

/* The provider's getinfo entry point. */
int info_get(uint32_t version, const char *node, const char *service, uint64_t flags,
             const struct fi_info *hints, struct fi_info **list);

#endif
