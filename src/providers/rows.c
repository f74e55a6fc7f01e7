/* The table of providers. What it says of hardware that we lack is read from libfabric's source. */
#include "gni.h"

#include <errno.h>

#define WORDS(...)        \
    (const char *const[]) \
    {                     \
        __VA_ARGS__, NULL \
    }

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

// clang-format off
#define MONITOR(name) \
    {SETTING_MR_CACHE, .word = (name), .variable = "FI_MR_CACHE_MONITOR", .value = (name)}
#define MONITORS MONITOR("memhooks"), MONITOR("userfaultfd"), MONITOR("kdreg2")
/* Keeping a closed registration for later is all that the core's cache does. */
#define CORE_CACHE_TUNINGS MONITORS, \
    {SETTING_MR_CACHE, .word = "off", .variable = "FI_MR_CACHE_MONITOR", .value = "disabled"}, \
    {SETTING_MR_CACHE, .word = "on", .variable = "FI_MR_CACHE_MAX_COUNT", .value = "1024"}, \
    {SETTING_MR_CACHE_ENTRIES, .variable = "FI_MR_CACHE_MAX_COUNT"}, \
    {SETTING_MR_CACHE_BYTES, .variable = "FI_MR_CACHE_MAX_SIZE", .lowest = 1}, \
    {SETTING_LAZY_DEREGISTRATION, .word = "off", .variable = "FI_MR_CACHE_MAX_COUNT", .value = "0"}, \
    {SETTING_LAZY_DEREGISTRATION, .word = "on", .variable = "FI_MR_CACHE_MAX_COUNT", .value = "1024"}
// clang-format on

static const struct tuning verbs_tunings[] = {CORE_CACHE_TUNINGS, {0}};

/* Eager up to the sum of the two variables, which must fit an overflow buffer of 2 MiB or more. */
static const struct tuning cxi_tunings[] = {
    {SETTING_RENDEZVOUS_THRESHOLD, .variable = "FI_CXI_RDZV_THRESHOLD", .adjustment = -1,
     .lowest = 256, .highest = 2 << 20},
    {SETTING_RENDEZVOUS_THRESHOLD, .variable = "FI_CXI_RDZV_GET_MIN", .value = "0"},
    CORE_CACHE_TUNINGS,
    {0},
};

/* It has limits of its own, and refuses a domain if its cache is on and the monitor disabled. */
static const struct tuning efa_tunings[] = {
    {SETTING_RENDEZVOUS_THRESHOLD, .variable = "FI_EFA_INTER_MAX_MEDIUM_MESSAGE_SIZE",
     .adjustment = -1, .lowest = 16384, .highest = 1 << 20},
    MONITORS,
    {SETTING_MR_CACHE, .word = "off", .variable = "FI_EFA_MR_CACHE_ENABLE", .value = "0"},
    {SETTING_MR_CACHE, .word = "on", .variable = "FI_EFA_MR_CACHE_ENABLE", .value = "1"},
    {SETTING_MR_CACHE_ENTRIES, .variable = "FI_EFA_MR_MAX_CACHED_COUNT", .lowest = 1},
    {SETTING_MR_CACHE_BYTES, .variable = "FI_EFA_MR_MAX_CACHED_SIZE", .lowest = 1},
    {0},
};

static const struct tuning psm3_tunings[] = {
    {SETTING_RENDEZVOUS_THRESHOLD, .variable = "PSM3_MQ_RNDV_NIC_THRESH", .adjustment = -1,
     .lowest = 1, .highest = UINT32_MAX},
    {SETTING_MR_CACHE, .word = "off", .variable = "PSM3_MR_CACHE_MODE", .value = "0"},
    {SETTING_MR_CACHE_ENTRIES, .variable = "PSM3_MR_CACHE_SIZE", .lowest = 1},
    {0},
};

/* It has to exceed the largest single packet, too. */
static const struct tuning opx_tunings[] = {
    {SETTING_RENDEZVOUS_THRESHOLD, .variable = "FI_OPX_RZV_MIN_PAYLOAD_BYTES", .lowest = 16384,
     .highest = 65536},
    {0},
};

#define MEMLOCK "It may have run out of lockable memory; see 'ulimit -l' and 'fabdiag doctor'"

