#include "launcher.h"

#include "fabdiag/util/hostlist.h"
#include "fabdiag/util/memory.h"

#define SLURM_SIGN "SLURM_STEP_NUM_TASKS"

/* Those that can run inside another come first. */
static const struct launcher launchers[] = {
    {"Open MPI's mpirun", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_SIZE", "mpirun", OFFERS_PMIX,
     NULL, "it needs PMIx; see 'fabdiag run -v'"},
    {"Hydra", "MPI_LOCALNRANKS", "PMI_SIZE", "mpiexec", OFFERS_PMI2, NULL,
     "it needs PMI2; see 'fabdiag run -v'"},
    {"Flux", "FLUX_TASK_RANK", "FLUX_JOB_SIZE", "flux run", OFFERS_PMI2 | OFFERS_PMIX | IS_DIRECT,
     NULL, "start it with 'flux run -o pmi=simple'"},
    {"Cray PALS", "PALS_RANKID", "PMI_SIZE", "mpiexec",
     OFFERS_PMI2 | OFFERS_PMIX | HAS_OWN_CHANNEL | IS_DIRECT, NULL,
     "load the module cray-pmi, or name its libpmi2 with --set bootstrap.pmi2.library=PATH"},
    {"Cray ALPS", "ALPS_APP_PE", NULL, "aprun", OFFERS_PMI2 | HAS_OWN_CHANNEL | IS_DIRECT,
     "libpmi.so.0", NULL},
    /* --mpi=cray_shasta */
    {"srun", "PMI_CONTROL_PORT", SLURM_SIGN, "srun", OFFERS_PMI2 | HAS_OWN_CHANNEL | IS_DIRECT,
     NULL, "load the module cray-pmi, or start it with 'srun --mpi=pmi2'"},
    {"srun", SLURM_SIGN, SLURM_SIGN, "srun", OFFERS_PMI2 | OFFERS_PMIX | IS_DIRECT, NULL,
     "start it with 'srun --mpi=pmi2' or 'srun --mpi=pmix'"},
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

/* With one task on each node, every distribution but "arbitrary" is the list's own order. */
struct phrase launcher_host_of(const struct launcher *launcher, uint32_t task)
{
    const char *nodes = getenv("SLURM_STEP_NODELIST");
    bool is_known = is_srun(launcher) && nodes &&
                    number_in("SLURM_STEP_NUM_NODES") == launcher_task_count(launcher) &&
                    !text_equal(getenv("SLURM_DISTRIBUTION"), "arbitrary");
    return is_known ? hostlist_item(nodes, task) : (struct phrase){""};
}

char *launcher_command(const struct launcher *launcher, const char *component, uint32_t tasks)
{
    if (!is_srun(launcher))
        return text_format("%s -n %u", launcher ? launcher->command : "mpiexec", tasks);
    return text_format("srun --mpi=%s -N%ld -n%u",
                       launcher->traits & HAS_OWN_CHANNEL ? "cray_shasta" : component,
                       number_in("SLURM_STEP_NUM_NODES"), tasks);
}

/* salloc's shell may itself be a step, of one task. */
bool launcher_is_missing(void)
{
    const struct launcher *launcher = launcher_find();
    const char *step = getenv("SLURM_STEP_ID");
    bool is_interactive_step = step && strtoul(step, NULL, 10) > INT32_MAX;
    return getenv("SLURM_JOB_ID") && (!launcher || (is_srun(launcher) && is_interactive_step));
}
