#include "hits.h"

static bool overlaps(const struct past_registration *past, const char *start, size_t size)
{
    return (uintptr_t)past->start < (uintptr_t)start + size &&
           (uintptr_t)start < (uintptr_t)past->start + past->size;
}

static void remember(const struct registration *registration)
{
    struct domain *domain = registration->rank->domain;
    ARRAY_PUSH(domain->past_registrations,
               (struct past_registration){registration->start, registration->size,
                                          registration->remote.key, registration->region,
                                          domain->registrations_made, false});
}

/* A hit pins nothing new, for memory that an earlier registration did pin; and where the provider
 * chooses keys, it has that one's key. */
static enum hit judge_by_pinning(const struct registration *registration, int64_t newly_pinned)
{
    struct domain *domain = registration->rank->domain;
    bool compare_keys = rank_demands(registration->rank, FI_MR_PROV_KEY);
    ARRAY_EACH(past, domain->past_registrations)
        if (overlaps(past, registration->start, registration->size) && newly_pinned == 0 &&
            (!compare_keys || past->key == registration->remote.key))
            return HIT_YES;
    /* A miss may also evict as much as it pins. */
    if (newly_pinned <= 0 && !domain->past_registrations.count)
        return HIT_UNKNOWN;
    remember(registration);
    return HIT_NO;
}

static bool shares_open_handle(const struct registration *registration)
{
    ARRAY_EACH(other, registration->rank->process->regions)
        if (*other && *other != registration && (*other)->region == registration->region)
            return true;
    return false;
}

/* GNI's driver is not known to count pinned pages, but its caches hand out the very same fid_mr
 * again. A new entry may get the address and key of one that was dropped, so that proves a hit only
 * where nothing can have dropped it. */
static enum hit judge_by_handle(const struct registration *registration)
{
    struct domain *domain = registration->rank->domain;
    if (shares_open_handle(registration))
        return HIT_YES;
    ARRAY_EACH(past, domain->past_registrations) {
        if (!domain->cache.keeps_closed || past->handle != registration->region ||
            past->key != registration->remote.key ||
            !overlaps(past, registration->start, registration->size))
            continue;
        int64_t others = (int64_t)(domain->registrations_made - past->last_use) - 1;
        bool is_certain = !past->may_be_dropped && others < domain->cache.idle_limit;
        past->may_be_dropped = false;
        past->last_use = domain->registrations_made;
        return is_certain ? HIT_YES : HIT_UNKNOWN;
    }
    remember(registration);
    return HIT_NO;
}

enum hit hits_judge(const struct registration *registration, int64_t newly_pinned)
{
    struct domain *domain = registration->rank->domain;
    domain->registrations_made++;
    return domain->extension_ops ? judge_by_handle(registration)
                                 : judge_by_pinning(registration, newly_pinned);
}

void hits_doubt(struct process *process, struct span span)
{
    for (struct rank *rank = process->ranks; rank < process->ranks + process->rank_count; rank++)
        if (rank->domain)
            ARRAY_EACH(past, rank->domain->past_registrations)
                past->may_be_dropped |= overlaps(past, span.start, span.size);
}
