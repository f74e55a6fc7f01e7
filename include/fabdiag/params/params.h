/* params.h - fabdiag's own settings. Each is one row with a type, default, range and help.
 * A value comes from, weakest first: its default, the site's and the user's config file, one that
 * is named, FABDIAG_NAME in the environment, --set. */
#ifndef FABDIAG_PARAMS_PARAMS_H
#define FABDIAG_PARAMS_PARAMS_H

#include "fabdiag/util/error.h"
#include "fabdiag/util/json.h"
#include "fabdiag/util/text.h"

enum param {
    PARAM_BOOTSTRAP_LOCAL_PRIORITY,
    PARAM_BOOTSTRAP_PMI2_PRIORITY,
    PARAM_BOOTSTRAP_PMI2_LIBRARY,
    PARAM_BOOTSTRAP_PMIX_PRIORITY,
    PARAM_BOOTSTRAP_PMIX_LIBRARY,
    PARAM_CONTROL_FANOUT,
    PARAM_CONTROL_INTERFACE,
    PARAM_DEADLINE_AGENT,
    PARAM_DEADLINE_CASE,
    PARAM_DEADLINE_RATE,
    PARAM_DEADLINE_SCALE,
    PARAM_DEADLINE_SETUP,
    PARAM_DEADLINE_STARTUP,
    PARAM_DEADLINE_WAIT,
    PARAM_DEADLINE_WATCHDOG,
    PARAM_EXPLORE_DEADLINE,
    PARAM_EXPLORE_SHRINK_TIME,
    PARAM_FAULT_LINK_COMMAND,
    PARAM_HOST_DEVFS,
    PARAM_HOST_PROCFS,
    PARAM_HOST_SYSFS,
    PARAM_LINKS_DURATION,
    PARAM_LINKS_RETESTS,
    PARAM_LINKS_SIZE,
    PARAM_LINKS_TIMEOUT,
    PARAM_REPORT_EVENTS,
    PARAM_RUN_JOBS,
    PARAM_RUN_PIN,
    PARAM_RUN_SEED,
    PARAM_VIEW_ATTACH,
    PARAM_VIEW_DETAILS,
    PARAM_VIEW_FOLDER,
    PARAM_VIEW_INTERVAL,
    PARAM_VIEW_RANKS,
    PARAM_VIEW_STALL,
    PARAM_WATCH_STALL_COMMAND,
    PARAM_WORKER_COLD_START,
    PARAM_COUNT,
};

enum param_type {
    PARAM_TYPE_INTEGER,
    PARAM_TYPE_REAL,
    PARAM_TYPE_TIME,
    PARAM_TYPE_FLAG,
    PARAM_TYPE_TEXT,
};

struct param_spec {
    const char *name;
    enum param_type type;
    const char *default_text;
    const char *lowest; /* NULL for flags and text */
    const char *highest;
    const char *help;
};

extern const struct param_spec param_specs[PARAM_COUNT];

struct params {
    struct param_value {
        char text[256];
        char source[320];
        bool is_ambient; /* from a file or the environment, so a command line does not show it */
        double number;   /* nanoseconds, for a time */
    } values[PARAM_COUNT];
};

extern const char *const param_type_names[];

/* Takes every source but --set. Without a `config_path`, FABDIAG_CONFIG may name that file. */
bool params_load(struct params *params, const char *config_path, struct error *error);
/* The paths of the files that it reads, weakest first, as an array that the caller owns. */
json_t *params_config_files(const char *named_path);
bool params_find(const char *name, enum param *param, struct error *error);
/* "FABDIAG_DEADLINE_WAIT" */
struct phrase params_variable(enum param param);
bool params_set(struct params *params, enum param param, const char *text, const char *source,
                struct error *error);
/* Takes "NAME=VALUE". A secret's placeholder leaves a value that it already has. */
bool params_assign(struct params *params, const char *assignment, struct error *error);

int64_t params_integer(const struct params *params, enum param param);
const char *params_text(const struct params *params, enum param param);
bool params_is_secret(enum param param);
/* For any output: a secret is replaced by its placeholder. */
const char *params_shown_text(const struct params *params, enum param param);
/* A time multiplied by deadline.scale. */
int64_t params_scale(const struct params *params, int64_t time_ns);
int64_t params_deadline_ns(const struct params *params, enum param param);
/* The extra time that moving so many bytes may take. */
int64_t params_transfer_ns(const struct params *params, uint64_t bytes);

/* Name to shown text. */
json_t *params_to_json(const struct params *params);

#endif
