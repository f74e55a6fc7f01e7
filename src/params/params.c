#include "fabdiag/params/params.h"

#include "fabdiag/util/clock.h"
#include "fabdiag/util/memory.h"
#include "fabdiag/util/quantity.h"
#include "fabdiag/util/text.h"

#include <ctype.h>
#include <string.h>

const struct param_spec param_specs[PARAM_COUNT] = {
    [PARAM_BOOTSTRAP_LOCAL_PRIORITY] =
        {"bootstrap.local.priority", PARAM_TYPE_INTEGER, "1", "0", "100",
         "Priority of running as one task without a launcher; 0 rules it out."},
    [PARAM_BOOTSTRAP_PMI2_PRIORITY] =
        {"bootstrap.pmi2.priority", PARAM_TYPE_INTEGER, "20", "0", "100",
         "Priority of finding the other tasks through PMI2; 0 rules it out."},
    [PARAM_BOOTSTRAP_PMI2_LIBRARY] =
        {"bootstrap.pmi2.library", PARAM_TYPE_TEXT, "", NULL, NULL,
         "The PMI2 library to load, by name or path; by default the launcher's."},
    [PARAM_BOOTSTRAP_PMIX_PRIORITY] =
        {"bootstrap.pmix.priority", PARAM_TYPE_INTEGER, "30", "0", "100",
         "Priority of finding the other tasks through PMIx; 0 rules it out."},
    [PARAM_BOOTSTRAP_PMIX_LIBRARY] = {"bootstrap.pmix.library", PARAM_TYPE_TEXT, "libpmix.so.2",
                                      NULL, NULL, "The PMIx library to load, by name or path."},
    [PARAM_CONTROL_FANOUT] = {"control.fanout", PARAM_TYPE_INTEGER, "16", "1", "256",
                              "Children of each task in the control tree."},
    [PARAM_CONTROL_INTERFACE] =
        {"control.interface", PARAM_TYPE_TEXT, "", NULL, NULL,
         "Network interface of the control tree; by default tasks reach each other by host name."},
    [PARAM_DEADLINE_AGENT] = {"deadline.agent", PARAM_TYPE_TIME, "6s", "100ms", "1000h",
                              "Silence after which a task counts as lost."},
    [PARAM_DEADLINE_CASE] = {"deadline.case", PARAM_TYPE_TIME, "60s", "1ms", "1000h",
                             "Time for a whole case, unless its scenario has a timeout."},
    [PARAM_DEADLINE_RATE] =
        {"deadline.rate", PARAM_TYPE_INTEGER, "64MiB", "1KiB", "1TiB",
         "Bytes a second that deadlines allow for the data that is being moved."},
    [PARAM_DEADLINE_SCALE] = {"deadline.scale", PARAM_TYPE_REAL, "1", "0.001", "1000",
                              "Multiplies every deadline; --time-scale sets it."},
    [PARAM_DEADLINE_SETUP] =
        {"deadline.setup", PARAM_TYPE_TIME, "20s", "1ms", "1000h",
         "Time for loading libfabric, and for each call that opens an endpoint."},
    [PARAM_DEADLINE_STARTUP] = {"deadline.startup", PARAM_TYPE_TIME, "30s", "1ms", "1000h",
                                "Time for all the tasks of a job to join, besides 5 ms for each."},
    [PARAM_DEADLINE_WAIT] = {"deadline.wait", PARAM_TYPE_TIME, "5s", "1ms", "1000h",
                             "Time for an operation to complete, unless its wait has a within."},
    [PARAM_DEADLINE_WATCHDOG] =
        {"deadline.watchdog", PARAM_TYPE_TIME, "2s", "1ms", "1000h",
         "Time for one libfabric call, unless the scenario has a watchdog."},
    [PARAM_FAULT_LINK_COMMAND] =
        {"fault.link-command", PARAM_TYPE_TEXT, "", NULL, NULL,
         "The shell command of 'link' steps, which gets 'down' or 'up' and two hosts."},
    [PARAM_HOST_DEVFS] = {"host.devfs", PARAM_TYPE_TEXT, "/dev", NULL, NULL,
                          "Where device files are, for 'doctor' and for 'hold: kdreg'."},
    [PARAM_HOST_PROCFS] = {"host.procfs", PARAM_TYPE_TEXT, "/proc", NULL, NULL,
                           "Where 'doctor' reads the kernel's settings."},
    [PARAM_HOST_SYSFS] = {"host.sysfs", PARAM_TYPE_TEXT, "/sys", NULL, NULL,
                          "Where sysfs is mounted, which has the NICs' counters."},
    [PARAM_LINKS_DURATION] =
        {"links.duration", PARAM_TYPE_TIME, "100ms", "1ms", "1h",
         "Time for which 'links' measures bandwidth, for each pair and direction."},
    [PARAM_LINKS_RETESTS] = {"links.retests", PARAM_TYPE_INTEGER, "48", "1", "100000",
                             "Pairs on each NIC that 'links' retests alone, at most."},
    [PARAM_LINKS_SIZE] = {"links.size", PARAM_TYPE_INTEGER, "256KiB", "1KiB", "64MiB",
                          "Size of the messages with which 'links' measures bandwidth."},
    [PARAM_LINKS_TIMEOUT] = {"links.timeout", PARAM_TYPE_TIME, "2s", "1ms", "1h",
                             "Silence after which 'links' calls a pair unreachable."},
    [PARAM_REPORT_EVENTS] = {"report.events", PARAM_TYPE_INTEGER, "6", "0", "64",
                             "How many of each rank's last events a failure shows."},
    [PARAM_RUN_JOBS] = {"run.jobs", PARAM_TYPE_INTEGER, "0", "0", "64",
                        "Cases that may run at once; 0 chooses by the CPUs and memory at hand."},
    [PARAM_RUN_SEED] = {"run.seed", PARAM_TYPE_INTEGER, "1", "0", "4294967295",
                        "Seed of the jitter between steps that race."},
    [PARAM_VIEW_ATTACH] = {"view.attach", PARAM_TYPE_FLAG, "yes", NULL, NULL,
                           "Let 'fabdiag top' attach: open a port for it and write a run file."},
    [PARAM_VIEW_DETAILS] =
        {"view.details", PARAM_TYPE_INTEGER, "32", "1", "256",
         "Ranks in a sample that come with their operations, peers, events and log."},
    [PARAM_VIEW_FOLDER] =
        {"view.folder", PARAM_TYPE_TEXT, "", NULL, NULL,
         "Where run files go; by default $XDG_STATE_HOME/fabdiag or ~/.local/state/fabdiag."},
    [PARAM_VIEW_INTERVAL] = {"view.interval", PARAM_TYPE_TIME, "500ms", "20ms", "1h",
                             "Time between samples, for the live view and for recordings."},
    [PARAM_VIEW_RANKS] = {"view.ranks", PARAM_TYPE_INTEGER, "4096", "1", "16384",
                          "Ranks in a sample; beyond it, those in trouble are kept first."},
    [PARAM_VIEW_STALL] = {"view.stall", PARAM_TYPE_TIME, "1s", "20ms", "1000h",
                          "Time after which the live view calls a waiting rank stalled."},
    [PARAM_WORKER_COLD_START] =
        {"worker.cold-start", PARAM_TYPE_FLAG, "no", NULL, NULL,
         "Start every rank as a new program, never as a fork of one that has loaded libfabric."},
};

