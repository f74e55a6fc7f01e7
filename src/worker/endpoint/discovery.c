#include "discovery.h"

#include "type.h"

#include "fabdiag/providers/providers.h"

#include <dlfcn.h>
#include <netinet/in.h>
#include <string.h>

#ifndef FI_MR_COLLECTIVE
#define FI_MR_COLLECTIVE 0
#endif

enum {
    MAX_INVENTORY_ENTRIES = 128
};

/* A provider may take any bit that it is offered, so the costly ones are offered only when it
 * matches nothing without them. The first row is what an MPI library offers. */
#define USUAL_MODES (FI_CONTEXT | FI_CONTEXT2 | FI_ASYNC_IOV | FI_RX_CQ_DATA)
#define USUAL_MR_MODES \
    (FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_ENDPOINT | FI_MR_HMEM)

static const struct offer {
    uint64_t mode;
    int mr_mode;
} offers[] = {
    {USUAL_MODES, USUAL_MR_MODES},
    {USUAL_MODES, USUAL_MR_MODES | FI_MR_LOCAL},
    {USUAL_MODES | FI_MSG_PREFIX, USUAL_MR_MODES | FI_MR_LOCAL | FI_MR_RAW | FI_MR_MMU_NOTIFY |
                                      FI_MR_RMA_EVENT | FI_MR_COLLECTIVE},
};

static const struct {
    enum capability capability;
    uint64_t caps;
    const char *name;
} capabilities[] = {
    {CAPABILITY_MESSAGES, FI_MSG, "FI_MSG"},
    {CAPABILITY_TAGGED, FI_TAGGED, "FI_TAGGED"},
    {CAPABILITY_RMA, FI_RMA, "FI_RMA"},
    {CAPABILITY_ATOMIC, FI_ATOMIC, "FI_ATOMIC"},
    {CAPABILITY_DIRECTED, FI_DIRECTED_RECV, "FI_DIRECTED_RECV"},
    {CAPABILITY_MULTI_RECEIVE, FI_MULTI_RECV, "FI_MULTI_RECV"},
    {CAPABILITY_DEVICE_MEMORY, FI_HMEM, "FI_HMEM"},
    {CAPABILITY_CQ_DATA, 0, "remote CQ data"},
    {CAPABILITY_THREADS, 0, "FI_THREAD_SAFE"},
    {CAPABILITY_MANUAL_PROGRESS, 0, "FI_PROGRESS_MANUAL"},
};

/* A newer version than the headers' would have the library write past the end of our structs. */
static uint32_t api_version(void)
{
    return SMALLER(fi_version(), (uint32_t)FI_VERSION(FI_MAJOR_VERSION, FI_MINOR_VERSION));
}

static struct fi_info *make_hints(const struct endpoint_type *type, uint32_t wanted,
                                  struct offer offer)
{
    struct fi_info *hints = allocated(fi_allocinfo());
    hints->ep_attr->type = type->fabric_type;
    hints->mode = offer.mode;
    hints->domain_attr->mr_mode = offer.mr_mode;
    for (size_t i = 0; i < COUNT_OF(capabilities); i++)
        if (wanted & capabilities[i].capability)
            hints->caps |= capabilities[i].caps;
    return hints;
}

