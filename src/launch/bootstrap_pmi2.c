/* PMI2, whose few calls need no header. */
#include "fabdiag/launch/bootstrap.h"

#include "fabdiag/util/memory.h"

#include <fcntl.h>
#include <string.h>

#define USUAL_LIBRARY "libpmi2.so.0"

struct pmi2 {
    int (*init)(int *spawned, int *size, int *rank, int *application);
    int (*job_id)(char *id, int size);
    int (*put)(const char *key, const char *value);
    int (*fence)(void);
    int (*get)(const char *job, int owner, const char *key, char *value, int size, int *length);
    int (*abort)(int whole_job, const char *why);
    int (*finalize)(void);
};

/* PMI2_Init succeeds even with no launcher, as task 0 of 1, so it cannot be asked. */
static bool query(const struct launcher *launcher, struct phrase *reason)
{
    const char *const variables[] = {
        "PMI_FD", "PMI_PORT",
        launcher && launcher->traits & HAS_OWN_CHANNEL ? launcher->sign : NULL, NULL};
    for (const char *const *variable = variables; *variable; variable++) {
        *reason = phrase("%s is set", *variable);
        if (getenv(*variable))
            return true;
    }
    *reason = phrase("neither PMI_FD nor PMI_PORT is set");
    return false;
}

/* Flux names its PMI-1 library, beside which is that for PMI2. The caller frees the name. */
static char *library_for(const struct launcher *launcher, const struct params *params)
{
    const char *chosen = params_text(params, PARAM_BOOTSTRAP_PMI2_LIBRARY);
    const char *flux = getenv("FLUX_PMI_LIBRARY_PATH");
    const char *slash = flux ? strrchr(flux, '/') : NULL;
    if (!*chosen && slash)
        return text_format("%.*s/libpmi2.so", (int)(slash - flux), flux);
    return text_copy(*chosen                              ? chosen
                     : launcher && launcher->pmi2_library ? launcher->pmi2_library
                                                          : USUAL_LIBRARY);
}

static bool load(struct pmi2 *pmi, const struct launcher *launcher, const struct params *params,
                 struct error *error)
{
    const struct library_function functions[] = {
        {"PMI2_Init", &pmi->init},         {"PMI2_Job_GetId", &pmi->job_id},
        {"PMI2_KVS_Put", &pmi->put},       {"PMI2_KVS_Fence", &pmi->fence},
        {"PMI2_KVS_Get", &pmi->get},       {"PMI2_Abort", &pmi->abort},
        {"PMI2_Finalize", &pmi->finalize}, {0},
    };
    /* Cray's would otherwise fork and initialise while it is being loaded. */
    setenv("PMI_NO_FORK", "1", false);
    setenv("PMI_NO_PREINITIALIZE", "1", false);
    char *library = library_for(launcher, params);
    bool ok = bootstrap_load(library, PARAM_BOOTSTRAP_PMI2_LIBRARY, functions, error);
    free(library);
    return ok;
}

static bool open_pmi2(struct bootstrap *bootstrap, const struct params *params, struct error *error)
{
    /* A worker that inherited the connection would keep the launcher waiting. */
    const char *descriptor = getenv("PMI_FD");
    if (descriptor)
        fcntl((int)strtol(descriptor, NULL, 10), F_SETFD, FD_CLOEXEC);
    struct pmi2 pmi;
    int spawned = 0;
    int size = 0;
    int rank = 0;
    int application = 0;
    if (!load(&pmi, bootstrap->launcher, params, error))
        return false;
    int result = pmi.init(&spawned, &size, &rank, &application);
    if (result)
        return error_set(error,
                         "PMI2_Init failed with code %d; it works only once in a task, and only "
                         "with the launcher's own library (see bootstrap.pmi2.library)",
                         result);
    bootstrap->state = memcpy(NEW(struct pmi2), &pmi, sizeof pmi);
    bootstrap->task = (uint32_t)rank;
    bootstrap->task_count = (uint32_t)size;
    return size == 1 || bootstrap_check(pmi.job_id(bootstrap->job_name, sizeof bootstrap->job_name),
                                        "PMI2_Job_GetId", error);
}

static bool put(struct bootstrap *bootstrap, const char *key, const char *value,
                struct error *error)
{
    const struct pmi2 *pmi = bootstrap->state;
    return bootstrap_check(pmi->put(key, value), "PMI2_KVS_Put", error);
}

static bool fence(struct bootstrap *bootstrap, struct error *error)
{
    const struct pmi2 *pmi = bootstrap->state;
    return bootstrap_check(pmi->fence(), "PMI2_KVS_Fence", error);
}

static bool get(struct bootstrap *bootstrap, uint32_t owner, const char *key,
                char value[BOOTSTRAP_VALUE_BYTES], struct error *error)
{
    const struct pmi2 *pmi = bootstrap->state;
    int length = 0;
    return bootstrap_check(
        pmi->get(bootstrap->job_name, (int)owner, key, value, BOOTSTRAP_VALUE_BYTES, &length),
        "PMI2_KVS_Get", error);
}

/* Any flag but 0 means the whole job, and Slurm's library exits with it. */
static void abort_job(struct bootstrap *bootstrap, int code, const char *why)
{
    ((const struct pmi2 *)bootstrap->state)->abort(code, why);
}

static void finalize(struct bootstrap *bootstrap)
{
    ((const struct pmi2 *)bootstrap->state)->finalize();
}

const struct bootstrap_component bootstrap_pmi2 = {"pmi2",      PARAM_BOOTSTRAP_PMI2_PRIORITY,
                                                   OFFERS_PMI2, query,
                                                   open_pmi2,   put,
                                                   fence,       get,
                                                   abort_job,   finalize};
