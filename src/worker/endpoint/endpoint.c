#include "endpoint.h"

#include "../memory/registration.h"
#include "discovery.h"
#include "extension.h"

#include <rdma/fi_cm.h>
#include <string.h>

static struct domain *domain_of_a_neighbour(const struct rank *rank)
{
    for (size_t i = 0; i < rank->process->rank_count; i++)
        if (rank->process->ranks[i].domain && !rank->settings.options.separate_domains)
            return rank->process->ranks[i].domain;
    return NULL;
}

static bool open_domain(struct rank *rank, struct trouble *trouble)
{
    rank->domain = domain_of_a_neighbour(rank);
    if (rank->domain) {
        rank->domain->users++;
        return true;
    }
    struct fi_info *info = discovery_select(rank, trouble);
    if (!info)
        return false;
    struct domain *domain = NEW(struct domain);
    *domain = (struct domain){.info = info, .users = 1, .next_key = 1};
    rank->domain = domain;
    if (TRY(trouble, rank->recorder, fi_fabric, info->fabric_attr, &domain->fabric, NULL) &&
        TRY(trouble, rank->recorder, fi_domain, domain->fabric, info, &domain->domain, NULL))
        return extension_open(rank, trouble);
    /* fi_getinfo has just offered it, so not even FI_ENOSYS is the lack of a feature. Only whether
     * the GPU's memory can be served may show this late. */
    trouble->unsupported &= (rank->settings.capabilities & CAPABILITY_DEVICE_MEMORY) != 0;
    return false;
}

static bool open_queues(struct rank *rank, struct trouble *trouble)
{
    const struct open_command *settings = &rank->settings;
    struct fi_cq_attr attributes = {
        .size = settings->options.cq_size,
        .format = FI_CQ_FORMAT_TAGGED,
        .wait_obj = settings->capabilities & CAPABILITY_BLOCKING ? FI_WAIT_UNSPEC : FI_WAIT_NONE,
    };
    struct fid_domain *domain = rank->domain->domain;
    if (!TRY(trouble, rank->recorder, fi_cq_open, domain, &attributes, &rank->transmit_queue, NULL))
        return false;
    rank->receive_queue = rank->transmit_queue;
    return !settings->options.separate_queues || TRY(trouble, rank->recorder, fi_cq_open, domain,
                                                     &attributes, &rank->receive_queue, NULL);
}

static bool has_address(struct rank *rank, const struct fabric_address *wanted)
{
    struct fabric_address address = {0};
    size_t size = sizeof address.bytes;
    return WATCHED(rank->recorder, fi_getname, &rank->endpoint->fid, address.bytes, &size) == 0 &&
           size == wanted->size && memcmp(address.bytes, wanted->bytes, size) == 0;
}

static bool create_endpoint(struct rank *rank, struct trouble *trouble)
{
    const struct fabric_address *wanted = &rank->settings.address;
    struct fi_info *info = allocated(fi_dupinfo(rank->domain->info));
    if (wanted->size) {
        free(info->src_addr);
        info->src_addr = memcpy(allocate(wanted->size + 1, 1), wanted->bytes, wanted->size);
        info->src_addrlen = wanted->size;
    }
    bool ok = TRY(trouble, rank->recorder, fi_endpoint, rank->domain->domain, info, &rank->endpoint,
                  NULL);
    fi_freeinfo(info);
    /* Providers differ in which of the two ways they honour; the result is checked later. Never
     * both: on verbs;ofi_rxm, naming an endpoint again leaves it deaf to connections. */
    if (ok && wanted->size && !has_address(rank, wanted))
        WATCHED(rank->recorder, fi_setname, &rank->endpoint->fid, (void *)wanted->bytes,
                wanted->size);
    return ok;
}

static bool enable_endpoint(struct rank *rank, struct trouble *trouble)
{
    struct page_thread *recorder = rank->recorder;
    struct fid_ep *endpoint = rank->endpoint;
    bool shared = rank->transmit_queue == rank->receive_queue;
    size_t size = sizeof rank->address.bytes;
    rank->address = (struct fabric_address){0};
    bool ok = TRY(trouble, recorder, fi_ep_bind, endpoint, &rank->address_vector->fid, 0) &&
              TRY(trouble, recorder, fi_ep_bind, endpoint, &rank->transmit_queue->fid,
                  FI_TRANSMIT | (shared ? FI_RECV : 0)) &&
              (shared ||
               TRY(trouble, recorder, fi_ep_bind, endpoint, &rank->receive_queue->fid, FI_RECV)) &&
              TRY(trouble, recorder, fi_enable, endpoint) &&
              TRY(trouble, recorder, fi_getname, &endpoint->fid, rank->address.bytes, &size);
    rank->address.size = SMALLER(size, sizeof rank->address.bytes);
    return ok;
}

