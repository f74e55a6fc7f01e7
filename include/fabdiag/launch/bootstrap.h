/* bootstrap.h - how the tasks of a job learn their numbers and exchange a few strings.
 * Each way is a component with a priority; the highest that is usable wins. */
#ifndef FABDIAG_LAUNCH_BOOTSTRAP_H
#define FABDIAG_LAUNCH_BOOTSTRAP_H

#include "fabdiag/launch/launcher.h"
#include "fabdiag/params/params.h"

struct bootstrap {
    const struct bootstrap_component *component;
    const struct launcher *launcher; /* or NULL */
    uint32_t task;
    uint32_t task_count;
    char job_name[256];
    void *state;
    bool is_abandoned; /* to a thread that still waits in the library */
    bool must_abort;   /* some task will never end by itself */
};

enum {
    BOOTSTRAP_VALUE_BYTES = 1024
};

struct bootstrap_component {
    const char *name;
    enum param priority;
    enum launcher_trait needs; /* 0 for the one that needs no launcher */
    /* Says whether this process was started that way, and in `reason` why. It changes nothing. */
    bool (*query)(const struct launcher *launcher, struct phrase *reason);
    bool (*open)(struct bootstrap *bootstrap, const struct params *params, struct error *error);
    /* Only for jobs of several tasks. Values may not contain ';', and no key is put twice. */
    bool (*put)(struct bootstrap *bootstrap, const char *key, const char *value,
                struct error *error);
    bool (*fence)(struct bootstrap *bootstrap, struct error *error);
    bool (*get)(struct bootstrap *bootstrap, uint32_t owner, const char *key,
                char value[BOOTSTRAP_VALUE_BYTES], struct error *error);
    /* Has the launcher kill every task. It may not return. */
    void (*abort)(struct bootstrap *bootstrap, int code, const char *why);
    void (*finalize)(struct bootstrap *bootstrap);
};

extern const struct bootstrap_component bootstrap_local, bootstrap_pmi2, bootstrap_pmix;

/* Adds to `reasons` a sentence on each component. */
bool bootstrap_open(struct bootstrap *bootstrap, const struct params *params, json_t *reasons,
                    struct error *error);
/* May be called again. */
void bootstrap_close(struct bootstrap *bootstrap);

static inline bool bootstrap_is_launched(const struct bootstrap *bootstrap)
{
    return bootstrap->component->needs;
}

/* For the components. */

struct library_function {
    const char *name;
    void *destination;
};

/* Each site needs its own PMI library, so it is loaded at run time. The list ends with a NULL
 * name. `parameter` is the one that names the library. */
bool bootstrap_load(const char *library, enum param parameter,
                    const struct library_function *functions, struct error *error);
bool bootstrap_check(int result, const char *call, struct error *error);

#endif
