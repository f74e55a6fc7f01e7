#include "keys.h"

#include "strict.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

/* From the top: 8 bits of signature, whether the address is above 4 GiB, 15 bits of serial
 * number, 40 bits of address. */
#define SIGNATURE_MASK (UINT64_C(0xff) << 56)
#define SIGNATURE (UINT64_C(0x5b) << 56)
#define HIGH_ADDRESS (UINT64_C(1) << 55)
#define SERIAL_MASK ((UINT64_C(1) << 15) - 1)
#define ADDRESS_BITS 40
#define ADDRESS_MASK ((UINT64_C(1) << ADDRESS_BITS) - 1)

/* Twice over, so that a raw key cut short on its way to the peer is noticed. */
struct raw_key {
    uint64_t inverse;
    uint64_t key;
};
static_assert(sizeof(struct raw_key) == MODES_RAW_KEY_SIZE, "fi_info reports this size");

void keys_assign(struct region *region)
{
    struct strict *strict = region->domain->state;
    if (region->requested_key < strict->lowest_requested_key)
        strict->lowest_requested_key = region->requested_key;
    if (region->requested_key > strict->highest_requested_key)
        strict->highest_requested_key = region->requested_key;

    uint64_t start = (uintptr_t)region->range.iov_base;
    region->requested_key = SIGNATURE | (start > UINT32_MAX ? HIGH_ADDRESS : 0) |
                            (strict->keys_made++ & SERIAL_MASK) << ADDRESS_BITS |
                            (start & ADDRESS_MASK);
}

/* What the target asked for is not known here, but peers tend to ask for the same keys. */
static void check_foreign_key(const struct strict *strict, uint64_t key)
{
    if (key == FI_KEY_NOTAVAIL)
        strict_violation("the key is FI_KEY_NOTAVAIL: it was read before fi_mr_enable, or is raw");
    if (key >= strict->lowest_requested_key && key <= strict->highest_requested_key)
        strict_violation("key %#" PRIx64 " is a requested key, not fi_mr_key's", key);
}

void keys_translate(struct operation *operation)
{
    const struct domain *domain = operation->endpoint->domain;
    struct call *call = &operation->call;
    if ((call->key & SIGNATURE_MASK) != SIGNATURE) {
        check_foreign_key(domain->state, call->key);
    } else if (strict_demands_mr(domain, FI_MR_VIRT_ADDR)) {
        if ((call->key & HIGH_ADDRESS) && call->remote_address <= UINT32_MAX)
            strict_violation("remote address %#" PRIx64 " is an offset, not a virtual address",
                             call->remote_address);
        call->remote_address = (call->remote_address - call->key) & ADDRESS_MASK;
    }
}

static size_t raw_size(const struct domain *domain)
{
    return strict_demands_mr(domain, FI_MR_RAW) ? sizeof(struct raw_key) : sizeof(uint64_t);
}

int keys_export(const struct region *region, struct fi_mr_raw_attr *raw)
{
    size_t room = *raw->key_size;
    *raw->key_size = raw_size(region->domain);
    if (room < *raw->key_size)
        return -FI_ETOOSMALL;
    struct raw_key key = {~region->requested_key, region->requested_key};
    memcpy(raw->raw_key, &key, *raw->key_size);
    bool is_virtual = strict_demands_mr(region->domain, FI_MR_VIRT_ADDR);
    *raw->base_addr = is_virtual ? (uintptr_t)region->range.iov_base : 0;
    return 0;
}

static int import(const struct domain *domain, struct fi_mr_map_raw *map)
{
    if (map->key_size != raw_size(domain))
        strict_violation("a raw key has %zu bytes, not %zu", raw_size(domain), map->key_size);
    struct raw_key key = {0};
    memcpy(&key, map->raw_key, map->key_size);
    if (map->key_size == sizeof key && key.key != ~key.inverse)
        return -FI_EINVAL;
    *map->key = ~key.inverse;
    return 0;
}

int keys_control_domain(struct domain *domain, int command, void *argument)
{
    if (command == FI_MAP_RAW_MR)
        return import(domain, argument);
    return command == FI_UNMAP_KEY ? 0 : -FI_ENOSYS;
}
