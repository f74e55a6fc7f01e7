/* nics.h - this node's network interfaces and their counters, from sysfs.
 * The counters cover the whole device, not one process. Reading never needs privileges; what
 * cannot be read is null or absent, never 0. */
#ifndef FABDIAG_HOST_NICS_H
#define FABDIAG_HOST_NICS_H

#include "fabdiag/util/json.h"

/* An array with an object for each NIC, or each port of one, in a steady order, the fast fabrics
 * first:
 *   name     "mlx5_0:1", "cxi0", "kgni0", "eth0"
 *   kind     "InfiniBand", "RoCE", "iWARP", "EFA", "Omni-Path", "Slingshot", "Aries", "Ethernet",
 *            "IPoIB", "loopback", or null for anything else, such as a tunnel
 *   state    "up", "down", another word of the driver's in lower case, or null
 *   bits_per_s, rx_bytes, tx_bytes, rx_packets, tx_packets     integers, or null
 *   errors   an object: the name and value of each counter that is 0 on a healthy link
 * `sysfs` is where that is mounted. With a `domain`, as libfabric names it, only the NICs behind
 * that domain are read; with NULL, all. A domain such as "shm" has none. The same traffic may show
 * twice, as under "cxi0" and "hsn0", so do not add NICs up.
 * The caller owns the array, which is never NULL. A NIC costs some dozens of small reads, for which
 * a driver may have to ask its firmware. */
json_t *nics_read(const char *sysfs, const char *domain);

/* Adds to each NIC what sysfs tells of its card, where it does:
 *   firmware, cpus (those near it, as the kernel lists them)          text
 *   pcie_gt_per_s, most_pcie_gt_per_s, pcie_lanes, most_pcie_lanes    numbers */
void nics_add_cards(const char *sysfs, json_t *nics);

/* Adds to each NIC of `now` what has changed since `before`, `seconds` earlier:
 *   rx_bytes_per_s, tx_bytes_per_s, rx_packets_per_s, tx_packets_per_s   integers, or null
 *   new_errors   an object: the counters that have risen since the first reading, and by how much
 * `before` is NULL, or an earlier reading that has been through here. A counter that has gone back
 * gives no rate and no rise, nor does one that either reading lacks; earlier rises are kept for as
 * long as the NIC is there. */
void nics_compare(json_t *now, const json_t *before, double seconds);

#endif
