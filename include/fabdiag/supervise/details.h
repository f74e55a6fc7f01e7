/* details.h - the tables of a rank's page: its outstanding operations, peers and latencies.
 * The rank goes on writing meanwhile, so an entry that is just changing may be read torn. */
#ifndef FABDIAG_SUPERVISE_DETAILS_H
#define FABDIAG_SUPERVISE_DETAILS_H

#include "fabdiag/params/params.h"
#include "fabdiag/protocol/page.h"
#include "fabdiag/util/memory.h"

struct outstanding {
    enum operation_kind kind;
    bool tagged;
    bool is_acknowledgement;
    bool is_refused;
    int32_t peer;
    uint32_t line;
    uint64_t size;
    uint64_t tag;
    int64_t age_ms;
};

struct outstanding_list {
    ARRAY(struct outstanding) all; /* the oldest first */
};

struct peer_list {
    ARRAY(int32_t) all; /* ascending */
};

/* The page's clock wraps after 49 days. */
static inline int64_t page_age_ms(uint32_t now_ms, uint32_t then_ms)
{
    return LARGER((int32_t)(now_ms - then_ms), 0);
}

/* These fill an empty list. */
void details_list_outstanding(const struct page *page, uint32_t now_ms,
                              struct outstanding_list *list);
void details_list_peers(const struct page *page, struct peer_list *list);

/* "receive of 8 bytes from rank 1, tag 7 (line 12)" */
struct phrase outstanding_text(const struct outstanding *operation);

/* A row's "details", as far as the page has them. */
json_t *details_of_page(const struct page *page, uint32_t now_ms);
/* The NICs behind the page's domain, borrowed from `readings`, which keeps the last by domain. */
json_t *details_nics(json_t **readings, const struct params *params, const struct page *page);
/* Adds to the histograms of a sample's case. */
void details_add_latencies(const struct page *page, json_t *sampled_case);

#endif
