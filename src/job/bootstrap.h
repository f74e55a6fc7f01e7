/* bootstrap.h - how the tasks of a job learn their numbers and exchange a few strings.
 * Each way is a component with a priority; the highest that is usable wins. */
#ifndef FABDIAG_JOB_BOOTSTRAP_H
#define FABDIAG_JOB_BOOTSTRAP_H

#include "fabdiag/params/params.h"
#include "fabdiag/util/text.h"

struct bootstrap {
    const struct bootstrap_component *component;
    uint32_t task;
    uint32_t task_count;
    void *state;
};

enum {
    BOOTSTRAP_VALUE_BYTES = 1024
};

struct bootstrap_component {
    const char *name;
    enum param priority;
    bool is_launcher;
    /* Says whether this process was started that way, and in `reason` why. It changes nothing. */
    bool (*query)(struct phrase *reason);
    bool (*open)(struct bootstrap *bootstrap, const struct params *params, struct error *error);
    /* Only for jobs of several tasks. Values may not contain ';', and no key is put twice. */
    bool (*put)(struct bootstrap *bootstrap, const char *key, const char *value,
                struct error *error);
    bool (*fence)(struct bootstrap *bootstrap, struct error *error);
    bool (*get)(struct bootstrap *bootstrap, uint32_t owner, const char *key,
                char value[BOOTSTRAP_VALUE_BYTES], struct error *error);
    void (*close)(struct bootstrap *bootstrap);
};

extern const struct bootstrap_component bootstrap_local;
extern const struct bootstrap_component bootstrap_pmi2;

/* Adds to `reasons` a sentence on each component. */
bool bootstrap_open(struct bootstrap *bootstrap, const struct params *params, json_t *reasons,
                    struct error *error);
void bootstrap_close(struct bootstrap *bootstrap);

#endif