static bool is_loopback(const struct fi_info *info)
{
    struct sockaddr_in address;
    if ((info->addr_format != FI_SOCKADDR_IN && info->addr_format != FI_SOCKADDR) ||
        !info->src_addr || info->src_addrlen < sizeof address)
        return false;
    memcpy(&address, info->src_addr, sizeof address);
    return address.sin_family == AF_INET && ntohl(address.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

uint64_t discovery_tag_mask(const struct fi_info *info)
{
    uint64_t format = info->ep_attr->mem_tag_format;
    return format ? UINT64_MAX >> __builtin_clzll(format) : UINT64_MAX;
}

struct endpoint_limits discovery_limits(const struct fi_info *info)
{
    size_t prefix = info->mode & FI_MSG_PREFIX ? info->ep_attr->msg_prefix_size : 0;
    size_t pieces = SMALLER(info->tx_attr->iov_limit, info->rx_attr->iov_limit);
    return (struct endpoint_limits){
        .inject_size = LARGER(info->tx_attr->inject_size, prefix) - prefix,
        .max_msg_size = info->ep_attr->max_msg_size - prefix,
        .iov_limit = SMALLER(pieces - (prefix > 0), MAX_PIECES),
        .tag_mask = discovery_tag_mask(info),
        .cq_data_size = info->domain_attr->cq_data_size,
    };
}

json_t *discovery_facts(const struct fi_info *info)
{
    struct endpoint_limits limits = discovery_limits(info);
    json_t *facts = json_object();
    json_set_integer(facts, "inject_size", (int64_t)limits.inject_size);
    json_set_integer(facts, "max_msg_size", (int64_t)limits.max_msg_size);
    json_set_integer(facts, "tx_size", (int64_t)info->tx_attr->size);
    json_set_integer(facts, "rx_size", (int64_t)info->rx_attr->size);
    json_set_integer(facts, "iov_limit", (int64_t)limits.iov_limit);
    json_set_integer(facts, "tag_mask", (int64_t)limits.tag_mask);
    json_set_integer(facts, "cq_data_size", (int64_t)limits.cq_data_size);
    json_set_text(facts, "domain", info->domain_attr->name ? info->domain_attr->name : "");
    return facts;
}

static json_t *flag_names(const void *flags, enum fi_type type)
{
    json_t *names = json_array();
    char *text = text_copy(fi_tostr(flags, type));
    for (char *rest = text, *name; (name = strsep(&rest, ", "));)
        if (*name)
            json_add_text(names, name);
    free(text);
    return names;
}

static json_t *describe_endpoint(const struct fi_info *info)
{
    json_t *entry = discovery_facts(info);
    json_set_text(entry, "provider", info->fabric_attr->prov_name);
    json_set_text(entry, "fabric", info->fabric_attr->name ? info->fabric_attr->name : "");
    json_set_text(entry, "version",
                  phrase("%u.%u", FI_MAJOR(info->fabric_attr->prov_version),
                         FI_MINOR(info->fabric_attr->prov_version))
                      .text);
    json_object_set_new(entry, "loopback", json_boolean(is_loopback(info)));
    json_object_set_new(entry, "capabilities", flag_names(&info->caps, FI_TYPE_CAPS));
    json_object_set_new(entry, "mode", flag_names(&info->mode, FI_TYPE_MODE));
    json_object_set_new(entry, "mr_mode", flag_names(&info->domain_attr->mr_mode, FI_TYPE_MR_MODE));
    json_set_text(entry, "progress",
                  info->domain_attr->data_progress == FI_PROGRESS_MANUAL ? "manual" : "automatic");
    return entry;
}

/* One entry for each provider and domain, in libfabric's order of preference. */
static void add_endpoints(json_t *entries, struct offer offer, json_t *seen)
{
    struct fi_info *hints = make_hints(&rdm_endpoint, 0, offer);
    struct fi_info *list = NULL;
    fi_getinfo(api_version(), NULL, NULL, 0, hints, &list);
    for (const struct fi_info *info = list; info; info = info->next) {
        struct phrase key = phrase("%s %s", info->fabric_attr->prov_name, info->domain_attr->name);
        json_t *known = json_object_get(seen, key.text);
        if (known && is_loopback(info))
            json_object_set_new(known, "loopback", json_true());
        if (known || json_array_size(entries) == MAX_INVENTORY_ENTRIES)
            continue;
        json_t *entry = describe_endpoint(info);
        json_object_set(seen, key.text, entry);
        json_array_append_new(entries, entry);
    }
    fi_freeinfo(list);
    fi_freeinfo(hints);
}

static void add_library(json_t *inventory)
{
    uint32_t unused = 0;
    json_set_text(inventory, "libfabric", fi_tostr(&unused, FI_TYPE_VERSION));
    json_set_text(inventory, "api",
                  phrase("%u.%u", FI_MAJOR(api_version()), FI_MINOR(api_version())).text);
    Dl_info library;
    char *path =
        dladdr(dlsym(RTLD_NEXT, "fi_version"), &library) ? realpath(library.dli_fname, NULL) : NULL;
    json_set_text(inventory, "library", path ? path : "");
    free(path);
}

/* Those that are compiled in or loaded, whether or not they find a device. */
static void add_providers(json_t *names)
{
    struct fi_info *list = NULL;
    fi_getinfo(api_version(), NULL, NULL, FI_PROV_ATTR_ONLY, NULL, &list);
    for (const struct fi_info *info = list; info; info = info->next)
        json_add_text(names, info->fabric_attr->prov_name);
    fi_freeinfo(list);
}

static void add_variables(json_t *inventory, bool with_help)
{
    static const char *const types[] = {"text", "integer", "flag", "size"};
    json_t *names = json_child_array(inventory, "variables");
    struct fi_param *parameters = NULL;
    int count = 0;
    if (fi_getparams(&parameters, &count) != 0)
        return;
    for (const struct fi_param *each = parameters; each < parameters + count; each++) {
        json_array_append_new(names, json_text(each->name));
        /* Without a device, verbs withdraws before it is listed, but its variables stay. */
        const char *owner = provider_of_variable(each->name, NULL);
        if (owner)
            json_add_text(json_object_get(inventory, "built_in"), owner);
        if (with_help)
            json_array_append_new(json_child_array(inventory, "descriptions"),
                                  json_pack("{ssso}", "type", types[each->type % COUNT_OF(types)],
                                            "help", json_text(each->help_string)));
    }
    fi_freeparams(parameters);
}

json_t *discovery_inventory(bool is_catalogue)
{
    json_t *inventory = json_object();
    json_t *seen = json_object();
    if (!is_catalogue) {
        add_endpoints(json_child_array(inventory, "endpoints"), offers[0], seen);
        add_endpoints(json_child_array(inventory, "endpoints"), offers[COUNT_OF(offers) - 1], seen);
    }
    json_decref(seen);
    add_providers(json_child_array(inventory, "built_in"));
    add_library(inventory);
    add_variables(inventory, is_catalogue);
    return inventory;
}

/* Domain names in hints do not filter on every provider, so the choice is made here. */
static const struct fi_info *choose(const struct fi_info *list, const struct open_command *settings,
                                    uint32_t wanted)
{
    const struct fi_info *first = NULL;
    for (const struct fi_info *info = list; info; info = info->next) {
        if (!text_equal(info->fabric_attr->prov_name, settings->provider) ||
            (*settings->domain && !text_equal(info->domain_attr->name, settings->domain)) ||
            (wanted & CAPABILITY_MANUAL_PROGRESS &&
             info->domain_attr->data_progress != FI_PROGRESS_MANUAL))
            continue;
        if (!settings->prefer_loopback || is_loopback(info))
            return info;
        first = first ? first : info;
    }
    return first;
}

static struct fi_info *select_with(struct rank *rank, uint32_t wanted, struct offer offer,
                                   int *status)
{
    const struct open_command *settings = &rank->settings;
    offer.mr_mode |= settings->options.offer_mr_local ? FI_MR_LOCAL : 0;
    struct fi_info *hints = make_hints(rank->endpoint_type, wanted, offer);
    hints->fabric_attr->prov_name = text_copy(settings->provider);
    hints->tx_attr->msg_order = hints->rx_attr->msg_order =
        rank->endpoint_type->is_ordered ? FI_ORDER_SAS : 0;
    hints->domain_attr->resource_mgmt =
        rank->endpoint_type->is_reliable ? FI_RM_ENABLED : FI_RM_UNSPEC;
    hints->domain_attr->threading = wanted & CAPABILITY_THREADS ? FI_THREAD_SAFE : FI_THREAD_DOMAIN;
    hints->domain_attr->cq_data_size = wanted & CAPABILITY_CQ_DATA ? sizeof(uint32_t) : 0;
    if (wanted & CAPABILITY_MANUAL_PROGRESS)
        hints->domain_attr->data_progress = FI_PROGRESS_MANUAL;
    struct fi_info *list = NULL;
    *status = (int)WATCHED(rank->recorder, fi_getinfo, api_version(), NULL, NULL, 0, hints, &list);
    const struct fi_info *chosen = choose(list, settings, wanted);
    struct fi_info *copy = chosen ? fi_dupinfo(chosen) : NULL;
    fi_freeinfo(list);
    fi_freeinfo(hints);
    return copy;
}

static void explain_mismatch(const struct open_command *settings, struct trouble *trouble)
{
    char wanted[256] = "FI_ORDER_SAS";
    for (size_t i = 0; i < COUNT_OF(capabilities); i++)
        if (settings->capabilities & capabilities[i].capability)
            text_append(wanted, sizeof wanted, ", %s", capabilities[i].name);
    trouble_unsupported(trouble, "%s has no reliable endpoint with %s", settings->provider, wanted);
    trouble->status = FI_ENODATA;
}

/* The caller frees it. `status` is that of the last fi_getinfo. */
static struct fi_info *select_with_any_offer(struct rank *rank, int *status)
{
    struct fi_info *info = NULL;
    for (size_t i = 0; !info && i < COUNT_OF(offers); i++)
        info = select_with(rank, rank->settings.capabilities, offers[i], status);
    return info;
}

/* Asks for no feature at all, as the inventory does. */
static bool is_on_offer(struct rank *rank, int *status)
{
    struct fi_info *hints = make_hints(rank->endpoint_type, 0, offers[COUNT_OF(offers) - 1]);
    hints->fabric_attr->prov_name = text_copy(rank->settings.provider);
    struct fi_info *list = NULL;
    *status = (int)WATCHED(rank->recorder, fi_getinfo, api_version(), NULL, NULL, 0, hints, &list);
    bool is_offered = choose(list, &rank->settings, 0) != NULL;
    fi_freeinfo(list);
    fi_freeinfo(hints);
    return is_offered;
}

static bool explain_absence(const struct rank *rank, int status, struct trouble *trouble)
{
    const struct open_command *settings = &rank->settings;
    json_t *room = shared_memory_measure();
    struct phrase shortage = shared_memory_shortage(&rank->provider, room);
    json_decref(room);
    if (*shortage.text)
        return trouble_broken_node(trouble, "no room for this case's ranks: %s. %s", shortage.text,
                                   SHARED_MEMORY_ADVICE);
    if (status && status != -FI_ENODATA)
        return trouble_broken_node(trouble, "fi_getinfo returned %s (%s) for %s",
                                   status_name(status).text, fi_strerror(-status),
                                   settings->provider);
    return trouble_broken_node(
        trouble, "libfabric does not offer %s%s%s; 'fabdiag doctor' may tell why",
        settings->provider, *settings->domain ? " on the domain " : "", settings->domain);
}

bool discovery_confirm(struct rank *rank, struct trouble *trouble)
{
    int status = 0;
    return is_on_offer(rank, &status) || explain_absence(rank, status, trouble);
}

struct fi_info *discovery_select(struct rank *rank, struct trouble *trouble)
{
    const struct open_command *settings = &rank->settings;
    if (settings->capabilities & CAPABILITY_PEEK &&
        fi_version() < rank->provider.first_version_with_peek) {
        trouble_unsupported(trouble, "this version of %s does not implement FI_PEEK",
                            settings->provider);
        return NULL;
    }
    /* FI_ENODATA is the answer to a feature that is lacking, and to a NIC that is down. A feature
     * is lacking only if it is refused both before and after the provider has been seen. */
    int status = 0;
    struct fi_info *info = select_with_any_offer(rank, &status);
    bool is_present = info || is_on_offer(rank, &status);
    if (!info && is_present)
        info = select_with_any_offer(rank, &status);
    if (info)
        return info;
    if (is_present && (!status || status == -FI_ENODATA))
        explain_mismatch(settings, trouble);
    else if (is_present || settings->options.files_limit != NONE)
        trouble_check(trouble, "fi_getinfo", status ? status : -FI_ENODATA);
    else
        explain_absence(rank, status, trouble);
    return NULL;
}

bool discovery_offers_match_completion(struct rank *rank)
{
    const struct fi_info *info = rank->domain->info;
    struct fi_info *hints =
        make_hints(rank->endpoint_type, rank->settings.capabilities, offers[COUNT_OF(offers) - 1]);
    hints->fabric_attr->prov_name = text_copy(info->fabric_attr->prov_name);
    hints->tx_attr->op_flags = FI_MATCH_COMPLETE;
    struct fi_info *list = NULL;
    rank->recorder->allowance_ns = rank->settings.setup_allowance_ns;
    WATCHED(rank->recorder, fi_getinfo, api_version(), NULL, NULL, 0, hints, &list);
    rank->recorder->allowance_ns = 0;
    bool offered = choose(list, &rank->settings, rank->settings.capabilities) != NULL;
    fi_freeinfo(list);
    fi_freeinfo(hints);
    return offered;
}
