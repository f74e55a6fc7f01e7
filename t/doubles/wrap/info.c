#include "info.h"

#include "operation.h"

#include <stdlib.h>
#include <string.h>

/* libfabric sets this private flag when a utility provider looks for something to layer over. */
#define CORE_PROVIDERS_ONLY (UINT64_C(1) << 59)

/* Stands in for NULL hints, which could not name the base. */
static struct fi_info *open_hints(void)
{
    struct fi_info *hints = fi_allocinfo();
    if (hints) {
        hints->mode = FI_CONTEXT | FI_CONTEXT2;
        hints->domain_attr->mr_mode =
            FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_ENDPOINT;
    }
    return hints;
}

struct fi_info *info_lower(const struct fi_info *info, const struct hooks *hooks,
                           const char *base_name)
{
    struct fi_info *lowered = info ? fi_dupinfo(info) : open_hints();
    if (!lowered)
        return NULL;
    if (!lowered->fabric_attr)
        lowered->fabric_attr = object_allocate(sizeof *lowered->fabric_attr);
    free(lowered->fabric_attr->prov_name);
    lowered->fabric_attr->prov_name = strdup(base_name);
    lowered->fabric_attr->prov_version = 0;
    if (lowered->ep_attr)
        lowered->ep_attr->type = FI_EP_RDM;
    if (hooks && hooks->lower_info)
        hooks->lower_info(lowered);
    return lowered;
}

static bool is_from(const struct fi_info *info, const char *name)
{
    return info->ep_attr->type == FI_EP_RDM && strcmp(info->fabric_attr->prov_name, name) == 0;
}

char *info_base_name(uint32_t version)
{
    const char *wanted = getenv(wrapper.base_variable);
    if (!wanted || !*wanted)
        wanted = "tcp";
    if (strcmp(wanted, wrapper.name) == 0)
        return NULL;

    struct fi_info *hints = info_lower(NULL, NULL, wanted);
    struct fi_info *list = NULL;
    char *name = NULL;
    if (hints && fi_getinfo(version, NULL, NULL, 0, hints, &list) == 0) {
        const struct fi_info *exact = list;
        while (exact && !is_from(exact, wanted))
            exact = exact->next;
        name = strdup(exact || !list ? wanted : list->fabric_attr->prov_name);
        fi_freeinfo(list);
    }
    fi_freeinfo(hints);
    return name;
}

static void limit(size_t *value, size_t most)
{
    if (*value > most)
        *value = most;
}

static void raise_info(struct fi_info *info, const struct hooks *hooks)
{
    /* libfabric fills in our name, and would take one that is present for a lower layer's. */
    free(info->fabric_attr->prov_name);
    info->fabric_attr->prov_name = NULL;
    limit(&info->tx_attr->iov_limit, OPERATION_IOV_LIMIT);
    limit(&info->rx_attr->iov_limit, OPERATION_IOV_LIMIT);
    limit(&info->tx_attr->rma_iov_limit, 1);
    limit(&info->domain_attr->mr_iov_limit, 1);
    if (hooks->raise_info)
        hooks->raise_info(info);
}

/* Asking for a core provider also brings the utility providers over it, which are dropped. */
static void raise_list(struct fi_info **link, const struct hooks *hooks, const char *base_name)
{
    while (*link) {
        struct fi_info *info = *link;
        if (is_from(info, base_name)) {
            raise_info(info, hooks);
            link = &info->next;
        } else {
            *link = info->next;
            info->next = NULL;
            fi_freeinfo(info);
        }
    }
}

static bool accepts(const struct fi_info *hints, const struct hooks *hooks)
{
    if (!hints)
        return true;
    if (hints->ep_attr && hints->ep_attr->type != FI_EP_UNSPEC && hints->ep_attr->type != FI_EP_RDM)
        return false;
    return !hooks->accepts_hints || hooks->accepts_hints(hints);
}

int info_get(uint32_t version, const char *node, const char *service, uint64_t flags,
             const struct fi_info *hints, struct fi_info **list)
{
    if (flags & CORE_PROVIDERS_ONLY)
        return -FI_ENODATA;
    const struct hooks *hooks = wrapper.choose_hooks();
    if (!hooks)
        return -FI_EINVAL;
    char *base_name = accepts(hints, hooks) ? info_base_name(version) : NULL;
    if (!base_name)
        return -FI_ENODATA;

    struct fi_info *lowered = info_lower(hints, hooks, base_name);
    int status = lowered ? fi_getinfo(version, node, service, flags, lowered, list) : -FI_ENOMEM;
    if (status == 0) {
        raise_list(list, hooks, base_name);
        status = *list ? 0 : -FI_ENODATA;
    }
    fi_freeinfo(lowered);
    free(base_name);
    return status;
}
