#include "cli.h"

static enum exit_code params(const struct arguments *arguments)
{
    json_t *rows = json_array();
    for (int i = 0; i < PARAM_COUNT; i++) {
        const struct param_spec *spec = &param_specs[i];
        const struct param_value *value = &arguments->params.values[i];
        json_array_append_new(rows, json_pack("{sssossssss?ss?ss}", "name", spec->name, "value",
                                              json_text(value->text), "source", value->source,
                                              "default", spec->default_text, "lowest", spec->lowest,
                                              "highest", spec->highest, "help", spec->help));
        if (!prints_text(arguments))
            continue;
        printf("%s = ", spec->name);
        text_print_safely(stdout, *value->text ? value->text : "\"\"");
        printf("  (from %s%s)\n    %s\n", value->source,
               spec->lowest ? phrase("; %s to %s", spec->lowest, spec->highest).text : "",
               spec->help);
    }
    return write_json(arguments,
                      json_pack("{ssso}", "format", "fabdiag-params/1", "parameters", rows));
}

const struct cli_command params_command = {
    "params",
    NULL,
    "show fabdiag's parameters",
    "Shows each parameter, its value and where that came from. Set one with --set,\n"
    "or in the environment: deadline.wait is FABDIAG_DEADLINE_WAIT.",
    {OPTION_SET, OPTION_JSON, OPTION_HELP},
    params};
