/* What registering memory depends on: the limit on pinning, and the monitors behind caches. */
#include "checks.h"

#include <errno.h>

#define RAISE_MEMLOCK                                                                         \
    "Raise it with 'ulimit -l unlimited'; under Slurm, that takes LimitMEMLOCK=infinity for " \
    "slurmd and 'srun --propagate=NONE'."

enum {
    MIB = 1 << 20,
    LEAST_MEMLOCK = 64 * MIB,
};

/* The error that a call returned or a completion had, if that is how the test failed. */
static int error_of(const struct result *outcome)
{
    int status = STATUS_OK;
    struct error unknown;
    bool is_named = outcome->verdict == VERDICT_FAIL &&
                    status_parse(outcome->got + (*outcome->got == '-'), &status, &unknown);
    return is_named ? status : STATUS_OK;
}

void check_memlock(const struct node_facts *node, struct finding *finding)
{
    int64_t limit = node->system.memlock;
    bool is_exempt = node->system.ignores_memlock.is_true;
    struct phrase stated =
        phrase("memlock is %s", limit < 0 ? "unlimited" : text_size((uint64_t)limit).text);
    remark(finding, HEALTH_OK, NULL, "%s", stated.text);
    if (limit < 0)
        return;
    if (limit < LEAST_MEMLOCK)
        remark(finding, HEALTH_WARN, RAISE_MEMLOCK, "%s, and RDMA providers need 64 MiB or more%s",
               stated.text, is_exempt ? " (this process is exempt, but a user's job is not)" : "");
    EACH_PRESENT(provider, node)
    {
        const struct result *outcome = &provider->outcomes[TEST_LOOPBACK];
        int64_t pinned = outcome_measure(outcome, "after", "pinned");
        if (provider->traits.pins_memory && error_of(outcome) == ENOMEM && !is_exempt)
            remark(finding, HEALTH_FAIL, RAISE_MEMLOCK, "%s has run out of it",
                   provider->traits.name);
        /* A program's own buffers come on top. */
        else if (2 * pinned > limit)
            remark(finding, HEALTH_WARN, RAISE_MEMLOCK,
                   "%s pins %d MiB of the %s in a rank with one peer", provider->traits.name,
                   (int)(pinned / MIB), text_size((uint64_t)limit).text);
    }
}

static void explain_no_cache(const struct node_facts *node, const char *name,
                             struct finding *finding)
{
    const char *monitor = node_setting(node, "FI_MR_CACHE_MONITOR");
    if (text_equal(monitor, "disabled") ||
        text_equal(node_setting(node, "FI_MR_CACHE_MAX_COUNT"), "0"))
        remark(finding, HEALTH_OK, NULL, "the cache of %s is off, as the environment asks", name);
    else if (text_equal(monitor, "userfaultfd") && !node->system.has_userfaultfd.is_true)
        remark(finding, HEALTH_WARN,
               "Set FI_MR_CACHE_MONITOR=memhooks, or have vm.unprivileged_userfaultfd set to 1.",
               "the cache of %s is off without a word, since this user may not use userfaultfd",
               name);
    else
        remark(finding, HEALTH_WARN,
               "Try FI_MR_CACHE_MONITOR=memhooks; FI_LOG_LEVEL=info shows why a monitor does not "
               "start.",
               "%s shows no cache hit, so each transfer may pay for a registration", name);
}

static void check_cache(const struct node_facts *node, const struct node_provider *provider,
                        struct finding *finding)
{
    const struct result *outcome = &provider->outcomes[TEST_CACHE];
    const json_t *values = outcome->domain_values;
    const char *name = provider->traits.name;
    const char *advice = provider->traits.stale_registration_advice;
    if (outcome->kind == FAILURE_CORRUPT)
        remark(finding, HEALTH_FAIL, advice ? phrase("Turn the cache off: %s.", advice).text : NULL,
               "the cache of %s missed a munmap, and old bytes were sent", name);
    else if (outcome->verdict != VERDICT_PASS)
        remark(finding, HEALTH_SKIP, NULL, "the cache of %s could not be tried: %s", name,
               outcome->message);
    else if (outcome_measure(outcome, "again", "hit"))
        remark(finding, HEALTH_OK, NULL, "the cache of %s hits, and sees a munmap", name);
    else if (values && !provider->traits.extension->read_cache(values).keeps_closed)
        remark(finding, HEALTH_WARN,
               "A program can have it by setting GNI_MR_CACHE to udreg and GNI_MR_CACHE_LAZY_DEREG "
               "to 1.",
               "on %s, lazy deregistration is not in effect", name);
    else
        explain_no_cache(node, name, finding);
}

