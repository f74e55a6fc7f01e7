#include "fabdiag/params/params.h"

#include "config.h"
#include "fabdiag/util/clock.h"
#include "fabdiag/util/memory.h"
#include "fabdiag/util/quantity.h"
#include "fabdiag/util/secrets.h"
#include "fabdiag/util/text.h"

#include <ctype.h>
#include <string.h>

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
    struct param_value value = {0};
    TEXT_SET(value.source, source);
    if (!parse_value(&param_specs[param], text, &value, error))
        return error_set(error, "%s (from %s): %s", param_specs[param].name, source, error->text);
    params->values[param] = value;
    return true;
}

struct phrase params_variable(enum param param)
{
    struct phrase name = phrase("FABDIAG_%s", param_specs[param].name);
    for (char *at = name.text; *at; at++)
        *at = isalnum((unsigned char)*at) ? (char)toupper((unsigned char)*at) : '_';
    return name;
}

bool params_load(struct params *params, const char *config_path, struct error *error)
{
    for (int i = 0; i < PARAM_COUNT; i++)
        if (!params_set(params, i, param_specs[i].default_text, "the default", error))
            return false;
    if (!config_load(params, config_path, error))
        return false;
    for (int i = 0; i < PARAM_COUNT; i++) {
        const char *text = getenv(params_variable(i).text);
        if (!text || !*text)
            continue;
        if (!params_set(params, i, text, "the environment", error))
            return false;
        params->values[i].is_ambient = true;
    }
    return true;
}

bool params_find(const char *name, enum param *param, struct error *error)
{
    struct suggestion suggestion = {.wrong = name};
    for (*param = 0; *param < PARAM_COUNT; ++*param) {
        if (text_equal(param_specs[*param].name, name))
            return true;
        suggestion_offer(&suggestion, param_specs[*param].name);
    }
    return error_set(error, "no parameter is called '%s' (see 'fabdiag params')%s", name,
                     suggestion_text(&suggestion).text);
}

/* A site's command may hold a password. */
bool params_is_secret(enum param param)
{
    return param == PARAM_FAULT_LINK_COMMAND || param == PARAM_WATCH_STALL_COMMAND;
}

bool params_assign(struct params *params, const char *assignment, struct error *error)
{
    const char *equals = strchr(assignment, '=');
    enum param param = PARAM_COUNT;
    if (!equals)
        return error_set(error, "--set takes NAME=VALUE, not '%s'", assignment);
    if (!params_find(phrase("%.*s", (int)(equals - assignment), assignment).text, &param, error))
        return false;
    bool is_placeholder = params_is_secret(param) && text_equal(equals + 1, SECRET_PLACEHOLDER);
    return (is_placeholder && *params_text(params, param)) ||
           params_set(params, param, equals + 1, "--set", error);
}

int64_t params_integer(const struct params *params, enum param param)
{
    return (int64_t)params->values[param].number;
}

const char *params_text(const struct params *params, enum param param)
{
    return params->values[param].text;
}

const char *params_shown_text(const struct params *params, enum param param)
{
    const char *text = params_text(params, param);
    return params_is_secret(param) && *text ? SECRET_PLACEHOLDER : text;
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
        json_set_text(object, param_specs[i].name, params_shown_text(params, i));
    return object;
}
