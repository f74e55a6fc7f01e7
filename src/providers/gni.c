/* Cray's GNI provider, as prov/gni has it in libfabric 1.5 to 1.20. The selectors are those of
 * dom_ops_val_t in fi_ext_gni.h, which are the same in all of them. */
#include "gni.h"

#include "fabdiag/util/text.h"

#include <errno.h>
#include <stdlib.h>

enum {
    DEFAULT_MAILBOX_BYTES = 16384,
    LARGEST_MAILBOX_BYTES = 65535, /* uGNI's GNI_SMSG_MAX_SIZE */
    MESSAGE_HEADER_BYTES = 128,    /* more than any that the provider puts in a mailbox */
};

static const char *const cache_types[] = {"internal", "udreg", "none", NULL};

static const struct domain_value values[] = {
    {"GNI_MSG_RENDEZVOUS_THRESHOLD", 0, .moment = MOMENT_ANY},
    {"GNI_RMA_RDMA_THRESHOLD", 1, .moment = MOMENT_ANY},
    {"GNI_MBOX_MSG_MAX_SIZE", 9, .moment = MOMENT_OPENING},
    {"GNI_MAX_RETRANSMITS", 12, .moment = MOMENT_ANY},
    /* From the retransmit limit up it fails every send, the greetings too. */
    {"GNI_ERR_INJECT_COUNT", 13, .moment = MOMENT_CONNECTED},
    {"GNI_MR_CACHE", 15, MOMENT_OPENING, cache_types},
    {"GNI_MR_CACHE_LAZY_DEREG", 14, .moment = MOMENT_OPENING},
    {"GNI_MR_UDREG_REG_LIMIT", 16, .moment = MOMENT_OPENING},
    {"GNI_MR_SOFT_REG_LIMIT", 17, .moment = MOMENT_OPENING},
    {"GNI_MR_HARD_REG_LIMIT", 18, .moment = MOMENT_OPENING},
    {"GNI_MR_HARD_STALE_REG_LIMIT", 19, .moment = MOMENT_OPENING},
    {0},
};

/* Without kdreg, __cache_init() turns lazy deregistration off, whatever it was set to. */
static struct cache_state read_cache(const json_t *read)
{
    const char *type = json_get_text(read, "GNI_MR_CACHE");
    bool is_internal = text_equal(type, "internal");
    const char *limit = is_internal ? "GNI_MR_HARD_STALE_REG_LIMIT" : "GNI_MR_UDREG_REG_LIMIT";
    struct cache_state state = {.idle_limit = strtoll(json_get_text(read, limit), NULL, 10)};
    state.keeps_closed = !text_equal(type, "none") &&
                         text_equal(json_get_text(read, "GNI_MR_CACHE_LAZY_DEREG"), "1");
    state.uses_kdreg = state.keeps_closed && is_internal;
    state.description = state.uses_kdreg     ? "lazy deregistration is in effect, through kdreg"
                        : state.keeps_closed ? "lazy deregistration is in effect, through udreg"
                                             : "lazy deregistration is not in effect";
    return state;
}

const struct extension gni_extension = {"domain ops 1", values, read_cache};

#define NUMBER .highest = INT32_MAX

const struct tuning gni_tunings[] = {
    {SETTING_RENDEZVOUS_THRESHOLD, .variable = "GNI_MSG_RENDEZVOUS_THRESHOLD",
     .highest = LARGEST_MAILBOX_BYTES - MESSAGE_HEADER_BYTES},
    /* An eager message travels in one mailbox, and nothing checks that it fits. */
    {SETTING_RENDEZVOUS_THRESHOLD, .variable = "GNI_MBOX_MSG_MAX_SIZE",
     .adjustment = MESSAGE_HEADER_BYTES, .only_above = DEFAULT_MAILBOX_BYTES},
    {SETTING_RMA_THRESHOLD, .variable = "GNI_RMA_RDMA_THRESHOLD", NUMBER},
    {SETTING_MR_CACHE, .word = "off", .variable = "GNI_MR_CACHE", .value = "none"},
    {SETTING_MR_CACHE, .word = "on", .variable = "GNI_MR_CACHE", .value = "internal"},
    {SETTING_MR_CACHE, .word = "internal", .variable = "GNI_MR_CACHE", .value = "internal"},
    {SETTING_MR_CACHE, .word = "udreg", .variable = "GNI_MR_CACHE", .value = "udreg"},
    /* A build without kdreg starts with it off, and udreg would then keep nothing. */
    {SETTING_MR_CACHE, .word = "udreg", .variable = "GNI_MR_CACHE_LAZY_DEREG", .value = "1"},
    {SETTING_MR_CACHE_ENTRIES, .variable = "GNI_MR_HARD_STALE_REG_LIMIT", NUMBER},
    {SETTING_MR_CACHE_ENTRIES, .variable = "GNI_MR_UDREG_REG_LIMIT"},
    /* A hard limit below the soft one fails the first registration with FI_EINVAL. */
    {SETTING_REGISTRATIONS, .variable = "GNI_MR_HARD_REG_LIMIT", .lowest = 1, NUMBER},
    {SETTING_REGISTRATIONS, .variable = "GNI_MR_SOFT_REG_LIMIT"},
    {SETTING_LAZY_DEREGISTRATION, .word = "off", .variable = "GNI_MR_CACHE_LAZY_DEREG",
     .value = "0"},
    {SETTING_LAZY_DEREGISTRATION, .word = "on", .variable = "GNI_MR_CACHE_LAZY_DEREG",
     .value = "1"},
    {SETTING_RETRANSMITS, .variable = "GNI_MAX_RETRANSMITS", NUMBER},
    {SETTING_INJECT_ERRORS, .variable = "GNI_ERR_INJECT_COUNT", NUMBER},
    {0},
};

#define WITHOUT_KDREG                                                                             \
    "No cache setting avoids it: use a libfabric configured with --with-kdreg=no, and its udreg " \
    "cache to keep lazy deregistration"
#define CREDENTIALS                                                                            \
    "GNI probably has no credentials. It gets them from aprun or Cray's Slurm, so start this " \
    "with one of them; FI_LOG_LEVEL=warn then shows no 'lli' errors"

/* Only the opening of /dev/kdreg, in _gnix_notifier_open(), gives fi_domain these errors. */
const struct trap gni_traps[] = {
    {"fi_domain", EBUSY,
     "This libfabric is built with kdreg, and /dev/kdreg opens only once in a process; Cray "
     "MPICH usually has it. " WITHOUT_KDREG},
    {"fi_domain", ENOENT,
     "This libfabric is built with kdreg, but the node has no /dev/kdreg. " WITHOUT_KDREG},
    {"fi_domain", EACCES,
     "This libfabric is built with kdreg, but this user may not open /dev/kdreg. " WITHOUT_KDREG},
    {"fi_endpoint", EINVAL, CREDENTIALS},
    {"fi_enable", EINVAL, CREDENTIALS},
    {"fi_enable", ENOSPC,
     "The NIC has no registrations left. Beside Cray MPICH, lower MPICH_GNI_NDREG_ENTRIES"},
    {0},
};
