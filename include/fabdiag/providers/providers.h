/* providers.h - what differs between providers, as data. No other code tests a provider's name. */
#ifndef FABDIAG_PROVIDERS_PROVIDERS_H
#define FABDIAG_PROVIDERS_PROVIDERS_H

#include "fabdiag/util/error.h"
#include "fabdiag/util/json.h"
#include "fabdiag/util/text.h"

#include <sys/types.h>

/* The neutral words of a scenario's `tune`. A later one overrides what an earlier one implies. */
enum setting {
    SETTING_RENDEZVOUS_THRESHOLD,
    SETTING_RMA_THRESHOLD,
    SETTING_MR_CACHE,
    SETTING_MR_CACHE_ENTRIES,
    SETTING_MR_CACHE_BYTES,
    SETTING_REGISTRATIONS,
    SETTING_LAZY_DEREGISTRATION,
    SETTING_RETRANSMITS,
    SETTING_INJECT_ERRORS,
    SETTING_COUNT,
};

/* By enum setting, then NULL. */
extern const char *const setting_names[];

/* One variable, or value of the provider's extension, that a setting turns into. A setting may have
 * several rows. */
struct tuning {
    enum setting setting;
    int adjustment;
    const char *word; /* the row is only for this value; NULL for any number */
    const char *variable;
    const char *value;    /* NULL for the number itself, plus `adjustment` */
    long long lowest;     /* the provider ignores or rounds numbers outside these two */
    long long highest;    /* 0 for no limit */
    long long only_above; /* a number up to this one does without the row */
};

/* When a value of an extension can be set. */
enum moment {
    MOMENT_OPENING,   /* only before the domain's first registration, which fi_enable makes */
    MOMENT_ANY,       /* then too, or at any later time */
    MOMENT_CONNECTED, /* any time, but not before the ranks have greeted each other */
};

/* A 32-bit integer, or with `words` a pointer to one of them. */
struct domain_value {
    const char *name;
    int selector;
    enum moment moment;
    const char *const *words;
};

/* What an extension's values say of the registration cache. */
struct cache_state {
    bool keeps_closed; /* lazy deregistration is in effect */
    bool uses_kdreg;
    int64_t idle_limit; /* of the closed registrations that it keeps */
    const char *description;
};

/* Settings that are not variables, but values of a domain, behind fi_open_ops. */
struct extension {
    const char *interface;
    const struct domain_value *values; /* in the order in which to set them; ends with no name */
    /* `values` is name to text, as read after the first registration. */
    struct cache_state (*read_cache)(const json_t *values);
};

/* An error of one call that usually has one cause. */
struct trap {
    const char *call;
    int status;
    const char *explanation;
};

struct provider {
    const char *name; /* one layer, as in "tcp;ofi_rxm" */
    bool node_local;
    /* A process forked after libfabric has initialised cannot use it: it holds device handles. */
    bool starts_cold;
    bool caches_registrations; /* so that a second fi_mr_reg of the same memory is a hit */
    bool uses_core_monitors;   /* those of FI_MR_CACHE_MONITOR */
    bool pins_memory;          /* within the memlock limit */
    bool wants_huge_pages;
    /* It reports exhausted retransmits as FI_ECANCELED with a negative prov_errno. */
    bool exhaustion_looks_cancelled;
    /* As fi_version gives it. Before, FI_PEEK is taken for an ordinary receive, with no error. */
    uint32_t first_version_with_peek;
    int mpich_tag_bits;   /* where MPICH gives a program's tags fewer than its usual 31 */
    int64_t shared_bytes; /* the most that an endpoint takes of /dev/shm */
    const char *stale_registration_advice;
    const char *helper;          /* another provider that it uses within a node */
    const char *const *hardware; /* the kinds of NIC that call for it (host/nics.h), then NULL */
    const char *device;          /* a pattern in /dev, of the files that it opens */
    const char *availability;    /* which builds of libfabric have it, where that is news */
    const char *const *ignored_variables; /* patterns of the core's, then NULL */
    const struct extension *extension;
    const struct trap *traps;     /* ends with a NULL call */
    const struct tuning *tunings; /* ends with a NULL variable */
};

/* An upper layer's row comes before those that it stands on. Ends with a NULL name. */
extern const struct provider provider_rows[];

/* "tcp;ofi_rxm" has "tcp", "ofi_rxm" and "tcp;ofi_rxm". */
bool provider_has_layers(const char *full_name, const char *layers);

/* All that the rows of its layers say of a provider such as "verbs;ofi_rxm", less the tunings.
 * Providers without a row get the defaults. */
struct provider provider_traits(const char *full_name);

/* Both are name to text. */
struct tuned {
    json_t *environment;
    json_t *domain_values;
};

/* Adds what a setting turns into. `defined` is the array of variables that the library at hand
 * defines, since they come and go. False if the provider has no such setting. */
bool provider_tune(const char *full_name, enum setting setting, const char *value,
                   const json_t *defined, struct tuned tuned);

/* The likely cause, and the way out, of a call's error; NULL if nothing is known. */
const char *provider_explain_error(const struct provider *provider, const char *call, int status);

/* The provider that a variable such as FI_OFI_RXM_SAR_LIMIT belongs to, among the names in
 * `built_in` and those with a row; NULL for one of the core's. */
const char *provider_of_variable(const char *variable, const json_t *built_in);

#define SHARED_MEMORY_ADVICE "Free some, or enlarge it (for a container, --shm-size)"

/* This node's room in /dev/shm at this moment, for the next two. The caller owns it. */
json_t *shared_memory_measure(void);
/* How many endpoints surely fit before the provider withdraws; negative if it may have already. */
int64_t shared_memory_spare_endpoints(const struct provider *provider, const json_t *room);
/* For a provider that is not on offer: the figures, if /dev/shm is the cause, or else "". */
struct phrase shared_memory_shortage(const struct provider *provider, const json_t *room);

/* The "files" in that folder that providers have left, of processes that are gone, and their
 * "bytes". */
json_t *provider_count_leftovers(const char *folder);

/* Removes the shared-memory files that providers leave when that process is killed. */
void provider_remove_leftovers(pid_t dead_process);

#endif