void check_cache_monitor(const struct node_facts *node, struct finding *finding)
{
    bool is_forbidden = text_equal(node_setting(node, "FI_MR_CACHE_MONITOR"), "userfaultfd") &&
                        !node->system.has_userfaultfd.is_true;
    EACH_PRESENT(provider, node)
    {
        if (provider->outcomes[TEST_CACHE].json)
            check_cache(node, provider, finding);
        else if (is_forbidden)
            remark(finding, HEALTH_WARN, "Set FI_MR_CACHE_MONITOR=memhooks.",
                   "FI_MR_CACHE_MONITOR=userfaultfd, which this user may not use");
        else
            remark(finding, HEALTH_SKIP, NULL, "%s has no cache that a registration shows",
                   provider->traits.name);
    }
}

static void check_kdreg_build(const struct node_provider *provider, struct finding *finding)
{
    const struct result *outcome =
        &provider->outcomes[provider->is_chosen ? TEST_LOOPBACK : TEST_OPENING];
    const json_t *values = outcome->domain_values;
    const char *advice = "Use a libfabric configured with --with-kdreg=no.";
    const char *name = provider->traits.name;
    if (!values && outcome->stage == STAGE_SET_UP &&
        provider_explain_error(&provider->traits, "fi_domain", error_of(outcome)))
        remark(finding, provider->is_chosen ? HEALTH_FAIL : HEALTH_WARN, advice,
               "%s is built with kdreg, and cannot open /dev/kdreg", name);
    else if (!values)
        remark(finding, HEALTH_SKIP, NULL, "no domain of %s opens", name);
    else if (provider->traits.extension->read_cache(values).uses_kdreg)
        remark(finding, HEALTH_WARN, advice,
               "%s is built with kdreg, so it cannot open a domain in a program whose MPI has "
               "/dev/kdreg, as Cray MPICH does",
               name);
    else
        remark(finding, HEALTH_OK, NULL, "%s is built without kdreg", name);
}

/* libfabric tries no other monitor if this one does not start. */
static void check_kdreg2(const struct node_facts *node, bool is_slingshot, struct finding *finding)
{
    enum device_state state = node->system.kdreg2;
    const char *monitor = node_setting(node, "FI_MR_CACHE_MONITOR");
    bool is_asked_for = text_equal(monitor, "kdreg2");
    if (state == DEVICE_USABLE)
        remark(finding, HEALTH_OK, NULL, "/dev/kdreg2 is there");
    else if (is_asked_for || (is_slingshot && !*monitor))
        remark(finding, is_asked_for ? HEALTH_FAIL : HEALTH_WARN,
               "Have the kdreg2 module loaded, or set FI_MR_CACHE_MONITOR=memhooks.",
               "%s, but /dev/kdreg2 %s",
               is_asked_for ? "FI_MR_CACHE_MONITOR=kdreg2"
                            : "kdreg2 is the default monitor where it is built in",
               state == DEVICE_DENIED ? "is closed to this user" : "is missing");
}

void check_kdreg(const struct node_facts *node, struct finding *finding)
{
    bool is_slingshot = false;
    remark(finding, HEALTH_SKIP, NULL, "no provider here uses kdreg or kdreg2");
    ARRAY_EACH(provider, node->providers) {
        is_slingshot |= provider->traits.hardware &&
                        text_index(provider->traits.hardware, "Slingshot") >= 0 &&
                        provider->is_present;
        if (provider->is_present && provider->traits.extension)
            check_kdreg_build(provider, finding);
    }
    check_kdreg2(node, is_slingshot, finding);
}
