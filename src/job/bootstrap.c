#include "bootstrap.h"

#include "fabdiag/util/memory.h"

static bool query_local(struct phrase *reason)
{
    *reason = phrase("it needs no launcher");
    return true;
}

static bool open_local(struct bootstrap *bootstrap, const struct params *params,
                       struct error *error)
{
    (void)params;
    (void)error;
    bootstrap->task_count = 1;
    return true;
}

const struct bootstrap_component bootstrap_local = {"local", PARAM_BOOTSTRAP_LOCAL_PRIORITY,
                                                    .query = query_local, .open = open_local};

static const struct bootstrap_component *const components[] = {&bootstrap_pmi2, &bootstrap_local};

/* Without this, every task would run the whole job by itself and report success. */
static bool check_not_alone(const struct bootstrap *bootstrap, struct error *error)
{
    static const struct {
        const char *variable;
        const char *advice;
    } launchers[] = {
        {"SLURM_STEP_NUM_TASKS", "start it with 'srun --mpi=pmi2'"},
        {"OMPI_COMM_WORLD_SIZE", "use a launcher with PMI2, such as 'srun --mpi=pmi2'"},
    };
    for (size_t i = 0; bootstrap->task_count == 1 && i < COUNT_OF(launchers); i++) {
        const char *tasks = getenv(launchers[i].variable);
        if (tasks && strtol(tasks, NULL, 10) > 1)
            return error_set(error,
                             "the launcher started %s tasks, but they cannot find each other; %s",
                             tasks, launchers[i].advice);
    }
    return true;
}

bool bootstrap_open(struct bootstrap *bootstrap, const struct params *params, json_t *reasons,
                    struct error *error)
{
    *bootstrap = (struct bootstrap){0};
    const struct bootstrap_component *best = NULL;
    for (size_t i = 0; i < COUNT_OF(components); i++) {
        const struct bootstrap_component *component = components[i];
        int64_t priority = params_integer(params, component->priority);
        struct phrase reason = phrase("its priority is 0");
        bool usable = priority > 0 && component->query(&reason);
        json_add_text(reasons, phrase("bootstrap %s (priority %d) is %s: %s", component->name,
                                      (int)priority, usable ? "usable" : "refused", reason.text)
                                   .text);
        if (usable && (!best || priority > params_integer(params, best->priority)))
            best = component;
    }
    if (!best)
        return error_set(
            error, "no bootstrap component is usable; see the priorities in 'fabdiag params'");
    json_add_text(reasons, phrase("bootstrap %s is taken", best->name).text);
    bootstrap->component = best;
    /* Whoever rules the launchers out does want each task by itself. */
    return best->open(bootstrap, params, error) &&
           (!params_integer(params, PARAM_BOOTSTRAP_PMI2_PRIORITY) ||
            check_not_alone(bootstrap, error));
}

void bootstrap_close(struct bootstrap *bootstrap)
{
    if (bootstrap->component && bootstrap->component->close)
        bootstrap->component->close(bootstrap);
}