static double bound(const char *text)
{
    struct quantity quantity = {0};
    struct error impossible;
    quantity_parse(text, &quantity, &impossible);
    return quantity_as_real(&quantity);
}

static bool parse_number(const struct param_spec *spec, const char *text, double *number,
                         struct error *error)
{
    struct quantity quantity;
    if (!quantity_parse(text, &quantity, error))
        return false;
    if (spec->type == PARAM_TYPE_TIME && quantity.kind != QUANTITY_TIME)
        return error_set(error, "'%s' is not a time such as 500ms or 2s", text);
    if (spec->type == PARAM_TYPE_INTEGER && quantity.kind != QUANTITY_INTEGER)
        return error_set(error, "'%s' is not a whole number", text);
    if (spec->type == PARAM_TYPE_REAL && quantity.kind == QUANTITY_TIME)
        return error_set(error, "'%s' is a time, not a plain number", text);
    *number = quantity_as_real(&quantity);
    return (*number >= bound(spec->lowest) && *number <= bound(spec->highest)) ||
           error_set(error, "%s is not between %s and %s", text, spec->lowest, spec->highest);
}

static bool parse_value(const struct param_spec *spec, const char *text, struct param_value *value,
                        struct error *error)
{
    if (strlen(text) >= sizeof value->text)
        return error_set(error, "the value is longer than %zu bytes", sizeof value->text - 1);
    TEXT_SET(value->text, text);
    if (spec->type == PARAM_TYPE_TEXT)
        return true;
    if (spec->type != PARAM_TYPE_FLAG)
        return parse_number(spec, text, &value->number, error);
    bool flag = false;
    if (!quantity_parse_flag(text, &flag))
        return error_set(error, "'%s' is neither yes nor no", text);
    value->number = flag;
    return true;
}

