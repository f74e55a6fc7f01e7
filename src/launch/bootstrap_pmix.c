/* PMIx. The two structs and few numbers that this needs are fixed by the standard's ABI, so no
 * header is needed to build it. */
#include "fabdiag/launch/bootstrap.h"

#include "fabdiag/util/memory.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>

#define EVERY_RANK (UINT32_MAX - 1)
#define JOB_SIZE_KEY "pmix.job.size"

enum {
    TYPE_STRING = 3,
    TYPE_UINT32 = 14,
    SCOPE_GLOBAL = 3,
};

struct pmix_process {
    char job[256];
    uint32_t rank;
};

struct pmix_value {
    uint16_t type;
    union {
        char *string;
        uint32_t number;
        void *largest[3];
    };
};

struct pmix {
    int (*init)(struct pmix_process *self, void *options, size_t option_count);
    int (*put)(uint8_t scope, const char *key, struct pmix_value *value);
    int (*commit)(void);
    int (*fence)(const struct pmix_process *processes, size_t count, const void *options,
                 size_t option_count);
    int (*get)(const struct pmix_process *owner, const char *key, const void *options,
               size_t option_count, struct pmix_value **value);
    int (*abort)(int code, const char *why, struct pmix_process *processes, size_t count);
    int (*finalize)(const void *options, size_t option_count);
    struct pmix_process self;
};

static bool query(const struct launcher *launcher, struct phrase *reason)
{
    (void)launcher;
    *reason = phrase("PMIX_NAMESPACE is %s", getenv("PMIX_NAMESPACE") ? "set" : "not set");
    return getenv("PMIX_NAMESPACE") != NULL;
}

/* The library's thread inherits the mask, and must not take the signals that end a run. */
static int initialise(struct pmix *pmix)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int result = pmix->init(&pmix->self, NULL, 0);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return result;
}

/* The caller frees the value, and the string in it. */
static struct pmix_value *fetch(const struct pmix *pmix, uint32_t owner, const char *key,
                                uint16_t type, struct error *error)
{
    struct pmix_process process = pmix->self;
    struct pmix_value *value = NULL;
    process.rank = owner;
    if (!bootstrap_check(pmix->get(&process, key, NULL, 0, &value), "PMIx_Get", error))
        return NULL;
    if (value->type == type)
        return value;
    error_describe(error, NULL, "PMIx_Get gave %s the type %d", key, value->type);
    free(value);
    return NULL;
}

static bool open_pmix(struct bootstrap *bootstrap, const struct params *params, struct error *error)
{
    struct pmix pmix = {0};
    const struct library_function functions[] = {
        {"PMIx_Init", &pmix.init},         {"PMIx_Put", &pmix.put},
        {"PMIx_Commit", &pmix.commit},     {"PMIx_Fence", &pmix.fence},
        {"PMIx_Get", &pmix.get},           {"PMIx_Abort", &pmix.abort},
        {"PMIx_Finalize", &pmix.finalize}, {0},
    };
    if (!bootstrap_load(params_text(params, PARAM_BOOTSTRAP_PMIX_LIBRARY),
                        PARAM_BOOTSTRAP_PMIX_LIBRARY, functions, error) ||
        !bootstrap_check(initialise(&pmix), "PMIx_Init", error))
        return false;
    bootstrap->state = memcpy(NEW(struct pmix), &pmix, sizeof pmix);
    struct pmix_value *size = fetch(&pmix, EVERY_RANK, JOB_SIZE_KEY, TYPE_UINT32, error);
    if (!size)
        return false;
    bootstrap->task = pmix.self.rank;
    bootstrap->task_count = size->number;
    TEXT_SET(bootstrap->job_name, pmix.self.job);
    free(size);
    return true;
}

static bool put(struct bootstrap *bootstrap, const char *key, const char *value,
                struct error *error)
{
    const struct pmix *pmix = bootstrap->state;
    struct pmix_value text = {TYPE_STRING, .string = (char *)value};
    return bootstrap_check(pmix->put(SCOPE_GLOBAL, key, &text), "PMIx_Put", error);
}

/* It collects nothing: the servers fetch the few values that are asked for. */
static bool fence(struct bootstrap *bootstrap, struct error *error)
{
    const struct pmix *pmix = bootstrap->state;
    return bootstrap_check(pmix->commit(), "PMIx_Commit", error) &&
           bootstrap_check(pmix->fence(NULL, 0, NULL, 0), "PMIx_Fence", error);
}

static bool get(struct bootstrap *bootstrap, uint32_t owner, const char *key,
                char value[BOOTSTRAP_VALUE_BYTES], struct error *error)
{
    struct pmix_value *text = fetch(bootstrap->state, owner, key, TYPE_STRING, error);
    if (!text)
        return false;
    text_store(value, BOOTSTRAP_VALUE_BYTES, text->string);
    free(text->string);
    free(text);
    return true;
}

static void abort_job(struct bootstrap *bootstrap, int code, const char *why)
{
    ((const struct pmix *)bootstrap->state)->abort(code, why, NULL, 0);
}

static void finalize(struct bootstrap *bootstrap)
{
    ((const struct pmix *)bootstrap->state)->finalize(NULL, 0);
}

const struct bootstrap_component bootstrap_pmix = {"pmix",      PARAM_BOOTSTRAP_PMIX_PRIORITY,
                                                   OFFERS_PMIX, query,
                                                   open_pmix,   put,
                                                   fence,       get,
                                                   abort_job,   finalize};
