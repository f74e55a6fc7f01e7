/* errands.h - the parts of operations that wait for the wire or for a peer. All need the domain's
 * lock. */
#ifndef DOUBLES_GNI_ERRANDS_H
#define DOUBLES_GNI_ERRANDS_H

#include "cache.h"
#include "wire.h"

struct errand {
    TAILQ_ENTRY(errand) link;
    uint64_t number;
    struct operation *operation;
    struct entry *registration;    /* Made for want of a descriptor; or NULL. */
    size_t offset;                 /* In the operation's memory. */
    struct fi_cq_err_entry ending; /* What it reports, if all goes well. */
};

/* The scratch of a receive. */
struct receiver {
    size_t used;
    size_t errands;
    bool is_taken; /* It matches nothing more. */
};

struct errand *errand_start(struct operation *operation, struct fi_cq_err_entry ending);
/* NULL if there is none. */
struct errand *errand_find(const struct endpoint *endpoint, uint64_t number);
/* These end it. errand_fail reports that the retransmits are exhausted. */
void errand_finish(struct errand *errand);
void errand_fail(struct errand *errand);
void errand_drop(struct errand *errand);

/* Copy between an operation's pieces and plain memory. */
void operation_gather(const struct operation *operation, char *bytes, size_t size);
void operation_scatter(const struct operation *operation, size_t offset, const char *bytes,
                       size_t size);

#endif
