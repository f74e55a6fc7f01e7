#include "cli.h"

#include "fabdiag/compare/compare.h"
#include "fabdiag/report/comparison.h"

#include <string.h>

#define DEFAULT_TOLERANCE 0.2

bool parse_tolerance(const struct arguments *arguments, double *tolerance, struct error *error)
{
    const char *text = option_value(arguments, OPTION_TOLERANCE);
    struct quantity percent = {0};
    *tolerance = DEFAULT_TOLERANCE;
    if (!text)
        return true;
    if (!quantity_parse(phrase("%.*s", (int)strlen(text) - text_ends_with(text, "%"), text).text,
                        &percent, error) ||
        percent.kind == QUANTITY_TIME)
        return error_set(error, "--tolerance takes a percentage such as 10, not '%s'", text);
    *tolerance = quantity_as_real(&percent) / 100;
    return true;
}

static bool choose_form(const struct arguments *arguments, report_form **form, struct error *error)
{
    static const char *const formats[] = {"text", "markdown", NULL};
    const char *format = option_value(arguments, OPTION_COMPARE_FORMAT);
    *form = text_equal(format, "markdown")            ? comparison_print_markdown
            : option_value(arguments, OPTION_VERBOSE) ? comparison_print_text
                                                      : comparison_print_brief;
    return !format || text_index(formats, format) >= 0 ||
           error_set(error, "there is no format '%s'%s", format,
                     text_suggest(format, formats).text);
}

static bool check_operands(const struct arguments *arguments, struct error *error)
{
    if (arguments->operands.count != 2)
        return error_set(error, "compare takes two files of results: the old, then the new");
    return check_json_writable(arguments, error);
}

enum exit_code code_of_comparison(const json_t *comparison)
{
    if (json_get_integer(comparison, "regressions"))
        return EXIT_FAILED;
    if (!json_object_get(comparison, "undecided"))
        return EXIT_ALL_WELL;
    say_now(json_get_text(comparison, "undecided"));
    return EXIT_COULD_NOT_RUN;
}

static enum exit_code compare(const struct arguments *arguments)
{
    struct error error;
    struct compare_request request = {0};
    report_form *form = NULL;
    bool ok = check_operands(arguments, &error) && choose_form(arguments, &form, &error) &&
              parse_tolerance(arguments, &request.tolerance, &error);
    json_t *old =
        ok ? results_load_whole(request.old_name = arguments->operands.items[0], &error) : NULL;
    json_t *new =
        old ? results_load_whole(request.new_name = arguments->operands.items[1], &error) : NULL;
    enum exit_code code = new ? EXIT_ALL_WELL : complain(EXIT_BAD_INPUT, &error);
    if (new) {
        request.old = old;
        request.new = new;
        json_t *comparison = compare_results(request);
        if (prints_text(arguments))
            form(stdout, comparison);
        enum exit_code answer = code_of_comparison(comparison);
        code = write_json(arguments, comparison);
        code = code == EXIT_ALL_WELL ? answer : code;
    }
    json_decref(old);
    json_decref(new);
    return code;
}

const struct cli_command compare_command = {
    "compare",
    "OLD.json NEW.json",
    "say what got worse between two runs",
    "Compares the results of two runs or triages, such as before and after an upgrade.\n"
    "Exit codes: 0 no regression, 1 a regression, 2 bad input, 3 no answer.",
    {OPTION_TOLERANCE, OPTION_COMPARE_FORMAT, OPTION_JSON, OPTION_VERBOSE, OPTION_HELP},
    .run = compare};