bool params_set(struct params *params, enum param param, const char *text, const char *source,
                struct error *error)
{
    struct param_value value = {.source = source};
    if (!parse_value(&param_specs[param], text, &value, error))
        return error_set(error, "%s (from %s): %s", param_specs[param].name, source, error->text);
    params->values[param] = value;
    return true;
}

static struct phrase variable_name(enum param param)
{
    struct phrase name = phrase("FABDIAG_%s", param_specs[param].name);
    for (char *at = name.text; *at; at++)
        *at = isalnum((unsigned char)*at) ? (char)toupper((unsigned char)*at) : '_';
    return name;
}

bool params_load(struct params *params, struct error *error)
{
    for (int i = 0; i < PARAM_COUNT; i++) {
        const char *text = getenv(variable_name(i).text);
        if (!(text && *text
                  ? params_set(params, i, text, PARAM_FROM_ENVIRONMENT, error)
                  : params_set(params, i, param_specs[i].default_text, "the default", error)))
            return false;
    }
    return true;
}

bool params_assign(struct params *params, const char *assignment, struct error *error)
{
    const char *equals = strchr(assignment, '=');
    if (!equals)
        return error_set(error, "--set takes NAME=VALUE, not '%s'", assignment);
    struct phrase name = phrase("%.*s", (int)(equals - assignment), assignment);
    struct suggestion suggestion = {.wrong = name.text};
    for (int i = 0; i < PARAM_COUNT; i++) {
        if (text_equal(param_specs[i].name, name.text))
            return params_set(params, i, equals + 1, "--set", error);
        suggestion_offer(&suggestion, param_specs[i].name);
    }
    return error_set(error, "no parameter is called '%s' (see 'fabdiag params')%s", name.text,
                     suggestion_text(&suggestion).text);
}

int64_t params_integer(const struct params *params, enum param param)
{
    return (int64_t)params->values[param].number;
}

const char *params_text(const struct params *params, enum param param)
{
    return params->values[param].text;
}

/* Capped at years, so that sums of deadlines cannot overflow. */
static int64_t scaled(const struct params *params, double time_ns)
{
    return (int64_t)SMALLER(time_ns * params->values[PARAM_DEADLINE_SCALE].number, 1e17);
}

int64_t params_scale(const struct params *params, int64_t time_ns)
{
    return scaled(params, (double)time_ns);
}

int64_t params_deadline_ns(const struct params *params, enum param param)
{
    return scaled(params, params->values[param].number);
}

int64_t params_transfer_ns(const struct params *params, uint64_t bytes)
{
    return scaled(params, (double)bytes / params->values[PARAM_DEADLINE_RATE].number * SECOND);
}

json_t *params_to_json(const struct params *params)
{
    json_t *object = json_object();
    for (int i = 0; i < PARAM_COUNT; i++)
        json_set_text(object, param_specs[i].name, params->values[i].text);
    return object;
}
