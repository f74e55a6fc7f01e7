/* What came of really using each provider within the node. */
#include "checks.h"

void check_loopback(const struct patient *patient, struct finding *finding)
{
    remark(finding, HEALTH_SKIP, NULL, "there is no provider to try");
    EACH_PRESENT(subject, patient)
    {
        const json_t *outcome = subject->outcomes[TRIAL_LOOPBACK];
        const char *name = subject->traits.name;
        /* It needs so little that even a skip means that no MPI could use the provider. */
        if (outcome_is(outcome, "pass"))
            remark(finding, HEALTH_OK, NULL,
                   "%s carries 8 bytes and 1 MiB between two ranks of the node", name);
        else
            remark(
                finding, HEALTH_FAIL,
                phrase(
                    "See the other findings, and 'FI_LOG_LEVEL=warn fabdiag run -t smoke -p %s'.",
                    subject->requested)
                    .text,
                "%s cannot carry a message within the node: %s", name,
                json_get_text(outcome, "message"));
    }
}

static void check_device_memory(const struct patient *patient, const struct subject *subject,
                                struct finding *finding)
{
    const json_t *outcome = subject->outcomes[TRIAL_GPU];
    const char *answer = json_get_text(outcome, "answer");
    const char *message = json_get_text(outcome, "message");
    const char *name = subject->traits.name;
    if (text_equal(answer, "works"))
        remark(finding, HEALTH_OK, NULL, "%s registers memory of the %s", name,
               json_get_text(outcome, "gpu"));
    else if (text_equal(answer, "refused cleanly"))
        remark(finding, HEALTH_WARN,
               "Stage GPU buffers through host memory, or load a libfabric built with CUDA; see "
               "'fabdiag run device'.",
               "the GPU works, but %s takes no device memory: %s", name, message);
    else if (*answer)
        remark(finding, HEALTH_FAIL, "Hand it no GPU pointer; see 'fabdiag run device'.",
               "%s %s on device memory: %s", name, answer, message);
    else if (text_equal(json_get_text(patient->system, "gpu"), "absent"))
        remark(finding, HEALTH_SKIP, NULL, "%s",
               outcome_is(outcome, "skip") ? message : "the node has no /dev/nvidia0");
    else
        remark(finding, HEALTH_WARN,
               "Ask the scheduler for a GPU, and see CUDA_VISIBLE_DEVICES and nvidia-smi.",
               "the node has a GPU, but %s", message);
}

void check_gpu(const struct patient *patient, struct finding *finding)
{
    EACH_PRESENT(subject, patient)
    if (subject->outcomes[TRIAL_GPU])
        check_device_memory(patient, subject, finding);
}
