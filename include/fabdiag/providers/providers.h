/* providers.h - what differs between providers, as data. No other code tests a provider's name. */
#ifndef FABDIAG_PROVIDERS_PROVIDERS_H
#define FABDIAG_PROVIDERS_PROVIDERS_H

#include "fabdiag/util/error.h"
#include "fabdiag/util/json.h"

#include <sys/types.h>

/* The neutral words of a scenario's `tune`. */
enum setting {
    SETTING_RENDEZVOUS_THRESHOLD,
    SETTING_MR_CACHE,
    SETTING_MR_CACHE_ENTRIES,
    SETTING_MR_CACHE_BYTES,
    SETTING_LAZY_DEREGISTRATION,
    SETTING_RETRANSMITS,
    SETTING_INJECT_ERRORS,
    SETTING_COUNT,
};

/* By enum setting, then NULL. */
extern const char *const setting_names[];

/* One variable that a setting turns into. A setting may have several rows. */
struct tuning {
    enum setting setting;
    int adjustment;
    const char *word; /* the row is only for this value; NULL for any number */
    const char *variable;
    const char *value; /* NULL for the number itself, plus `adjustment` */
    long long lowest;  /* the provider ignores or rounds up smaller numbers */
};

struct provider {
    const char *name; /* one layer, as in "tcp;ofi_rxm" */
    bool node_local;
    /* A process forked after libfabric has initialised cannot use it: it holds device handles. */
    bool starts_cold;
    bool caches_registrations;
    /* As fi_version gives it. Before, FI_PEEK is taken for an ordinary receive, with no error. */
    uint32_t first_version_with_peek;
    const char *stale_registration_advice;
    const struct tuning *tunings; /* ends with a NULL variable */
};

/* "tcp;ofi_rxm" has "tcp", "ofi_rxm" and "tcp;ofi_rxm". */
bool provider_has_layers(const char *full_name, const char *layers);

/* All that the rows of its layers say of a provider such as "verbs;ofi_rxm", less the tunings.
 * Providers without a row get the defaults. */
struct provider provider_traits(const char *full_name);

/* Adds the variables for a setting to `environment`. `defined` is the array of variables that the
 * library at hand defines, since they come and go. False if the provider has no such setting. */
bool provider_tune(const char *full_name, enum setting setting, const char *value,
                   const json_t *defined, json_t *environment);

/* Removes the shared-memory files that providers leave when that process is killed. */
void provider_remove_leftovers(pid_t dead_process);

#endif
