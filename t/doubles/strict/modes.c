#include "modes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char default_modes[] = "local,endpoint,prov-key,virt-addr,allocated,context2";

/* Virtual addresses and raw keys are built on keys of our own making (keys.h). */
static const struct mode_name {
    const char *name;
    struct modes bits;
} mode_names[] = {
    {"local", {.mr_mode = FI_MR_LOCAL}},
    {"endpoint", {.mr_mode = FI_MR_ENDPOINT}},
    {"prov-key", {.mr_mode = FI_MR_PROV_KEY}},
    {"virt-addr", {.mr_mode = FI_MR_VIRT_ADDR | FI_MR_PROV_KEY}},
    {"allocated", {.mr_mode = FI_MR_ALLOCATED}},
    {"raw", {.mr_mode = FI_MR_RAW | FI_MR_PROV_KEY}},
    {"hmem", {.mr_mode = FI_MR_HMEM}},
    {"stale-hmem", {.mr_mode = FI_MR_HMEM, .keeps_stale_translation = true}},
    {"context2", {.mode = FI_CONTEXT2}},
    {"async-iov", {.mode = FI_ASYNC_IOV}},
    {"msg-prefix", {.mode = FI_MSG_PREFIX}},
};

static bool add_mode(struct modes *modes, const char *name, size_t length)
{
    for (size_t i = 0; i < sizeof mode_names / sizeof *mode_names; i++) {
        const struct mode_name *known = &mode_names[i];
        if (strlen(known->name) == length && strncmp(known->name, name, length) == 0) {
            modes->mode |= known->bits.mode;
            modes->mr_mode |= known->bits.mr_mode;
            modes->keeps_stale_translation |= known->bits.keeps_stale_translation;
            return true;
        }
    }
    fprintf(stderr, "strict: unknown mode '%.*s' in STRICT_MODES\n", (int)length, name);
    return false;
}

bool modes_read(struct modes *modes)
{
    *modes = (struct modes){0};
    const char *rest = getenv("STRICT_MODES");
    if (!rest)
        rest = default_modes;
    while (*rest) {
        size_t length = strcspn(rest, ",");
        if (!add_mode(modes, rest, length))
            return false;
        rest += length + (rest[length] == ',');
    }
    return true;
}

/* A mode of 0 in the transmit or receive attributes inherits the one of the whole. */
static bool side_offers(uint64_t offered, uint64_t demanded)
{
    return offered == 0 || (demanded & ~offered) == 0;
}

bool modes_offered(const struct fi_info *hints)
{
    struct modes modes;
    modes_read(&modes);
    int mr_mode = hints->domain_attr ? hints->domain_attr->mr_mode : 0;
    if ((hints->caps & FI_HMEM) && !(modes.mr_mode & FI_MR_HMEM))
        return false;
    if ((modes.mode & FI_MSG_PREFIX) && (hints->caps & FI_MULTI_RECV))
        return false;
    return (modes.mode & ~hints->mode) == 0 && (modes.mr_mode & ~mr_mode) == 0 &&
           (!hints->tx_attr || side_offers(hints->tx_attr->mode, modes.mode)) &&
           (!hints->rx_attr || side_offers(hints->rx_attr->mode, modes.mode));
}

/* The base always runs in its plainest form: no descriptors, our keys, offsets for addresses. */
void modes_hide(struct fi_info *info)
{
    info->mode = 0;
    info->caps &= ~FI_HMEM;
    if (info->tx_attr)
        info->tx_attr->mode = 0;
    if (info->rx_attr)
        info->rx_attr->mode = 0;
    if (info->ep_attr)
        info->ep_attr->msg_prefix_size = 0;
    if (info->domain_attr) {
        info->domain_attr->mr_mode = 0;
        if (info->domain_attr->mr_key_size > sizeof(uint64_t))
            info->domain_attr->mr_key_size = sizeof(uint64_t);
    }
}

void modes_demand(struct fi_info *info)
{
    struct modes modes;
    modes_read(&modes);
    info->mode = info->tx_attr->mode = info->rx_attr->mode = modes.mode;
    info->domain_attr->mr_mode = modes.mr_mode;
    if (modes.mr_mode & FI_MR_HMEM)
        info->caps |= FI_HMEM;
    if (modes.mr_mode & FI_MR_RAW)
        info->domain_attr->mr_key_size = MODES_RAW_KEY_SIZE;
    if (modes.mode & FI_MSG_PREFIX) {
        info->ep_attr->msg_prefix_size = MODES_PREFIX_SIZE;
        /* The base packs the messages of a multi-receive, which leaves no room for prefixes. */
        info->caps &= ~FI_MULTI_RECV;
        info->rx_attr->caps &= ~FI_MULTI_RECV;
    }
}
