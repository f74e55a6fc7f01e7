#include "fabdiag/launch/bootstrap.h"

#include "fabdiag/util/clock.h"
#include "fabdiag/util/memory.h"

#include <dlfcn.h>
#include <string.h>

/* A launcher that is killing a job drops the output that it has not passed on yet. */
#define LAST_WORDS_NS (500 * MILLISECOND)

enum {
    ABORT_CODE = 3
};

static bool query_local(const struct launcher *launcher, struct phrase *reason)
{
    (void)launcher;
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

static const struct bootstrap_component *const components[] = {&bootstrap_pmix, &bootstrap_pmi2,
                                                               &bootstrap_local};

bool bootstrap_load(const char *library, enum param parameter,
                    const struct library_function *functions, struct error *error)
{
    /* PMIx's own plug-ins look for its symbols among the global ones. */
    void *handle = dlopen(library, RTLD_NOW | RTLD_GLOBAL);
    if (!handle)
        return error_set(error,
                         "cannot talk to the launcher: %s; name its library with --set %s=PATH",
                         dlerror(), param_specs[parameter].name);
    for (; functions->name; functions++) {
        void *function = dlsym(handle, functions->name);
        if (!function)
            return error_set(error, "%s has no %s; name another library with --set %s=PATH",
                             library, functions->name, param_specs[parameter].name);
        memcpy(functions->destination, &function, sizeof function);
    }
    return true;
}

bool bootstrap_check(int result, const char *call, struct error *error)
{
    return result == 0 || error_set(error, "%s failed with code %d", call, result);
}

/* Under mpirun in an allocation, a task inherits what srun told mpirun's daemon. */
static bool is_usable(const struct bootstrap_component *component, const struct launcher *launcher,
                      struct phrase *reason)
{
    if (!component->query(launcher, reason))
        return false;
    if (!component->needs || !launcher || launcher->traits & component->needs)
        return true;
    *reason = phrase("%s, but not by %s", reason->text, launcher->name);
    return false;
}

static const struct bootstrap_component *choose(const struct launcher *launcher,
                                                const struct params *params, json_t *reasons)
{
    const struct bootstrap_component *best = NULL;
    json_add_text(reasons, !launcher
                               ? "no known launcher has started this process"
                               : phrase("launched %s by %s: %s is set",
                                        launcher->traits & IS_DIRECT ? "directly" : "indirectly",
                                        launcher->name, launcher->sign)
                                     .text);
    for (size_t i = 0; i < COUNT_OF(components); i++) {
        const struct bootstrap_component *component = components[i];
        int64_t priority = params_integer(params, component->priority);
        struct phrase reason = phrase("its priority is 0");
        bool usable = priority > 0 && is_usable(component, launcher, &reason);
        json_add_text(reasons, phrase("bootstrap %s (priority %d) is %s: %s", component->name,
                                      (int)priority, usable ? "usable" : "refused", reason.text)
                                   .text);
        if (usable && (!best || priority > params_integer(params, best->priority)))
            best = component;
    }
    return best;
}

/* Whoever rules the launchers out, or puts them below `local`, wants each task by itself. */
static bool wants_solitude(const struct params *params)
{
    return params_integer(params, PARAM_BOOTSTRAP_LOCAL_PRIORITY) >
           LARGER(params_integer(params, PARAM_BOOTSTRAP_PMI2_PRIORITY),
                  params_integer(params, PARAM_BOOTSTRAP_PMIX_PRIORITY));
}

bool bootstrap_open(struct bootstrap *bootstrap, const struct params *params, json_t *reasons,
                    struct error *error)
{
    const struct launcher *launcher = launcher_find();
    *bootstrap = (struct bootstrap){choose(launcher, params, reasons), .launcher = launcher};
    if (!bootstrap->component)
        return error_set(
            error, "no bootstrap component is usable; see the priorities in 'fabdiag params'");
    json_add_text(reasons, phrase("bootstrap %s is taken", bootstrap->component->name).text);
    if (!bootstrap->component->open(bootstrap, params, error))
        return false;
    /* Without this, every task would run the whole job by itself and report success. */
    return bootstrap->task_count > 1 || launcher_task_count(launcher) <= 1 ||
           wants_solitude(params) ||
           error_set(error, "%s started %ld tasks, but they cannot find each other; %s",
                     launcher->name, launcher_task_count(launcher), launcher->advice);
}

void bootstrap_close(struct bootstrap *bootstrap)
{
    if (!bootstrap->state)
        return;
    if (bootstrap->must_abort) {
        fflush(NULL);
        clock_sleep(LAST_WORDS_NS);
        bootstrap->component->abort(bootstrap, ABORT_CODE,
                                    "fabdiag ends a task that does not answer");
    }
    if (bootstrap->is_abandoned)
        return;
    bootstrap->component->finalize(bootstrap);
    free(bootstrap->state);
    bootstrap->state = NULL;
}
