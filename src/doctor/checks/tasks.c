/* How the job was launched, and where its tasks were put. */
#include "checks.h"

/* The CPUs near any of the NICs, or near any of the fast ones if there are such. */
static struct phrase near_cpus(const struct node_facts *node, char *names, size_t size)
{
    struct phrase cpus = {""};
    for (int only_fabric = 1; only_fabric >= 0 && !*cpus.text; only_fabric--) {
        ARRAY_EACH(nic, node->nics) {
            if (!nic->is_relevant || !*nic->cpus || (only_fabric && !nic->is_fabric) ||
                nic->state == PORT_DOWN)
                continue;
            text_append(cpus.text, sizeof cpus.text, "%s%s", *cpus.text ? "," : "", nic->cpus);
            text_append(names, size, "%s%s", *names ? ", " : "", nic->name);
        }
    }
    return cpus;
}

void check_binding(const struct node_facts *node, struct finding *finding)
{
    char names[160] = "";
    struct phrase near = near_cpus(node, names, sizeof names);
    size_t count = json_array_size(node->task_cpus);
    size_t far = 0;
    for (size_t i = 0; i < count; i++) {
        const char *cpus = json_item_text(node->task_cpus, i);
        far += *cpus && !system_cpus_intersect(cpus, near.text);
    }
    if (!*near.text)
        remark(finding, HEALTH_SKIP, NULL, "no NIC tells which CPUs are near it");
    else if (far)
        remark(
            finding, HEALTH_WARN,
            phrase("Bind the tasks that communicate most to CPUs %.200s, as with srun --cpu-bind.",
                   near.text)
                .text,
            "%zu of %zu task%s bound far from %s", far, count, count == 1 ? " is" : "s are", names);
    else
        remark(finding, HEALTH_OK, NULL, "every task may run near %s", names);
}

void check_launcher(const struct node_facts *node, struct finding *finding)
{
    const struct job *job = node->job;
    uint32_t tasks = job_task_count(job);
    if (job_lacks_launcher(job))
        remark(finding, HEALTH_WARN, "Start it with 'srun --mpi=pmi2' to check every node.",
               "this is inside an allocation, but was started without a launcher");
    else if (text_equal(job_bootstrap_name(job), "local"))
        remark(finding, HEALTH_OK, NULL, "started without a launcher, for this node alone");
    else
        remark(finding, HEALTH_OK, NULL, "%u task%s on %zu node%s met through %s", tasks,
               tasks == 1 ? "" : "s", node->node_count, node->node_count == 1 ? "" : "s",
               job_bootstrap_name(job));
}