static bool insert_peer(struct rank *rank, struct peer *peer, struct trouble *trouble)
{
    ssize_t count = WATCHED(rank->recorder, fi_av_insert, rank->address_vector, peer->address.bytes,
                            1, &peer->handle, 0, NULL);
    peer->inserted = count == 1;
    if (count == 0)
        count = -FI_EADDRNOTAVAIL;
    return trouble_check(trouble, "fi_av_insert", count);
}

static bool open_objects(struct rank *rank, struct trouble *trouble)
{
    bool is_first = !rank->domain;
    if (is_first && !open_domain(rank, trouble))
        return false;
    struct fi_av_attr attributes = {.type = rank->domain->info->domain_attr->av_type};
    if (attributes.type == FI_AV_UNSPEC)
        attributes.type = FI_AV_TABLE;
    if (!open_queues(rank, trouble) ||
        !TRY(trouble, rank->recorder, fi_av_open, rank->domain->domain, &attributes,
             &rank->address_vector, NULL))
        return false;

    const struct fabric_address *wanted = &rank->settings.address;
    bool ok = create_endpoint(rank, trouble) && enable_endpoint(rank, trouble);
    if (wanted->size && (!ok || memcmp(wanted->bytes, rank->address.bytes, wanted->size) != 0))
        return trouble_unsupported(trouble, "the endpoint cannot get its old address back%s%s",
                                   ok ? "" : ": ", phrase("%.300s", trouble->text).text);
    ok = ok && (!is_first || extension_confirm(rank, trouble));
    ARRAY_EACH(peer, rank->peers)
        ok = ok && (!peer->known || insert_peer(rank, peer, trouble));
    return ok;
}

bool endpoint_open(struct rank *rank, struct trouble *trouble)
{
    rank->recorder->allowance_ns = rank->settings.setup_allowance_ns;
    bool ok = open_objects(rank, trouble);
    rank->recorder->allowance_ns = 0;
    if (!ok) {
        rank->endpoint = NULL; /* half-built: never to be driven */
        return false;
    }
    const char *domain = rank->domain->info->domain_attr->name;
    TEXT_SET(rank->page->domain, domain ? domain : "");
    rank->page->endpoint_state = ENDPOINT_OPEN;
    return true;
}

static bool close_object(struct rank *rank, struct fid *object, const char *what,
                         struct trouble *trouble)
{
    return trouble_check(trouble, phrase("fi_close of the %s", what).text,
                         WATCHED(rank->recorder, fi_close, object));
}

bool endpoint_close(struct rank *rank, struct trouble *trouble)
{
    struct fid_ep *endpoint = rank->endpoint;
    if (!endpoint)
        return true;
    rank->endpoint = NULL;
    rank->page->endpoint_state = ENDPOINT_CLOSED;
    ARRAY_EACH(peer, rank->peers)
        peer->inserted = false;
    /* Buffers stay registered while operations may use them. But from 2.2, fi_mr(3) has bound
     * regions close before their endpoint, and a provider that insists says FI_EBUSY. */
    ssize_t result = WATCHED(rank->recorder, fi_close, &endpoint->fid);
    if (!registration_close_all(rank, trouble))
        return false;
    if (result == -FI_EBUSY && rank_demands(rank, FI_MR_ENDPOINT))
        result = WATCHED(rank->recorder, fi_close, &endpoint->fid);
    return trouble_check(trouble, "fi_close of the endpoint", result) &&
           close_object(rank, &rank->address_vector->fid, "address vector", trouble) &&
           (rank->receive_queue == rank->transmit_queue ||
            close_object(rank, &rank->receive_queue->fid, "completion queue", trouble)) &&
           close_object(rank, &rank->transmit_queue->fid, "completion queue", trouble);
}

bool endpoint_close_domain(struct rank *rank, struct trouble *trouble)
{
    struct domain *domain = rank->domain;
    rank->domain = NULL;
    if (!domain || --domain->users > 0)
        return true;
    bool ok = close_object(rank, &domain->domain->fid, "domain", trouble) &&
              close_object(rank, &domain->fabric->fid, "fabric", trouble);
    fi_freeinfo(domain->info);
    free(domain->past_registrations.items);
    free(domain);
    return ok;
}

struct peer *endpoint_peer(struct rank *rank, int32_t number)
{
    rank->peers.count = LARGER(rank->peers.count, (size_t)number + 1);
    ARRAY_RESERVE(rank->peers, rank->peers.count);
    return &rank->peers.items[number];
}

bool endpoint_set_peer(struct rank *rank, const struct peer_command *command,
                       struct trouble *trouble)
{
    struct peer *peer = endpoint_peer(rank, command->peer);
    if (command->remove_old_entry && peer->inserted &&
        !TRY(trouble, rank->recorder, fi_av_remove, rank->address_vector, &peer->handle, 1, 0))
        return false;
    peer->known = true;
    peer->address = command->address;
    peer->incarnation++;
    return !rank->endpoint || insert_peer(rank, peer, trouble);
}
