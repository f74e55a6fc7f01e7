#include "fabdiag/results/redaction.h"

#include "fabdiag/params/params.h"
#include "fabdiag/util/secrets.h"

static void redact_logs(json_t *result, const json_t *variables)
{
    const json_t *ranks = json_object_get(result, "ranks");
    for (size_t i = 0; i < json_array_size(ranks); i++)
        secrets_hide_in_lines(json_object_get(json_array_get(ranks, i), "log"), variables);
}

static void redact_variables(json_t *holder, const char *key)
{
    if (json_is_object(json_object_get(holder, key)))
        json_object_set_new(holder, key, secrets_hidden(json_object_get(holder, key)));
}

void redact_case(json_t *result)
{
    redact_logs(result, json_object_get(result, "environment"));
    redact_variables(result, "environment");
}

void redact_results(json_t *results)
{
    const json_t *cases = json_object_get(results, "cases");
    for (size_t i = 0; i < json_array_size(cases); i++) {
        redact_logs(json_array_get(cases, i), json_object_get(results, "libfabric_parameters"));
        redact_case(json_array_get(cases, i));
    }
    redact_variables(results, "libfabric_parameters");
    json_t *parameters = json_object_get(results, "parameters");
    for (int param = 0; param < PARAM_COUNT; param++)
        if (params_is_secret(param) && *json_get_text(parameters, param_specs[param].name))
            json_set_text(parameters, param_specs[param].name, SECRET_PLACEHOLDER);
}
