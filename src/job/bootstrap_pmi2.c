/* PMI2, loaded at run time: each site needs its own library, and the few calls need no header. */
#include "bootstrap.h"

#include "fabdiag/util/memory.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <string.h>

struct pmi2 {
    int (*init)(int *spawned, int *size, int *rank, int *application);
    int (*job_id)(char *id, int size);
    int (*put)(const char *key, const char *value);
    int (*fence)(void);
    int (*get)(const char *job, int owner, const char *key, char *value, int size, int *length);
    int (*finalize)(void);
    bool is_initialised;
    char job[256];
};

/* PMI2_Init succeeds even with no launcher, as task 0 of 1, so it cannot be asked. */
static bool query(struct phrase *reason)
{
    static const char *const variables[] = {"PMI_FD", "PMI_PORT"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        *reason = phrase("%s is set", variables[i]);
        if (getenv(variables[i]))
            return true;
    }
    *reason = phrase("neither PMI_FD nor PMI_PORT is set");
    return false;
}

static bool load(struct pmi2 *pmi, const char *name, struct error *error)
{
    void *library = dlopen(name, RTLD_NOW);
    if (!library)
        return error_set(error,
                         "the launcher offers PMI, but %s; name the library with "
                         "--set bootstrap.pmi2.library=PATH",
                         dlerror());
    const struct {
        const char *name;
        void *destination;
    } functions[] = {
        {"PMI2_Init", &pmi->init},   {"PMI2_Job_GetId", &pmi->job_id},
        {"PMI2_KVS_Put", &pmi->put}, {"PMI2_KVS_Fence", &pmi->fence},
        {"PMI2_KVS_Get", &pmi->get}, {"PMI2_Finalize", &pmi->finalize},
    };
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        void *function = dlsym(library, functions[i].name);
        if (!function)
            return error_set(error, "%s has no %s", name, functions[i].name);
        memcpy(functions[i].destination, &function, sizeof function);
    }
    return true;
}

static bool check(int result, const char *call, struct error *error)
{
    return result == 0 || error_set(error, "%s failed with code %d", call, result);
}

static bool open_pmi2(struct bootstrap *bootstrap, const struct params *params, struct error *error)
{
    struct pmi2 *pmi = bootstrap->state = NEW(struct pmi2);
    /* A worker that inherited the connection would keep the launcher waiting. */
    const char *descriptor = getenv("PMI_FD");
    if (descriptor)
        fcntl((int)strtol(descriptor, NULL, 10), F_SETFD, FD_CLOEXEC);
    int spawned = 0;
    int size = 0;
    int rank = 0;
    int application = 0;
    if (!load(pmi, params_text(params, PARAM_BOOTSTRAP_PMI2_LIBRARY), error) ||
        !check(pmi->init(&spawned, &size, &rank, &application), "PMI2_Init", error))
        return false;
    pmi->is_initialised = true;
    bootstrap->task = (uint32_t)rank;
    bootstrap->task_count = (uint32_t)size;
    return check(pmi->job_id(pmi->job, sizeof pmi->job), "PMI2_Job_GetId", error);
}

static bool put(struct bootstrap *bootstrap, const char *key, const char *value,
                struct error *error)
{
    const struct pmi2 *pmi = bootstrap->state;
    return check(pmi->put(key, value), "PMI2_KVS_Put", error);
}

static bool fence(struct bootstrap *bootstrap, struct error *error)
{
    const struct pmi2 *pmi = bootstrap->state;
    return check(pmi->fence(), "PMI2_KVS_Fence", error);
}

static bool get(struct bootstrap *bootstrap, uint32_t owner, const char *key,
                char value[BOOTSTRAP_VALUE_BYTES], struct error *error)
{
    const struct pmi2 *pmi = bootstrap->state;
    int length = 0;
    return check(pmi->get(pmi->job, (int)owner, key, value, BOOTSTRAP_VALUE_BYTES, &length),
                 "PMI2_KVS_Get", error);
}

static void close_pmi2(struct bootstrap *bootstrap)
{
    struct pmi2 *pmi = bootstrap->state;
    if (pmi && pmi->is_initialised)
        pmi->finalize();
    free(pmi);
}

const struct bootstrap_component bootstrap_pmi2 = {
    "pmi2", PARAM_BOOTSTRAP_PMI2_PRIORITY, true, query, open_pmi2, put, fence, get, close_pmi2};
