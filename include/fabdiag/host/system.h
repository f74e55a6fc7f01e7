/* system.h - the limits and kernel settings of this node and process that providers depend on. */
#ifndef FABDIAG_HOST_SYSTEM_H
#define FABDIAG_HOST_SYSTEM_H

#include "fabdiag/results/fields.h"
#include "fabdiag/util/text.h"

/* Where these are mounted. */
struct system_roots {
    const char *sysfs;
    const char *procfs;
    const char *devfs;
};

enum device_state {
    DEVICE_NOT_LOOKED_FOR,
    DEVICE_ABSENT,
    DEVICE_DENIED,
    DEVICE_USABLE,
};

/* A number that cannot be read is -1. */
struct system_facts {
    int64_t memlock; /* -1 for no limit */
    int64_t shm_free, shm_size, huge_page_size;
    int64_t ptrace_scope, huge_pages, free_huge_pages, surplus_huge_pages_allowed;
    struct optional_flag ignores_memlock, has_userfaultfd, has_cross_memory_attach, shm_is_writable;
    enum device_state kdreg2, gpu;
};

extern const struct json_field system_fields[];

/* It forks twice, to try cross-memory attach as two ranks would. */
struct system_facts system_describe(struct system_roots roots);

/* Of the best of the files that match the pattern. */
enum device_state system_device_state(const char *devfs, const char *pattern);

/* Those that this process may run on, as in "0-3,8"; "" if unknown. */
struct phrase system_own_cpus(const char *procfs);
/* Those CPUs, as an array in the order in which to hand them out: one of each core before any
 * second, and among equals those in the list `near` first. The caller owns it. */
json_t *system_rank_cpus(const char *sysfs, const char *near);
/* The time that a cache line takes from one CPU to the other, measured now; 0 if they are too busy.
 * It blocks for 10 ms at most. */
double system_crossing_ns(int one_cpu, int other_cpu);
bool system_cpus_intersect(const char *one, const char *other);

#endif
