/* domain.h - the wrapping domain. Its one lock guards everything opened from it. */
#ifndef DOUBLES_WRAP_DOMAIN_H
#define DOUBLES_WRAP_DOMAIN_H

#include "hooks.h"
#include "operation.h"

#include <pthread.h>

struct domain {
    struct object object;
    const struct hooks *hooks;
    const char *base_name; /* The fabric's. */
    pthread_mutex_t lock;
    void *operations; /* A tsearch(3) tree of all that exist. */
    void *regions;    /* Likewise. */
    struct operation_list deferred;
    uint64_t endpoints_opened;
    void *state;
};

int domain_open(struct fid_fabric *fid, struct fi_info *info, struct fid_domain **result,
                void *context);

#endif
