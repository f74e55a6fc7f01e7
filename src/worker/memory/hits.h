/* hits.h - whether a scenario's registration came out of the provider's cache. libfabric has no
 * call that tells, so it is inferred from the earlier registrations of the domain. */
#ifndef FABDIAG_WORKER_MEMORY_HITS_H
#define FABDIAG_WORKER_MEMORY_HITS_H

#include "registration.h"

enum hit {
    HIT_NO,
    HIT_YES,
    HIT_UNKNOWN,
};

/* For one that has just been opened, which changed VmPin by so many bytes. */
enum hit hits_judge(const struct registration *registration, int64_t newly_pinned);

/* A cache may have dropped what it had of this memory. */
void hits_doubt(struct process *process, struct span span);

#endif
