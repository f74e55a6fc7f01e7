#include "fabdiag/launch/launcher.h"

#include "fabdiag/params/job_options.h"
#include "fabdiag/util/file.h"
#include "fabdiag/util/hostlist.h"
#include "fabdiag/util/memory.h"

#include <string.h>

#define SLURM_SIGN "SLURM_STEP_NUM_TASKS"

/* Those that can run inside another come first. */
static const struct launcher launchers[] = {
    {"Open MPI's mpirun", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_SIZE", "mpirun",
     OFFERS_PMIX | FAKES_TERMINAL, NULL, "it needs PMIx; see 'fabdiag run -v'",
     "OMPI_COMM_WORLD_RANK", "PMIX_NAMESPACE"},
    {"Hydra", "MPI_LOCALNRANKS", "PMI_SIZE", "mpiexec", OFFERS_PMI2, NULL,
     "it needs PMI2; see 'fabdiag run -v'", "PMI_RANK", NULL},
    {"Flux", "FLUX_TASK_RANK", "FLUX_JOB_SIZE", "flux run", OFFERS_PMI2 | OFFERS_PMIX | IS_DIRECT,
     NULL, "start it with 'flux run -o pmi=simple'", "FLUX_TASK_RANK", "FLUX_JOB_ID"},
    {"Cray PALS", "PALS_RANKID", "PMI_SIZE", "mpiexec",
     OFFERS_PMI2 | OFFERS_PMIX | HAS_OWN_CHANNEL | IS_DIRECT, NULL,
     "load the module cray-pmi, or name its libpmi2 with --set bootstrap.pmi2.library=PATH",
     "PALS_RANKID", "PALS_APID"},
    {"Cray ALPS", "ALPS_APP_PE", NULL, "aprun", OFFERS_PMI2 | HAS_OWN_CHANNEL | IS_DIRECT,
     "libpmi.so.0", NULL, "ALPS_APP_PE", "ALPS_APP_ID"},
    /* --mpi=cray_shasta */
    {"srun", "PMI_CONTROL_PORT", SLURM_SIGN, "srun", OFFERS_PMI2 | HAS_OWN_CHANNEL | IS_DIRECT,
     NULL, "load the module cray-pmi, or start it with 'srun --mpi=pmi2'", "SLURM_PROCID",
     "SLURM_JOB_ID"},
    {"srun", SLURM_SIGN, SLURM_SIGN, "srun", OFFERS_PMI2 | OFFERS_PMIX | IS_DIRECT, NULL,
     "start it with 'srun --mpi=pmi2' or 'srun --mpi=pmix'", "SLURM_PROCID", "SLURM_JOB_ID"},
};

const struct launcher *launcher_find(void)
{
    for (size_t i = 0; i < COUNT_OF(launchers); i++)
        if (getenv(launchers[i].sign))
            return &launchers[i];
    return NULL;
}

static long number_in(const char *variable)
{
    const char *text = variable ? getenv(variable) : NULL;
    return text ? strtol(text, NULL, 10) : 0;
}

long launcher_task_count(const struct launcher *launcher)
{
    return launcher ? number_in(launcher->size_variable) : 0;
}

static bool is_srun(const struct launcher *launcher)
{
    return launcher && text_equal(launcher->command, "srun");
}

uint32_t launcher_task(const struct launcher *launcher)
{
    return launcher ? (uint32_t)number_in(launcher->task_variable) : 0;
}

int launcher_own_task(void)
{
    const struct launcher *launcher = launcher_find();
    return launcher_task_count(launcher) > 1 ? (int)launcher_task(launcher) : -1;
}

/* Hydra names no job, but each task's parent is told where to find its mpiexec. */
static struct phrase hydra_address(pid_t parent)
{
    struct bytes words = {0};
    struct error none;
    struct phrase address = {""};
    file_read(phrase("/proc/%d/cmdline", (int)parent).text, BUFSIZ, &words, &none);
    for (size_t at = 0; at < words.size; at += strlen(words.data + at) + 1)
        if (text_equal(words.data + at, "--control-port") &&
            at + sizeof "--control-port" < words.size)
            address = phrase("%s", words.data + at + sizeof "--control-port");
    free(words.data);
    return address;
}

struct phrase launcher_job_name(const struct launcher *launcher, pid_t parent)
{
    /* Intel's Hydra names the job, and has no address on its proxy's command line. */
    const char *intel = getenv("I_MPI_HYDRA_UUID");
    if (launcher && !launcher->job_variable)
        return intel ? phrase("%s", intel) : hydra_address(parent);
    const char *job = launcher ? getenv(launcher->job_variable) : NULL;
    return job && is_srun(launcher) ? phrase("%s.%ld", job, number_in("SLURM_STEP_ID"))
                                    : phrase("%s", job ? job : "");
}

