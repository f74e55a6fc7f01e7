#include "endpoint.h"

#include "../completion/method.h"
#include "../memory/registration.h"
#include "discovery.h"
#include "extension.h"
#include "type.h"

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
    size_t size = sizeof rank->address.bytes;
    rank->address = (struct fabric_address){0};
    bool ok = rank->endpoint_type->bind(rank, endpoint, trouble) &&
              rank->completion->bind(rank, endpoint, trouble) &&
              TRY(trouble, recorder, fi_enable, endpoint) &&
              TRY(trouble, recorder, fi_getname, &endpoint->fid, rank->address.bytes, &size);
    rank->address.size = SMALLER(size, sizeof rank->address.bytes);
    return ok;
}

static bool add_peer(struct rank *rank, struct peer *peer, struct trouble *trouble)
{
    peer->is_reachable = rank->endpoint_type->add_peer(rank, peer, trouble);
    return peer->is_reachable;
}

static bool open_objects(struct rank *rank, struct trouble *trouble)
{
    bool is_first = !rank->domain;
    if (is_first && !open_domain(rank, trouble))
        return false;
    if (!rank->completion->open(rank, trouble) || !rank->endpoint_type->prepare(rank, trouble))
        return false;

    const struct fabric_address *wanted = &rank->settings.address;
    bool ok = create_endpoint(rank, trouble) && enable_endpoint(rank, trouble);
    if (wanted->size && (!ok || memcmp(wanted->bytes, rank->address.bytes, wanted->size) != 0))
        return trouble_unsupported(trouble, "the endpoint cannot get its old address back%s%s",
                                   ok ? "" : ": ", phrase("%.300s", trouble->text).text);
    ok = ok && (!is_first || extension_confirm(rank, trouble));
    ARRAY_EACH(peer, rank->peers)
        ok = ok && (!peer->known || add_peer(rank, peer, trouble));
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

bool endpoint_close(struct rank *rank, struct trouble *trouble)
{
    struct fid_ep *endpoint = rank->endpoint;
    if (!endpoint)
        return true;
    rank->endpoint = NULL;
    rank->page->endpoint_state = ENDPOINT_CLOSED;
    ARRAY_EACH(peer, rank->peers)
        peer->is_reachable = false;
    /* Buffers stay registered while operations may use them. But from 2.2, fi_mr(3) has bound
     * regions close before their endpoint, and a provider that insists says FI_EBUSY. */
    ssize_t result = WATCHED(rank->recorder, fi_close, &endpoint->fid);
    if (!registration_close_all(rank, trouble))
        return false;
    if (result == -FI_EBUSY && rank_demands(rank, FI_MR_ENDPOINT))
        result = WATCHED(rank->recorder, fi_close, &endpoint->fid);
    return trouble_check(trouble, "fi_close of the endpoint", result) &&
           rank->endpoint_type->release(rank, trouble) && rank->completion->close(rank, trouble);
}

bool endpoint_close_domain(struct rank *rank, struct trouble *trouble)
{
    struct domain *domain = rank->domain;
    rank->domain = NULL;
    if (!domain || --domain->users > 0)
        return true;
    bool ok = trouble_close(trouble, rank->recorder, &domain->domain->fid, "the domain") &&
              trouble_close(trouble, rank->recorder, &domain->fabric->fid, "the fabric");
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
    if (command->remove_old_entry && peer->is_reachable &&
        !rank->endpoint_type->remove_peer(rank, peer, trouble))
        return false;
    peer->known = true;
    peer->address = command->address;
    peer->incarnation++;
    return !rank->endpoint || add_peer(rank, peer, trouble);
}
