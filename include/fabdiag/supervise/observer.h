/* observer.h - from a rank's page to its row in a sample: its state, its rates, and what it waits
 * for. The page may hold anything. */
#ifndef FABDIAG_SUPERVISE_OBSERVER_H
#define FABDIAG_SUPERVISE_OBSERVER_H

#include "fabdiag/protocol/page.h"
#include "fabdiag/protocol/sample.h"

struct traffic_totals {
    uint64_t operations;
    uint64_t bytes; /* each counted once, though two ranks see it */
};

/* What is remembered between two looks. A zeroed one is right for a new process. */
struct observer {
    uint64_t calls[PAGE_THREADS];
    uint32_t call_since_ms[PAGE_THREADS];
    uint32_t described_ms;
    uint64_t operations;
    uint64_t bytes_seen;
    uint64_t bytes_moved;
    json_t *link_bytes;
};

struct observation_terms {
    uint32_t now_ms; /* by the page's clock */
    int64_t stall_ms;
    enum row_state state; /* STATE_COUNT leaves it to the page */
    int rank;
};

/* Sets the page's clock, and notes which calls are new. */
void observer_tick(struct observer *observer, struct page *page, uint32_t now_ms);
/* A row with all that the page tells but the details. Adds what has happened since the last one. */
json_t *observer_describe(struct observer *observer, const struct page *page,
                          struct observation_terms terms, struct traffic_totals *totals);
void observer_clear(struct observer *observer);

int64_t per_second(uint64_t amount, int64_t span_ns);
/* As the sample's rates. */
void traffic_totals_store(struct traffic_totals totals, int64_t span_ns, json_t *sample);

#endif
