/* keys.h - the keys of a scenario, other than those of its steps. */
#ifndef FABDIAG_SCENARIO_KEYS_H
#define FABDIAG_SCENARIO_KEYS_H

#include "fabdiag/scenario/steps.h"

enum setup_key {
    KEY_RANKS,
    KEY_PLACEMENT,
    KEY_QUESTION,
    KEY_NEEDS,
    KEY_TIMEOUT,
    KEY_WATCHDOG,
    KEY_CQ_SIZE,
    KEY_CQS,
    KEY_DOMAINS,
    KEY_PER_PROCESS,
    KEY_MR_LOCAL,
    KEY_CONNECT,
    KEY_HOLD,
    KEY_EXPECT,
    KEY_CHURN,
    KEY_REUSE_CONTEXTS,
    KEY_MEMLOCK,
    KEY_FILES,
    KEY_COUNT,
};

struct key_spec {
    const char *section; /* the map that it stands in, or NULL for the scenario itself */
    struct field_spec field;
};

/* Every key of the scenario itself, then NULL. */
extern const char *const scenario_keys[];
/* The keys that have one typed value. */
extern const struct key_spec key_specs[KEY_COUNT];

/* The same for a key of `tune`, by enum setting. */
struct field_spec key_of_setting(int setting);

#endif
