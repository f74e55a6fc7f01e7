/* type.h - what differs between libfabric's endpoint types. Each type is one file. */
#ifndef FABDIAG_WORKER_ENDPOINT_TYPE_H
#define FABDIAG_WORKER_ENDPOINT_TYPE_H

#include "../report.h"

/* Rows name their members by position, so that leaving one out draws the compiler's notice. */
struct endpoint_type {
    enum fi_ep_type fabric_type;
    bool is_reliable;
    bool is_ordered;   /* messages match in the order in which they were sent */
    bool is_connected; /* each peer has an endpoint of its own */
    /* Opens what the endpoint reaches its peers through, before the endpoint exists. */
    bool (*prepare)(struct rank *rank, struct trouble *trouble);
    /* Binds that to an endpoint that is not enabled yet. */
    bool (*bind)(struct rank *rank, struct fid_ep *endpoint, struct trouble *trouble);
    /* Sets peer->route from peer->address. */
    bool (*add_peer)(struct rank *rank, struct peer *peer, struct trouble *trouble);
    bool (*remove_peer)(struct rank *rank, struct peer *peer, struct trouble *trouble);
    /* Undoes `prepare`, once the endpoint has closed. */
    bool (*release)(struct rank *rank, struct trouble *trouble);
};

extern const struct endpoint_type rdm_endpoint;

static inline const struct endpoint_type *endpoint_type_of(enum endpoint_kind kind)
{
    switch (kind) {
    case ENDPOINT_RDM:
        return &rdm_endpoint;
    }
    return NULL;
}

#endif