/* Reads a list such as "2(x3),1", and returns the place of the task's node in it. */
static uint64_t node_of(const char *counts, uint64_t task)
{
    uint64_t node = 0;
    for (char *end = NULL; *counts; counts = end + strspn(end, "),")) {
        uint64_t each = strtoul(counts, &end, 10);
        uint64_t nodes = text_starts_with(end, "(x") ? strtoul(end + 2, &end, 10) : 1;
        if (!each || task < each * nodes)
            return each ? node + task / each : UINT64_MAX;
        task -= each * nodes;
        node += nodes;
    }
    return UINT64_MAX;
}

/* Only for Slurm's default distribution, which fills one node after another. */
struct phrase launcher_host_of(const struct launcher *launcher, uint32_t task)
{
    const char *nodes = getenv("SLURM_STEP_NODELIST");
    const char *counts = getenv("SLURM_STEP_TASKS_PER_NODE");
    const char *distribution = getenv("SLURM_DISTRIBUTION");
    bool is_in_order = !distribution || text_starts_with(distribution, "block") ||
                       (text_starts_with(distribution, "cyclic") &&
                        number_in("SLURM_STEP_NUM_NODES") == launcher_task_count(launcher));
    return is_srun(launcher) && nodes && counts && is_in_order
               ? hostlist_item(nodes, node_of(counts, task))
               : (struct phrase){""};
}

char *launcher_command(const struct launcher *launcher, const char *component, uint32_t tasks)
{
    if (!is_srun(launcher))
        return text_format("%s -n %u", launcher ? launcher->command : "mpiexec", tasks);
    return text_format("srun --mpi=%s -N%ld -n%u",
                       launcher->traits & HAS_OWN_CHANNEL ? "cray_shasta" : component,
                       number_in("SLURM_STEP_NUM_NODES"), tasks);
}

bool launcher_kills_with_program(const struct launcher *launcher)
{
    return is_srun(launcher) && getenv("PMIX_NAMESPACE");
}

/* salloc's shell may itself be a step, of one task. */
bool launcher_is_missing(void)
{
    const struct launcher *launcher = launcher_find();
    const char *step = getenv("SLURM_STEP_ID");
    bool is_interactive_step = step && strtoul(step, NULL, 10) > INT32_MAX;
    return getenv("SLURM_JOB_ID") && (!launcher || (is_srun(launcher) && is_interactive_step));
}

/* "" if it is not set, or the name is NULL. */
static const char *value_in(const struct bytes *environment, const char *name)
{
    for (size_t at = 0; name && at < environment->size; at += strlen(environment->data + at) + 1)
        if (text_starts_with(environment->data + at, name) &&
            environment->data[at + strlen(name)] == '=')
            return environment->data + at + strlen(name) + 1;
    return "";
}

struct launcher_identity launcher_identify(const struct bytes *environment)
{
    /* For a launcher that is not in the table, and yet speaks PMI or PMIx. */
    static const struct launcher others[] = {
        {.sign = "PMI_RANK", .size_variable = "PMI_SIZE", .task_variable = "PMI_RANK"},
        {.sign = "PMIX_RANK", .task_variable = "PMIX_RANK", .job_variable = "PMIX_NAMESPACE"}};
    struct launcher_identity identity = {
        .rank = -1, .allocation = phrase("%s", value_in(environment, "SLURM_JOB_ID"))};
    for (size_t i = 0; identity.rank < 0 && i < COUNT_OF(launchers) + COUNT_OF(others); i++) {
        const struct launcher *launcher =
            i < COUNT_OF(launchers) ? &launchers[i] : &others[i - COUNT_OF(launchers)];
        const char *rank = value_in(environment, launcher->task_variable);
        const char *step = value_in(environment, is_srun(launcher) ? "SLURM_STEP_ID" : NULL);
        bool is_interactive_step = strtoul(step, NULL, 10) > INT32_MAX;
        if (!*value_in(environment, launcher->sign) || !*rank || is_interactive_step)
            continue;
        identity.rank = (int)strtol(rank, NULL, 10);
        identity.rank_count = strtol(value_in(environment, launcher->size_variable), NULL, 10);
        identity.launch =
            phrase("%s%s%s", value_in(environment, launcher->job_variable), *step ? "." : "", step);
    }
    return identity;
}
