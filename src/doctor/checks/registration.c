/* What registering memory depends on: the limit on pinning, and the monitors behind caches. */
#include "checks.h"

#include <string.h>

#define RAISE_MEMLOCK                                                                         \
    "Raise it with 'ulimit -l unlimited'; under Slurm, that takes LimitMEMLOCK=infinity for " \
    "slurmd and 'srun --propagate=NONE'."

enum {
    MIB = 1 << 20,
    LEAST_MEMLOCK = 64 * MIB,
};

static bool ran_out_of_memory(const json_t *outcome)
{
    return outcome_is(outcome, "fail") && strstr(json_get_text(outcome, "message"), "ENOMEM");
}

void check_memlock(const struct patient *patient, struct finding *finding)
{
    int64_t limit = json_get_integer(patient->system, "memlock");
    bool is_exempt = json_get_flag(patient->system, "ignores_memlock");
    struct phrase stated =
        phrase("memlock is %s", limit < 0 ? "unlimited" : text_size((uint64_t)limit).text);
    remark(finding, HEALTH_OK, NULL, "%s", stated.text);
    if (limit < 0)
        return;
    if (limit < LEAST_MEMLOCK)
        remark(finding, HEALTH_WARN, RAISE_MEMLOCK, "%s, and RDMA providers need 64 MiB or more%s",
               stated.text, is_exempt ? " (this process is exempt, but a user's job is not)" : "");
    EACH_PRESENT(subject, patient)
    {
        const json_t *outcome = subject->outcomes[TRIAL_LOOPBACK];
        int64_t pinned = json_get_integer(outcome_measures(outcome, "after"), "pinned");
        if (subject->traits.pins_memory && ran_out_of_memory(outcome) && !is_exempt)
            remark(finding, HEALTH_FAIL, RAISE_MEMLOCK, "%s has run out of it",
                   subject->traits.name);
        /* A program's own buffers come on top. */
        else if (2 * pinned > limit)
            remark(finding, HEALTH_WARN, RAISE_MEMLOCK,
                   "%s pins %d MiB of the %s in a rank with one peer", subject->traits.name,
                   (int)(pinned / MIB), text_size((uint64_t)limit).text);
    }
}

static void explain_no_cache(const struct patient *patient, const char *name,
                             struct finding *finding)
{
    const char *monitor = patient_setting(patient, "FI_MR_CACHE_MONITOR");
    if (text_equal(monitor, "disabled") ||
        text_equal(patient_setting(patient, "FI_MR_CACHE_MAX_COUNT"), "0"))
        remark(finding, HEALTH_OK, NULL, "the cache of %s is off, as the environment asks", name);
    else if (text_equal(monitor, "userfaultfd") &&
             !json_get_flag(patient->system, "has_userfaultfd"))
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

static void check_cache(const struct patient *patient, const struct subject *subject,
                        struct finding *finding)
{
    const json_t *outcome = subject->outcomes[TRIAL_CACHE];
    const json_t *values = json_object_get(outcome, "domain_values");
    const char *name = subject->traits.name;
    const char *advice = subject->traits.stale_registration_advice;
    if (text_equal(json_get_text(outcome, "kind"), "corrupt"))
        remark(finding, HEALTH_FAIL, advice ? phrase("Turn the cache off: %s.", advice).text : NULL,
               "the cache of %s missed a munmap, and old bytes were sent", name);
    else if (!outcome_is(outcome, "pass"))
        remark(finding, HEALTH_SKIP, NULL, "the cache of %s could not be tried: %s", name,
               json_get_text(outcome, "message"));
    else if (json_get_integer(outcome_measures(outcome, "again"), "hit"))
        remark(finding, HEALTH_OK, NULL, "the cache of %s hits, and sees a munmap", name);
    else if (values && !subject->traits.extension->read_cache(values).keeps_closed)
        remark(finding, HEALTH_WARN,
               "A program can have it by setting GNI_MR_CACHE to udreg and GNI_MR_CACHE_LAZY_DEREG "
               "to 1.",
               "on %s, lazy deregistration is not in effect", name);
    else
        explain_no_cache(patient, name, finding);
}

void check_cache_monitor(const struct patient *patient, struct finding *finding)
{
    bool is_forbidden =
        text_equal(patient_setting(patient, "FI_MR_CACHE_MONITOR"), "userfaultfd") &&
        !json_get_flag(patient->system, "has_userfaultfd");
    EACH_PRESENT(subject, patient)
    {
        if (subject->outcomes[TRIAL_CACHE])
            check_cache(patient, subject, finding);
        else if (is_forbidden)
            remark(finding, HEALTH_WARN, "Set FI_MR_CACHE_MONITOR=memhooks.",
                   "FI_MR_CACHE_MONITOR=userfaultfd, which this user may not use");
        else
            remark(finding, HEALTH_SKIP, NULL, "%s has no cache that a registration shows",
                   subject->traits.name);
    }
}

static void check_kdreg_build(const struct subject *subject, struct finding *finding)
{
    const json_t *outcome = subject->outcomes[subject->is_chosen ? TRIAL_LOOPBACK : TRIAL_OPENING];
    const json_t *values = json_object_get(outcome, "domain_values");
    const char *advice = "Use a libfabric configured with --with-kdreg=no.";
    const char *name = subject->traits.name;
    if (strstr(json_get_text(outcome, "message"), "kdreg"))
        remark(finding, subject->is_chosen ? HEALTH_FAIL : HEALTH_WARN, advice,
               "%s is built with kdreg, and cannot open /dev/kdreg", name);
    else if (!values)
        remark(finding, HEALTH_SKIP, NULL, "no domain of %s opens", name);
    else if (subject->traits.extension->read_cache(values).uses_kdreg)
        remark(finding, HEALTH_WARN, advice,
               "%s is built with kdreg, so it cannot open a domain in a program whose MPI has "
               "/dev/kdreg, as Cray MPICH does",
               name);
    else
        remark(finding, HEALTH_OK, NULL, "%s is built without kdreg", name);
}

/* libfabric tries no other monitor if this one does not start. */
static void check_kdreg2(const struct patient *patient, bool is_slingshot, struct finding *finding)
{
    const char *state = json_get_text(patient->system, "kdreg2");
    const char *monitor = patient_setting(patient, "FI_MR_CACHE_MONITOR");
    bool is_asked_for = text_equal(monitor, "kdreg2");
    if (text_equal(state, "usable"))
        remark(finding, HEALTH_OK, NULL, "/dev/kdreg2 is there");
    else if (is_asked_for || (is_slingshot && !*monitor))
        remark(finding, is_asked_for ? HEALTH_FAIL : HEALTH_WARN,
               "Have the kdreg2 module loaded, or set FI_MR_CACHE_MONITOR=memhooks.",
               "%s, but /dev/kdreg2 %s",
               is_asked_for ? "FI_MR_CACHE_MONITOR=kdreg2"
                            : "kdreg2 is the default monitor where it is built in",
               text_equal(state, "denied") ? "is closed to this user" : "is missing");
}

void check_kdreg(const struct patient *patient, struct finding *finding)
{
    bool is_slingshot = false;
    remark(finding, HEALTH_SKIP, NULL, "no provider here uses kdreg or kdreg2");
    ARRAY_EACH(subject, patient->subjects) {
        is_slingshot |= subject->traits.hardware &&
                        text_index(subject->traits.hardware, "Slingshot") >= 0 && subject->endpoint;
        if (subject->endpoint && subject->traits.extension)
            check_kdreg_build(subject, finding);
    }
    check_kdreg2(patient, is_slingshot, finding);
}
