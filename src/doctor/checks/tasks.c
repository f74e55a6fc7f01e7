/* How the job was launched, and where its tasks were put. */
#include "checks.h"

#include "fabdiag/host/system.h"

/* The CPUs near any of the NICs, or near any of the fast ones if there are such. */
static struct phrase near_cpus(const json_t *nics, char *names, size_t size)
{
    struct phrase cpus = {""};
    for (int only_fabric = 1; only_fabric >= 0 && !*cpus.text; only_fabric--) {
        const json_t *nic = NULL;
        for (size_t i = 0; (nic = json_array_get(nics, i)); i++) {
            if (!*json_get_text(nic, "cpus") || (only_fabric && !nic_is_fabric(nic)) ||
                text_equal(json_get_text(nic, "state"), "down"))
                continue;
            text_append(cpus.text, sizeof cpus.text, "%s%s", *cpus.text ? "," : "",
                        json_get_text(nic, "cpus"));
            text_append(names, size, "%s%s", *names ? ", " : "", json_get_text(nic, "name"));
        }
    }
    return cpus;
}

void check_binding(const struct patient *patient, struct finding *finding)
{
    char names[160] = "";
    json_t *nics = patient_nics(patient);
    struct phrase near = near_cpus(nics, names, sizeof names);
    json_decref(nics);
    size_t count = json_array_size(patient->bindings);
    size_t far = 0;
    for (size_t i = 0; i < count; i++) {
        const char *cpus = json_get_text(json_array_get(patient->bindings, i), "cpus");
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

void check_launcher(const struct patient *patient, struct finding *finding)
{
    const struct job *job = patient->job;
    uint32_t tasks = job_task_count(job);
    if (job_lacks_launcher(job))
        remark(finding, HEALTH_WARN, "Start it with 'srun --mpi=pmi2' to check every node.",
               "this is inside an allocation, but was started without a launcher");
    else if (text_equal(job_bootstrap_name(job), "local"))
        remark(finding, HEALTH_OK, NULL, "started without a launcher, for this node alone");
    else
        remark(finding, HEALTH_OK, NULL, "%u task%s on %zu node%s met through %s", tasks,
               tasks == 1 ? "" : "s", patient->node_count, patient->node_count == 1 ? "" : "s",
               job_bootstrap_name(job));
}
