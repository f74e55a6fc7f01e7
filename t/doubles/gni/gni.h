/* gni.h - what the parts of the GNI double share. It has GNI's protocol and registration cache of
 * its own, since those are what can be tuned, and the base only carries its packets. */
#ifndef DOUBLES_GNI_GNI_H
#define DOUBLES_GNI_GNI_H

#include "../wrap/endpoint.h"

/* dom_ops_val_t */
enum selector {
    MSG_RENDEZVOUS_THRESHOLD = 0,
    RMA_RDMA_THRESHOLD = 1,
    MBOX_MSG_MAX_SIZE = 9,
    MAX_RETRANSMITS = 12,
    ERR_INJECT_COUNT = 13,
    MR_CACHE_LAZY_DEREG = 14,
    MR_CACHE = 15,
    MR_UDREG_REG_LIMIT = 16,
    MR_SOFT_REG_LIMIT = 17,
    MR_HARD_REG_LIMIT = 18,
    MR_HARD_STALE_REG_LIMIT = 19,
    XPMEM_ENABLE = 20,
    SELECTOR_COUNT = 23,
};

enum cache_type {
    CACHE_INTERNAL,
    CACHE_UDREG,
    CACHE_NONE,
};

/* The state of each domain. */
struct gni {
    int32_t values[SELECTOR_COUNT];
    bool cache_has_started;
    int32_t cache_values[SELECTOR_COUNT]; /* As they were then; later changes do nothing. */
    TAILQ_HEAD(, entry) entries;          /* The least recently used is first. */
    uint64_t serial;
    LIST_HEAD(, port) ports;
    SLIST_HEAD(, contact) contacts;
};

/* The state of each endpoint. */
struct gni_endpoint {
    struct port *port; /* NULL until it is enabled. */
    struct entry *own_buffers;
    TAILQ_HEAD(, parcel) unexpected;
    TAILQ_HEAD(, errand) errands;
};

static inline struct gni *gni_of(const struct endpoint *endpoint)
{
    return endpoint->domain->state;
}

/* values.c */

bool values_has_kdreg(void);
void values_start(struct gni *gni);
/* Whether every attempt that the retransmit limit allows is failed on purpose. */
bool values_exhaust(const struct gni *gni);
/* Hooks. */
int values_open_kdreg(void);
int values_open_ops(const char *name, void **ops);

#endif
