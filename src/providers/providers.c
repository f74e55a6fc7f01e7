#include "fabdiag/providers/providers.h"

#include "fabdiag/util/memory.h"
#include "fabdiag/util/text.h"

#include <errno.h>
#include <glob.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

const char *const setting_names[] = {
    "rendezvous-threshold", "mr-cache",    "mr-cache-entries", "mr-cache-bytes",
    "lazy-deregistration",  "retransmits", "inject-errors",    NULL,
};

/* A threshold is the smallest size that waits; these variables name the largest that does not. */
static const struct tuning rxm_tunings[] = {
    {SETTING_RENDEZVOUS_THRESHOLD, .variable = "FI_OFI_RXM_BUFFER_SIZE", .adjustment = -1,
     .lowest = 1024},
    {SETTING_RENDEZVOUS_THRESHOLD, .variable = "FI_OFI_RXM_SAR_LIMIT", .adjustment = -1},
    {0},
};

/* The limit counts the message's header, so the threshold comes out a few bytes lower. */
static const struct tuning tcp_tunings[] = {
    {SETTING_RENDEZVOUS_THRESHOLD, .variable = "FI_TCP_MAX_SAVED_SIZE", .lowest = 16384},
    {0},
};

static const struct tuning rxd_tunings[] = {
    {SETTING_RETRANSMITS, .word = "0", .variable = "FI_OFI_RXD_RETRY", .value = "0"},
    {0},
};

static const struct tuning core_cache_tunings[] = {
    {SETTING_MR_CACHE, .word = "off", .variable = "FI_MR_CACHE_MONITOR", .value = "disabled"},
    {SETTING_MR_CACHE, .word = "on", .variable = "FI_MR_CACHE_MAX_COUNT", .value = "1024"},
    {SETTING_MR_CACHE, .word = "memhooks", .variable = "FI_MR_CACHE_MONITOR", .value = "memhooks"},
    {SETTING_MR_CACHE, .word = "userfaultfd", .variable = "FI_MR_CACHE_MONITOR",
     .value = "userfaultfd"},
    {SETTING_MR_CACHE_ENTRIES, .variable = "FI_MR_CACHE_MAX_COUNT"},
    {SETTING_MR_CACHE_BYTES, .variable = "FI_MR_CACHE_MAX_SIZE", .lowest = 1},
    /* Keeping a closed registration for later is all that this cache does. */
    {SETTING_LAZY_DEREGISTRATION, .word = "off", .variable = "FI_MR_CACHE_MAX_COUNT", .value = "0"},
    {SETTING_LAZY_DEREGISTRATION, .word = "on", .variable = "FI_MR_CACHE_MAX_COUNT",
     .value = "1024"},
    {0},
};

#define CORE_CACHE                \
    .caches_registrations = true, \
    .stale_registration_advice =  \
        "FI_MR_CACHE_MONITOR=disabled avoids it, by turning the cache off"

/* An upper layer's row comes before those that it stands on, and its tunings win. */
static const struct provider providers[] = {
    {"ofi_rxm", .tunings = rxm_tunings},
    {"ofi_rxd", .tunings = rxd_tunings},
    {"tcp", .tunings = tcp_tunings},
    {"shm", .node_local = true, .first_version_with_peek = 1 << 16 | 19},
    {"sm2", .node_local = true},
    {"verbs", .starts_cold = true, CORE_CACHE, .tunings = core_cache_tunings},
    {"cxi", .starts_cold = true, CORE_CACHE, .tunings = core_cache_tunings},
    {"efa", .starts_cold = true, .caches_registrations = true},
    {"gni", .starts_cold = true, .caches_registrations = true},
    {"psm2", .starts_cold = true},
    {"psm3", .starts_cold = true},
    {"opx", .starts_cold = true},
    {"ucx", .starts_cold = true},
};

/* After the process id, in /dev/shm. */
static const char *const leftover_suffixes[] = {
    ":*:*", /* shm: PID:UID:ENDPOINT */
};

bool provider_has_layers(const char *full_name, const char *layers)
{
    return strstr(phrase(";%s;", full_name).text, phrase(";%s;", layers).text) != NULL;
}

struct provider provider_traits(const char *full_name)
{
    struct provider traits = {.name = full_name};
    for (const struct provider *row = providers; row < providers + COUNT_OF(providers); row++) {
        if (!provider_has_layers(full_name, row->name))
            continue;
        traits.node_local |= row->node_local;
        traits.starts_cold |= row->starts_cold;
        traits.caches_registrations |= row->caches_registrations;
        traits.first_version_with_peek =
            LARGER(traits.first_version_with_peek, row->first_version_with_peek);
        if (row->stale_registration_advice)
            traits.stale_registration_advice = row->stale_registration_advice;
    }
    return traits;
}

/* Returns how many of the rows were for the setting, or -1 if one of them cannot be applied. */
static int apply_tunings(const struct tuning *rows, enum setting setting, const char *value,
                         const json_t *defined, json_t *environment)
{
    int applied = 0;
    long long number = strtoll(value, NULL, 10);
    for (const struct tuning *row = rows; row && row->variable; row++) {
        if (row->setting != setting || (row->word && !text_equal(row->word, value)))
            continue;
        if (!json_has_text(defined, row->variable) || number < row->lowest)
            return -1;
        json_set_text(environment, row->variable,
                      row->value ? row->value : phrase("%lld", number + row->adjustment).text);
        applied++;
    }
    return applied;
}

bool provider_tune(const char *full_name, enum setting setting, const char *value,
                   const json_t *defined, json_t *environment)
{
    for (const struct provider *row = providers; row < providers + COUNT_OF(providers); row++) {
        int applied = provider_has_layers(full_name, row->name)
                          ? apply_tunings(row->tunings, setting, value, defined, environment)
                          : 0;
        if (applied)
            return applied > 0;
    }
    return false;
}

void provider_remove_leftovers(pid_t dead_process)
{
    if (dead_process <= 0 || kill(dead_process, 0) == 0 || errno != ESRCH)
        return; /* the id has a new owner, and so may the files */
    for (size_t i = 0; i < COUNT_OF(leftover_suffixes); i++) {
        glob_t found;
        struct phrase pattern = phrase("/dev/shm/%d%s", dead_process, leftover_suffixes[i]);
        if (glob(pattern.text, GLOB_NOSORT, NULL, &found) == 0)
            for (size_t k = 0; k < found.gl_pathc; k++)
                unlink(found.gl_pathv[k]);
        globfree(&found);
    }
}
