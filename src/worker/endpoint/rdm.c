/* FI_EP_RDM: one reliable endpoint reaches every peer, through an address vector. */
#include "type.h"

static bool open_address_vector(struct rank *rank, struct trouble *trouble)
{
    struct fi_av_attr attributes = {.type = rank->domain->info->domain_attr->av_type};
    if (attributes.type == FI_AV_UNSPEC)
        attributes.type = FI_AV_TABLE;
    return TRY(trouble, rank->recorder, fi_av_open, rank->domain->domain, &attributes,
               &rank->address_vector, NULL);
}

static bool bind_address_vector(struct rank *rank, struct fid_ep *endpoint, struct trouble *trouble)
{
    return TRY(trouble, rank->recorder, fi_ep_bind, endpoint, &rank->address_vector->fid, 0);
}

static bool insert_peer(struct rank *rank, struct peer *peer, struct trouble *trouble)
{
    peer->route.endpoint = rank->endpoint;
    ssize_t count = WATCHED(rank->recorder, fi_av_insert, rank->address_vector, peer->address.bytes,
                            1, &peer->route.address, 0, NULL);
    return trouble_check(trouble, "fi_av_insert", count ? count : -FI_EADDRNOTAVAIL);
}

static bool remove_peer(struct rank *rank, struct peer *peer, struct trouble *trouble)
{
    return TRY(trouble, rank->recorder, fi_av_remove, rank->address_vector, &peer->route.address, 1,
               0);
}

static bool close_address_vector(struct rank *rank, struct trouble *trouble)
{
    return trouble_close(trouble, rank->recorder, &rank->address_vector->fid, "the address vector");
}

const struct endpoint_type rdm_endpoint = {
    FI_EP_RDM,
    true,  /* reliable */
    true,  /* ordered */
    false, /* connected */
    open_address_vector,
    bind_address_vector,
    insert_peer,
    remove_peer,
    close_address_vector,
};
