#include "cli.h"

#include <string.h>

static json_t *describe_scenarios(const struct selection *selection)
{
    json_t *scenarios = json_array();
    json_t *ids = NULL;
    const struct scenario *previous = NULL;
    ARRAY_EACH(selected, selection->cases) {
        const struct scenario *scenario = selected->point.scenario;
        if (scenario != previous) {
            ids = json_array();
            json_array_append_new(
                scenarios, json_pack("{sosososososo}", "name", json_text(scenario->name), "file",
                                     json_text(scenario->file->path), "about",
                                     json_text(scenario->about), "rule", json_text(scenario->rule),
                                     "tags", scenario_tags(scenario), "cases", ids));
        }
        json_array_append_new(ids, json_text(selected->point.id));
        previous = scenario;
    }
    return scenarios;
}

static void print_line(const char *indent, const char *text)
{
    fputs(indent, stdout);
    text_print_safely(stdout, text);
    putchar('\n');
}

static void print_scenario(const json_t *scenario, bool only_cases)
{
    const json_t *cases = json_object_get(scenario, "cases");
    for (size_t i = 0; only_cases && i < json_array_size(cases); i++)
        print_line("", json_string_value(json_array_get(cases, i)));
    if (only_cases)
        return;
    char *tags = json_join(json_object_get(scenario, "tags"), ", ");
    text_print_safely(stdout, json_get_text(scenario, "name"));
    print_line("  ", phrase("(%zu case%s%s%s)", json_array_size(cases),
                            json_array_size(cases) == 1 ? "" : "s", *tags ? "; " : "", tags)
                         .text);
    if (*json_get_text(scenario, "about"))
        print_line("    ", json_get_text(scenario, "about"));
    free(tags);
}

static enum exit_code list(const struct arguments *arguments)
{
    struct selection selection;
    enum exit_code code = EXIT_BAD_INPUT;
    if (load_selection(arguments, true, &selection, NULL)) {
        json_t *scenarios = describe_scenarios(&selection);
        for (size_t i = 0; prints_text(arguments) && i < json_array_size(scenarios); i++)
            print_scenario(json_array_get(scenarios, i), option_value(arguments, OPTION_CASES));
        code = write_json(arguments,
                          json_pack("{ssso}", "format", "fabdiag-list/1", "scenarios", scenarios));
    }
    selection_clear(&selection);
    return code;
}

const struct cli_command list_command = {
    "list",
    "[FILE | DIR | NAME]...",
    "list scenarios and their cases",
    "Lists scenarios; with no argument, the whole library.",
    {OPTION_TAG, OPTION_CASE, OPTION_DEFINE, OPTION_CASES, OPTION_JSON, OPTION_HELP},
    .run = list};
