/* endpoint.h - a rank's libfabric objects: opening and closing them, and its peers' addresses. */
#ifndef FABDIAG_WORKER_ENDPOINT_ENDPOINT_H
#define FABDIAG_WORKER_ENDPOINT_ENDPOINT_H

#include "../report.h"

/* Opens the domain too, the first time. Takes over rank->settings.address unless it is empty. */
bool endpoint_open(struct rank *rank, struct trouble *trouble);

/* Closes the endpoint with its queues, address vector and registrations, whatever is outstanding.
 * Afterwards libfabric has let go of every buffer. */
bool endpoint_close(struct rank *rank, struct trouble *trouble);

bool endpoint_close_domain(struct rank *rank, struct trouble *trouble);

/* Remembers the address, and inserts it now or when the endpoint next opens. */
bool endpoint_set_peer(struct rank *rank, const struct peer_command *command,
                       struct trouble *trouble);

struct peer *endpoint_peer(struct rank *rank, int32_t number);

#endif
