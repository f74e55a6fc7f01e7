#include "cli.h"

#include "fabdiag/explore/explore.h"
#include "outputs.h"

/* --json is written despite errors, but not over a scenario. */
static bool is_output_selected(const struct arguments *arguments, const struct selection *selection)
{
    struct error told;
    ARRAY_EACH(file, selection->files)
        if (!outputs_spare(arguments, (*file)->path, &told))
            return true;
    return false;
}

static enum exit_code lint(const struct arguments *arguments)
{
    struct selection selection;
    struct known_list known = {0};
    struct error error;
    if (!load_selection(arguments, true, &selection, NULL) &&
        is_output_selected(arguments, &selection)) {
        selection_clear(&selection);
        return EXIT_BAD_INPUT;
    }
    if (!load_known(arguments, &known, &error) || !explore_check_known(&known, &error)) {
        complain(EXIT_BAD_INPUT, &error);
        ARRAY_PUSH(selection.errors, error);
    }
    json_t *errors = json_array();
    ARRAY_EACH(each, selection.errors)
        json_array_append_new(errors, json_text(each->text));
    bool is_clean = !selection.errors.count;
    if (is_clean && prints_text(arguments))
        printf("%zu scenario%s, %zu case%s: no errors\n", selection.scenario_count,
               selection.scenario_count == 1 ? "" : "s", selection.cases.count,
               selection.cases.count == 1 ? "" : "s");
    enum exit_code code =
        write_json(arguments, json_pack("{sssIsIso}", "format", "fabdiag-lint/1", "scenarios",
                                        (json_int_t)selection.scenario_count, "cases",
                                        (json_int_t)selection.cases.count, "errors", errors));
    known_clear(&known);
    selection_clear(&selection);
    return is_clean ? code : EXIT_BAD_INPUT;
}

const struct cli_command lint_command = {
    "lint",
    "[FILE | DIR | NAME]...",
    "check scenarios without running them",
    "Checks every case of the scenarios, with no fabric; with no argument, the library.\n"
    "Exits 2 if any has an error.",
    {OPTION_DEFINE, OPTION_KNOWN, OPTION_JSON, OPTION_HELP},
    .run = lint};