static const struct trap pinning_traps[] = {
    {"fi_domain", ENOMEM, MEMLOCK},   {"fi_cq_open", ENOMEM, MEMLOCK},
    {"fi_endpoint", ENOMEM, MEMLOCK}, {"fi_enable", ENOMEM, MEMLOCK},
    {"fi_mr_reg", ENOMEM, MEMLOCK},   {0},
};

static const struct trap shm_traps[] = {
    {"fi_enable", EBUSY,
     "A killed process with the same id may have left its file in /dev/shm; 'fabdiag doctor' "
     "counts such files"},
    {0},
};

static const struct trap cxi_traps[] = {
    {"fi_domain", ENOSYS,
     "The job may have no Slingshot service: under Slurm, a job of one node needs "
     "--network=single_node_vni"},
    {0},
};

static const struct trap efa_traps[] = {
    {"fi_domain", ENOSYS,
     "Its registration cache needs a monitor: unset FI_MR_CACHE_MONITOR, or set "
     "FI_EFA_MR_CACHE_ENABLE=0"},
    {"fi_mr_reg", ENOMEM, MEMLOCK},
    {0},
};

#define CORE_CACHE                                            \
    .caches_registrations = true, .uses_core_monitors = true, \
    .stale_registration_advice =                              \
        "FI_MR_CACHE_MONITOR=disabled avoids it, by turning the cache off"
#define UVERBS .device = "infiniband/uverbs*"

/* Two traps need no row. opx aborts in fi_cancel under automatic progress, and its default is
 * manual. A closed key of cxi's may stay usable, which rule RMA-2 allows a cache. */
const struct provider provider_rows[] = {
    {"ofi_rxm", .tunings = rxm_tunings},
    {"ofi_rxd", .tunings = rxd_tunings},
    {"tcp", .tunings = tcp_tunings},
    {"net", .availability = "only 1.16 and 1.17 have it; later it is part of tcp"},
    {"shm", .node_local = true, .shared_bytes = 16 << 20, .first_version_with_peek = 1 << 16 | 19,
     .traps = shm_traps},
    {"sm2", .node_local = true, .shared_bytes = 8 << 20},
    {"verbs", .starts_cold = true, CORE_CACHE, .pins_memory = true,
     .hardware = WORDS("InfiniBand", "RoCE", "iWARP"), UVERBS, .traps = pinning_traps,
     .tunings = verbs_tunings},
    {"cxi", .starts_cold = true, .mpich_tag_bits = 20, CORE_CACHE, .wants_huge_pages = true,
     .hardware = WORDS("Slingshot"), .device = "cxi[0-9]*",
     .availability = "HPE's builds have it, and upstream's from 1.21", .traps = cxi_traps,
     .tunings = cxi_tunings},
    /* Its cache serves only the registrations that it makes itself. */
    {"efa", .starts_cold = true, .uses_core_monitors = true, .pins_memory = true,
     .stale_registration_advice = "FI_EFA_MR_CACHE_ENABLE=0 avoids it", .wants_huge_pages = true,
     .helper = "shm", .hardware = WORDS("EFA"), UVERBS,
     .ignored_variables = WORDS("FI_MR_CACHE_MAX_*"), .traps = efa_traps, .tunings = efa_tunings},
    /* Not cold: it asks the launcher for credentials as it initialises, and forks inherit them. */
    {"gni", .caches_registrations = true, .exhaustion_looks_cancelled = true,
     .stale_registration_advice = "setting GNI_MR_CACHE_LAZY_DEREG to 0 on the domain avoids it",
     .wants_huge_pages = true, .hardware = WORDS("Aries"), .device = "kgni0",
     .availability = "only 1.2 to 1.20 have it", .extension = &gni_extension, .traps = gni_traps,
     .tunings = gni_tunings},
    {"psm2", .starts_cold = true, .device = "hfi1*"},
    {"psm3", .starts_cold = true, .pins_memory = true,
     .stale_registration_advice = "PSM3_MR_CACHE_MODE=0 avoids it", .traps = pinning_traps,
     .tunings = psm3_tunings},
    {"opx", .starts_cold = true, .uses_core_monitors = true, .pins_memory = true,
     .hardware = WORDS("Omni-Path"), .device = "hfi1*", .tunings = opx_tunings},
    {"ucx", .starts_cold = true},
    {0},
};
