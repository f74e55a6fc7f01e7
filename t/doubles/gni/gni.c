/* The GNI double: what it demands and offers, after gnix_fabric.c, and its hooks. */
#include "transfers.h"

#include <stdlib.h>

#define BASIC_REGISTRATION (FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY)

/* Any other mr_mode would get scalable registration, which has no cache, and is left out. */
static bool accepts_hints(const struct fi_info *hints)
{
    int mr_mode = hints->domain_attr ? hints->domain_attr->mr_mode : FI_MR_BASIC;
    return !(hints->caps & (FI_HMEM | FI_ATOMIC)) &&
           !(hints->tx_attr && hints->tx_attr->op_flags & FI_MATCH_COMPLETE) &&
           (mr_mode == FI_MR_BASIC || (mr_mode & BASIC_REGISTRATION) == BASIC_REGISTRATION);
}

static void lower_info(struct fi_info *info)
{
    info->caps = FI_MSG | FI_MULTI_RECV;
    info->mode = FI_CONTEXT | FI_CONTEXT2;
    if (info->tx_attr)
        *info->tx_attr =
            (struct fi_tx_attr){.msg_order = FI_ORDER_SAS, .size = 1024, .iov_limit = 1};
    if (info->rx_attr)
        *info->rx_attr =
            (struct fi_rx_attr){.msg_order = FI_ORDER_SAS, .size = 1024, .iov_limit = 1};
    if (info->domain_attr)
        info->domain_attr->mr_mode = 0;
}

static void raise_info(struct fi_info *info)
{
    info->caps = FI_MSG | FI_TAGGED | FI_RMA | FI_DIRECTED_RECV | FI_MULTI_RECV | FI_SEND |
                 FI_RECV | FI_READ | FI_WRITE | FI_REMOTE_READ | FI_REMOTE_WRITE;
    info->tx_attr->inject_size = 64;
    info->tx_attr->size = info->rx_attr->size = 500;
    info->tx_attr->iov_limit = info->rx_attr->iov_limit = 8;
    info->ep_attr->max_msg_size = UINT32_MAX;
    info->ep_attr->mem_tag_format = UINT64_C(0xaaaaaaaaaaaaaaaa);
    info->domain_attr->mr_mode = BASIC_REGISTRATION;
}

static void start_domain(struct domain *domain)
{
    struct gni *gni = domain->state;
    values_start(gni);
    TAILQ_INIT(&gni->entries);
}

static void end_domain(struct domain *domain)
{
    cache_flush(domain);
    wire_forget_addresses(domain);
}

/* fi_enable registers buffers of the provider's own, which starts the cache. */
static int start_endpoint(struct endpoint *endpoint)
{
    struct gni_endpoint *state = endpoint->state;
    TAILQ_INIT(&state->unexpected);
    TAILQ_INIT(&state->errands);
    int status = cache_acquire(endpoint->domain, (struct iovec){state, sizeof *state}, true,
                               &state->own_buffers);
    return status != 0 ? status : wire_open(endpoint);
}

static void drop_errands(struct endpoint *endpoint)
{
    struct gni_endpoint *state = endpoint->state;
    while (!TAILQ_EMPTY(&state->errands))
        errand_drop(TAILQ_FIRST(&state->errands));
}

static void end_endpoint(struct endpoint *endpoint)
{
    struct gni_endpoint *state = endpoint->state;
    for (struct parcel *next, *message = TAILQ_FIRST(&state->unexpected); message; message = next) {
        next = TAILQ_NEXT(message, link);
        free(message);
    }
    cache_release_freed(state->own_buffers);
    if (state->port)
        wire_close(endpoint);
}

static ssize_t post(struct operation *operation)
{
    return (operation->call.direction == FI_RECV ? receives_post : transmits_post)(operation);
}

static ssize_t cancel(struct endpoint *endpoint, void *context)
{
    struct operation *operation = endpoint_find(endpoint, context);
    return operation && (operation->call.direction == FI_RECV ? receives_cancel
                                                              : transmits_cancel)(operation)
               ? 0
               : -FI_ENOENT;
}

static const struct hooks gni_hooks = {
    .domain_state_size = sizeof(struct gni),
    .endpoint_state_size = sizeof(struct gni_endpoint),
    .accepts_hints = accepts_hints,
    .lower_info = lower_info,
    .raise_info = raise_info,
    .admit_domain = values_open_kdreg,
    .domain_opened = start_domain,
    .domain_closing = end_domain,
    .open_domain_ops = values_open_ops,
    .endpoint_enabled = start_endpoint,
    .endpoint_closing = drop_errands,
    .endpoint_closed = end_endpoint,
    .name_inserted = wire_learn_address,
    .post = post,
    .cancel = cancel,
    .reading = wire_progress,
    .take_stray = wire_take_entry,
    .registration_ops = &cache_registration_ops,
};

static const struct hooks *choose_hooks(void)
{
    return &gni_hooks;
}

const struct wrapper wrapper = {"gni", "GNI_DOUBLE_BASE", choose_hooks};
