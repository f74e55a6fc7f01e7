/* discovery.h - asking libfabric what it has. */
#ifndef FABDIAG_WORKER_ENDPOINT_DISCOVERY_H
#define FABDIAG_WORKER_ENDPOINT_DISCOVERY_H

#include "../report.h"

/* The library, its providers and variables, and its reliable endpoints by provider and domain.
 * A catalogue has each variable's description in place of the endpoints, since both would not fit.
 */
json_t *discovery_inventory(bool is_catalogue);

/* The one fi_info that rank->settings ask for; the caller frees it. */
struct fi_info *discovery_select(struct rank *rank, struct trouble *trouble);

/* False if the node does not offer the provider and domain of rank->settings at all. */
bool discovery_confirm(struct rank *rank, struct trouble *trouble);

/* Whether the provider claims FI_MATCH_COMPLETE. Those that lack it take the flag and ignore it. */
bool discovery_offers_match_completion(struct rank *rank);

struct endpoint_limits discovery_limits(const struct fi_info *info);
/* The limits that scenarios see as variables, and a few more. */
json_t *discovery_facts(const struct fi_info *info);

/* The bits of a tag that the provider carries. */
uint64_t discovery_tag_mask(const struct fi_info *info);

#endif
