#include "registration.h"

#include <string.h>

static uint64_t access_flags(uint32_t access)
{
    static const uint64_t flags[] = {FI_SEND,  FI_RECV,        FI_READ,
                                     FI_WRITE, FI_REMOTE_READ, FI_REMOTE_WRITE};
    uint64_t result = 0;
    for (size_t bit = 0; bit < COUNT_OF(flags); bit++)
        result |= access & 1U << bit ? flags[bit] : 0;
    return result;
}

static bool read_key(struct registration *registration, struct page_thread *recorder,
                     struct trouble *trouble)
{
    struct remote_region *remote = &registration->remote;
    if (!rank_demands(registration->rank, FI_MR_RAW)) {
        remote->key = fi_mr_key(registration->region);
        if (rank_demands(registration->rank, FI_MR_VIRT_ADDR))
            remote->address = (uintptr_t)registration->start;
        return true;
    }
    size_t size = sizeof remote->raw_key;
    bool ok = TRY(trouble, recorder, fi_mr_raw_attr, registration->region, &remote->address,
                  remote->raw_key, &size, 0);
    remote->raw_key_size = size;
    return ok;
}

static struct fid_mr *register_span(struct rank *rank, struct page_thread *recorder,
                                    struct span span, uint32_t access, uint64_t key,
                                    struct trouble *trouble)
{
    struct fid_domain *domain = rank->domain->domain;
    struct fid_mr *region = NULL;
    if (!span.gpu)
        return TRY(trouble, recorder, fi_mr_reg, domain, span.start, span.size,
                   access_flags(access), 0, key, 0, &region, NULL)
                   ? region
                   : NULL;
    struct fi_mr_attr attributes = {.mr_iov = &(struct iovec){span.start, span.size},
                                    .iov_count = 1,
                                    .access = access_flags(access),
                                    .requested_key = key,
                                    .iface = FI_HMEM_CUDA,
                                    .device.cuda = gpu_device(span.gpu)};
    return TRY(trouble, recorder, fi_mr_regattr, domain, &attributes, 0, &region) ? region : NULL;
}

static bool open_with_key(uint64_t key, struct rank *rank, struct page_thread *recorder,
                          struct span span, uint32_t access, struct registration *registration,
                          struct trouble *trouble)
{
    struct fid_mr *region = register_span(rank, recorder, span, access, key, trouble);
    if (!region)
        return false;
    *registration = (struct registration){.rank = rank,
                                          .region = region,
                                          .start = span.start,
                                          .size = span.size,
                                          .access = access,
                                          .requested_key = key};
    pthread_mutex_lock(&rank->lock);
    list_append(&rank->registrations, &registration->link);
    pthread_mutex_unlock(&rank->lock);
    page_count(recorder, COUNTER_REGISTRATIONS, ANY_PEER, 1);

    if (rank_demands(rank, FI_MR_ENDPOINT) &&
        !(TRY(trouble, recorder, fi_mr_bind, region, &rank->endpoint->fid, 0) &&
          TRY(trouble, recorder, fi_mr_enable, region)))
        return false;
    registration->descriptor = fi_mr_desc(region);
    return read_key(registration, recorder, trouble);
}

bool registration_open(struct rank *rank, struct page_thread *recorder, struct span span,
                       uint32_t access, struct registration *registration, struct trouble *trouble)
{
    return open_with_key(rank->domain->next_key++, rank, recorder, span, access, registration,
                         trouble);
}

bool registration_open_with_freed_key(struct rank *rank, struct page_thread *recorder,
                                      struct span span, uint32_t access,
                                      struct registration *registration, struct trouble *trouble)
{
    uint64_t key = rank->domain->freed_key ? rank->domain->freed_key : rank->domain->next_key++;
    rank->domain->freed_key = 0;
    return open_with_key(key, rank, recorder, span, access, registration, trouble);
}

bool registration_close(struct registration *registration, struct trouble *trouble)
{
    struct rank *rank = registration->rank;
    struct fid_mr *region = registration->region;
    if (!region)
        return true;
    pthread_mutex_lock(&rank->lock);
    list_remove(&rank->registrations, &registration->link);
    pthread_mutex_unlock(&rank->lock);
    if (rank->domain)
        rank->domain->freed_key = registration->requested_key;
    *registration = (struct registration){0};
    return trouble_close(trouble, rank->recorder, &region->fid, "a memory region");
}

bool registration_close_all(struct rank *rank, struct trouble *trouble)
{
    bool ok = true;
    LIST_EACH(struct registration, registration, rank->registrations)
        ok = registration_close(registration, trouble) && ok;
    ARRAY_EACH(mapped, rank->mapped_keys)
        ok = TRY(trouble, rank->recorder, fi_mr_unmap_key, rank->domain->domain, mapped->key) && ok;
    rank->mapped_keys.count = 0;
    return ok;
}

static bool map_raw_key(struct rank *rank, struct page_thread *recorder,
                        const struct remote_region *region, uint64_t *key, struct trouble *trouble)
{
    ARRAY_EACH(mapped, rank->mapped_keys) {
        if (mapped->region.address == region->address &&
            memcmp(mapped->region.raw_key, region->raw_key, sizeof region->raw_key) == 0) {
            *key = mapped->key;
            return true;
        }
    }
    struct mapped_key mapped = {.region = *region};
    if (!TRY(trouble, recorder, fi_mr_map_raw, rank->domain->domain, region->address,
             mapped.region.raw_key, region->raw_key_size, &mapped.key, 0))
        return false;
    ARRAY_PUSH(rank->mapped_keys, mapped);
    *key = mapped.key;
    return true;
}

bool registration_resolve(struct rank *rank, struct page_thread *recorder,
                          const struct remote_region *region, uint64_t *address, uint64_t *key,
                          struct trouble *trouble)
{
    *address = region->address;
    *key = region->key;
    if (!region->raw_key_size)
        return true;
    pthread_mutex_lock(&rank->lock);
    bool ok = map_raw_key(rank, recorder, region, key, trouble);
    pthread_mutex_unlock(&rank->lock);
    return ok;
}
