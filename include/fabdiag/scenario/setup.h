/* setup.h - the keys that say how a case's ranks are started, evaluated for one case. */
#ifndef FABDIAG_SCENARIO_SETUP_H
#define FABDIAG_SCENARIO_SETUP_H

#include "fabdiag/scenario/scenario.h"

enum {
    RANKS_ALL = 0
};

enum need {
    NEED_MR_CACHE = 1 << 0,
    NEED_RENDEZVOUS = 1 << 1,
    NEED_MANUAL_PROGRESS = 1 << 2,
};

struct setup {
    uint32_t ranks; /* or RANKS_ALL */
    uint32_t ranks_per_process;
    bool within_node;
    bool lazy_connect;
    bool is_question;
    unsigned needs;
    struct endpoint_options endpoint;
    struct expectation open_expectation;
    int64_t timeout_ns; /* 0 leaves these to the parameters */
    int64_t watchdog_ns;
    json_t *environment; /* name to text */
    json_t *tune;        /* neutral word to text; numbers in decimal */
    char unknown_variable[64];
};

/* `facts` has the built-in variables that are known so far, and may be NULL.
 * Call setup_clear even after a failure. */
bool setup_evaluate(const struct scenario_case *point, const json_t *facts, struct setup *setup,
                    struct error *error);
void setup_clear(struct setup *setup);

/* False for an environment variable that could load code or name a file to be written. */
bool setup_variable_is_harmless(const char *name);

/* The value of a built-in variable or a result, out of an object of numbers. */
struct value value_from_json(const json_t *object, const char *key, const char *variable);

/* Whether `providers` lets the scenario run on a provider such as "tcp;ofi_rxm". */
bool scenario_accepts_provider(const struct scenario_case *point, const char *full_name);

#endif
