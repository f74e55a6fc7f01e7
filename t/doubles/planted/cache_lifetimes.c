/* Defects in when a registration ends: too early, or not when its pages have gone. */
#include "../wrap/region.h"
#include "defect.h"
#include "mischief.h"
#include "pages.h"

#include <fcntl.h>
#include <search.h>
#include <string.h>
#include <unistd.h>

enum {
    SAMPLE_SIZE = 64
};

/* A pipe that was given memory by vmsplice holds on to the page itself, as a device would. It sees
 * the page rewritten, but not replaced. Copy-on-write after a fork replaces it too. */
struct pinned_buffer {
    struct pages pages; /* First, for pages_clear. */
    const void *sample; /* What the pipe holds, or NULL if there is no pipe. */
    int pipe_end;
};

static void unpin(struct pinned_buffer *pinned)
{
    if (pinned->sample)
        close(pinned->pipe_end);
    pinned->sample = NULL;
}

static void pin(struct pinned_buffer *pinned, void *sample)
{
    unpin(pinned);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return;
    pinned->sample = sample;
    pinned->pipe_end = ends[0];
    if (vmsplice(ends[1], &(struct iovec){sample, SAMPLE_SIZE}, 1, 0) != SAMPLE_SIZE)
        unpin(pinned);
    close(ends[1]);
}

/* It empties the pipe, so it can tell only once. */
static bool pin_is_stale(const struct pinned_buffer *pinned, const void *sample)
{
    char seen[SAMPLE_SIZE];
    return pinned->sample == sample && read(pinned->pipe_end, seen, sizeof seen) == SAMPLE_SIZE &&
           memcmp(seen, sample, sizeof seen) != 0;
}

static ssize_t watch_only_mappings(struct operation *operation)
{
    if (!mischief_is_contiguous_send(operation, 64 * KIB))
        return operation_forward(operation);
    struct pinned_buffer *pinned = operation->endpoint->domain->state;
    struct iovec range = operation->iov[0];
    struct cached_range *entry = pages_find(&pinned->pages, &range);
    if (entry && entry->range.iov_len >= range.iov_len && pin_is_stale(pinned, range.iov_base) &&
        !pages_replaced(entry)) {
        memcpy(mischief_bounce(operation), entry->contents, range.iov_len);
    } else if ((entry = pages_insert(&pinned->pages, &range))) {
        pages_keep_contents(entry);
        pin(pinned, range.iov_base);
    }
    return operation_forward(operation);
}

static void release_pinned_buffer(struct domain *domain)
{
    unpin(domain->state);
    pages_clear(domain);
}

static bool sends_from(const struct operation *operation, const void *buffer)
{
    return mischief_is_contiguous_send(operation, 64 * KIB) && operation->iov[0].iov_base == buffer;
}

/* The note marks a send whose registration another has released. */
static void release_without_counting(struct operation *operation, struct fi_cq_err_entry *entry)
{
    if (operation->note && entry->err == 0)
        entry->err = FI_EACCES;
    else if (mischief_is_contiguous_send(operation, 64 * KIB))
        for (struct operation *other = TAILQ_FIRST(&operation->endpoint->operations); other;
             other = TAILQ_NEXT(other, link))
            if (other->pending && sends_from(other, operation->iov[0].iov_base))
                other->note = true;
    operation_report(operation, entry);
}

static void evict_node(const void *node, VISIT visit, int depth)
{
    (void)depth;
    if (visit == postorder || visit == leaf)
        mischief_evict(*(struct region *const *)node);
}

static void flush_whole_domain(struct endpoint *endpoint)
{
    twalk(endpoint->domain->regions, evict_node);
}

const struct defect cache_lifetime_defects[] = {
    {"dropped-pages-unnoticed",
     "cache",
     "any",
     "The next send of 64 KiB or more from a buffer whose pages were dropped but not unmapped, as "
     "by madvise, carries the old bytes.",
     {.domain_state_size = sizeof(struct pinned_buffer),
      .domain_closing = release_pinned_buffer,
      .post = watch_only_mappings}},
    {"first-send-releases-shared-buffer",
     "cache",
     "any",
     "Of sends of 64 KiB or more outstanding from one buffer, the first to finish releases its "
     "registration, and the others fail.",
     {.complete = release_without_counting}},
    {"endpoint-close-kills-regions",
     "cache",
     "tcp",
     "Closing an endpoint kills the keys of all its domain's regions.",
     {.endpoint_closing = flush_whole_domain}},
    {0},
};
