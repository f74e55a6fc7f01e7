/* What came of really using each provider within the node. */
#include "checks.h"

void check_loopback(const struct node_facts *node, struct finding *finding)
{
    remark(finding, HEALTH_SKIP, NULL, "there is no provider to try");
    EACH_PRESENT(provider, node)
    {
        const struct result *outcome = &provider->outcomes[TEST_LOOPBACK];
        const char *name = provider->traits.name;
        /* It needs so little that even a skip means that no MPI could use the provider. */
        if (outcome->verdict == VERDICT_PASS)
            remark(finding, HEALTH_OK, NULL,
                   "%s carries 8 bytes and 1 MiB between two ranks of the node", name);
        else
            remark(
                finding, HEALTH_FAIL,
                phrase(
                    "See the other findings, and 'FI_LOG_LEVEL=warn fabdiag run -t smoke -p %s'.",
                    provider->requested)
                    .text,
                "%s cannot carry a message within the node: %s", name, outcome->message);
    }
}

static void check_device_memory(const struct node_facts *node, const struct node_provider *provider,
                                struct finding *finding)
{
    const struct result *outcome = &provider->outcomes[TEST_GPU];
    const char *answer = outcome->answer;
    const char *message = outcome->message;
    const char *name = provider->traits.name;
    if (text_equal(answer, "works"))
        remark(finding, HEALTH_OK, NULL, "%s registers memory of the %s", name,
               json_get_text(outcome->json, "gpu"));
    else if (text_equal(answer, "refused cleanly"))
        remark(finding, HEALTH_WARN,
               "Stage GPU buffers through host memory, or load a libfabric built with CUDA; see "
               "'fabdiag run device'.",
               "the GPU works, but %s takes no device memory: %s", name, message);
    else if (*answer)
        remark(finding, HEALTH_FAIL, "Hand it no GPU pointer; see 'fabdiag run device'.",
               "%s %s on device memory: %s", name, answer, message);
    else if (node->system.gpu == DEVICE_ABSENT)
        remark(finding, HEALTH_SKIP, NULL, "%s",
               outcome->verdict == VERDICT_SKIP ? message : "the node has no /dev/nvidia0");
    else
        remark(finding, HEALTH_WARN,
               "Ask the scheduler for a GPU, and see CUDA_VISIBLE_DEVICES and nvidia-smi.",
               "the node has a GPU, but %s", message);
}

void check_gpu(const struct node_facts *node, struct finding *finding)
{
    EACH_PRESENT(provider, node)
    if (provider->outcomes[TEST_GPU].json)
        check_device_memory(node, provider, finding);
}
