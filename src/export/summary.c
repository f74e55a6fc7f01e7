/* report.md, for a maintainer who has never seen fabdiag. */
#include "quoting.h"
#include "translation.h"

#include "fabdiag/scenario/shown_source.h"
#include "fabdiag/util/secrets.h"

#include <libgen.h>
#include <string.h>

static void print_item(FILE *stream, const char *label, const char *text)
{
    if (!text || !*text)
        return;
    fprintf(stream, "- %s: ", label);
    quote_markdown(stream, text);
    fputc('\n', stream);
}

/* Takes over the text. */
static void print_made_item(FILE *stream, const char *label, char *text)
{
    print_item(stream, label, text);
    free(text);
}

static void print_lines(FILE *stream, const char *title, const json_t *lines)
{
    if (!json_array_size(lines))
        return;
    char *text = json_join(lines, "\n");
    fprintf(stream, "%s:\n\n", title);
    quote_markdown_block(stream, "text", text);
    free(text);
}

static void print_defect(FILE *stream, const struct bug *bug)
{
    const json_t *defects = json_object_get(bug->run, "defects");
    const char *id = json_get_text(bug->result, "defect");
    print_item(stream, "Known to fabdiag as", id);
    for (size_t i = 0; *id && i < json_array_size(defects); i++) {
        const json_t *defect = json_array_get(defects, i);
        if (!text_equal(json_get_text(defect, "id"), id))
            continue;
        print_item(stream, "That defect", json_get_text(defect, "summary"));
        print_item(stream, "Its evidence", json_get_text(defect, "evidence"));
    }
    if (json_get_flag(bug->result, "flaky"))
        print_item(stream, "Timing", "it does not show in every run");
}

static void print_failure(FILE *stream, const struct bug *bug)
{
    const json_t *result = bug->result;
    char *title = text_format("%s: %s in %s, with libfabric %s", json_get_text(result, "provider"),
                              json_get_text(result, "kind"), json_get_text(result, "id"),
                              json_get_text(bug->run, "libfabric"));
    fputs("# ", stream);
    quote_markdown(stream, title);
    fputs("\n\n", stream);
    free(title);
    print_item(stream, "What should happen", bug->point->scenario->about);
    print_item(stream, "Rule", bug->point->scenario->rule);
    print_item(stream, "What happens", json_get_text(result, "message"));
    print_item(stream, "Expected", json_get_text(result, "expected"));
    print_item(stream, "Got", json_get_text(result, "got"));
    fprintf(stream, "- Where: line %lld of the scenario\n",
            (long long)json_get_integer(result, "line"));
    if (json_get_integer(result, "runs"))
        fprintf(stream, "- How often: in %lld of %lld runs\n",
                (long long)json_get_integer(result, "failures"),
                (long long)json_get_integer(result, "runs"));
    print_made_item(stream, "Done by hand meanwhile",
                    json_join(json_object_get(result, "disturbed"), ", "));
    print_defect(stream, bug);
    fputc('\n', stream);
    print_lines(stream, "Backtrace", json_object_get(result, "backtrace"));
}

/* The folder of the library, unless the loader finds it there by itself; else NULL. */
static char *unusual_library_folder(const struct bug *bug)
{
    const char *library = json_get_text(bug->run, "library");
    if (!*library || text_starts_with(library, "/lib") || text_matches("/usr/lib*", library))
        return NULL;
    char *copy = text_copy(library);
    char *folder = text_copy(dirname(copy));
    free(copy);
    return folder;
}

static void add_assignment(char **command, const char *name, const char *value)
{
    char *word = text_copy("");
    text_add_shell_word(&word, value);
    char *longer = text_format("%s%s%s=%s", *command, **command ? " " : "", name, word);
    free(word);
    free(*command);
    *command = longer;
}

char *export_command(const struct bug *bug)
{
    const char *providers =
        json_get_text(json_object_get(bug->run, "libfabric_parameters"), "FI_PROVIDER_PATH");
    char *library = unusual_library_folder(bug);
    char *command = text_copy("cc -g -o reproduce " EXPORT_PROGRAM " -lfabric &&");
    if (library)
        add_assignment(&command, "LD_LIBRARY_PATH", library);
    if (*providers)
        add_assignment(&command, "FI_PROVIDER_PATH", providers);
    text_add_shell_word(&command, "./reproduce");
    free(library);
    return command;
}

static void print_program(FILE *stream, const struct bug *bug, const struct refusals *refusals)
{
    fputs("## Reproducing it\n\n", stream);
    if (refusals->all.count) {
        fputs("There is no C program for this case:\n\n", stream);
        ARRAY_EACH(refusal, refusals->all)
            print_item(stream, "Refused", refusal->text);
        fputc('\n', stream);
        return;
    }
    fputs("`" EXPORT_PROGRAM
          "` needs only libfabric. Its `steps()` are those of the scenario below.\n\n",
          stream);
    char *command = export_command(bug);
    quote_markdown_block(stream, "sh", command);
    free(command);
    fputs("It forks its ranks on one node, and exits 1 with the failure, or 0 if there is none.\n"
          "Its arguments are another provider and, in place of 127.0.0.1, a local IP address.\n\n",
          stream);
}

/* A scenario without a name takes its file's, and so do the ids of its cases. */
static char *id_in_copy(const struct bug *bug)
{
    const struct scenario *scenario = bug->point->scenario;
    if (node_get(scenario->root, "name"))
        return text_copy(bug->point->id);
    return text_format("scenario%s", bug->point->id + strlen(scenario->file->default_name));
}

static void add_option(char **command, const char *option, char *value)
{
    if (!value)
        return;
    text_add_shell_word(command, option);
    text_add_shell_word(command, value);
    free(value);
}

static bool is_changed(const struct params *params, enum param param)
{
    return !text_equal(params_text(params, param), param_specs[param].default_text);
}

static char *run_command_of(const struct bug *bug)
{
    const struct scenario_case *point = bug->point;
    char *command = text_copy("fabdiag run");
    add_option(&command, "-p", text_copy(json_get_text(bug->result, "provider")));
    add_option(&command, "--libfabric", unusual_library_folder(bug));
    for (int param = 0; param < PARAM_COUNT; param++)
        if (is_changed(bug->params, param) &&
            text_starts_with(param_specs[param].name, "deadline."))
            add_option(
                &command, "--set",
                text_format("%s=%s", param_specs[param].name, params_text(bug->params, param)));
    bool *is_secret = scenario_secret_variables(point->scenario);
    for (size_t i = 0; i < point->scenario->variable_count; i++) {
        const char *name = point->bindings[i].name;
        const char *values = json_get_text(json_object_get(bug->run, "defines"), name);
        add_option(&command, "-D",
                   *values ? text_format("%s=%s", name, is_secret[i] ? SECRET_PLACEHOLDER : values)
                           : NULL);
    }
    free(is_secret);
    add_option(&command, "--case", id_in_copy(bug));
    text_add_shell_word(&command, EXPORT_SCENARIO);
    return command;
}

static void print_scenario(FILE *stream, const struct bug *bug)
{
    char *source = scenario_shown_source(bug->point->scenario->file);
    char *command = run_command_of(bug);
    fputs("## The scenario\n\n"
          "Each rank is a process with one `FI_EP_RDM` endpoint. The steps run in order, while\n"
          "every rank reads its completion queue.\n\n",
          stream);
    quote_markdown_block(stream, "yaml", source);
    quote_markdown_block(stream, "sh", command);
    free(command);
    free(source);
}

static void print_versions(FILE *stream, const struct bug *bug)
{
    size_t nodes = json_array_size(json_object_get(bug->result, "hosts"));
    fputs("## Versions\n\n", stream);
    print_item(stream, "libfabric", json_get_text(bug->run, "libfabric"));
    print_item(stream, "Library", json_get_text(bug->run, "library"));
    print_item(stream, "Provider", json_get_text(bug->result, "provider"));
    print_item(stream, "Domain", json_get_text(bug->result, "domain"));
    print_item(stream, "GPU", json_get_text(bug->result, "gpu"));
    print_item(stream, "System", bug->system);
    print_item(stream, "Nodes", nodes ? phrase("%zu", nodes).text : "");
    print_item(stream, "fabdiag", json_get_text(bug->run, "fabdiag"));
    print_item(stream, "Date", json_get_text(bug->run, "started"));
    fputc('\n', stream);
}

static void print_map(FILE *stream, const char *title, json_t *map, const char *prefix)
{
    json_t *lines = json_array();
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(map, name, value) {
        unsigned long long number = (unsigned long long)json_integer_value(value);
        struct phrase digits =
            number > UINT32_MAX ? phrase("%#llx", number) : phrase("%llu", number);
        char *line = text_format("%s%s=%s", prefix, name,
                                 json_is_string(value) ? json_string_value(value) : digits.text);
        json_add_text(lines, line);
        free(line);
    }
    print_lines(stream, title, lines);
    json_decref(lines);
}

static void print_run_settings(FILE *stream, const struct bug *bug)
{
    json_t *environment = bug_environment(bug);
    json_t *changed = json_object();
    for (int param = 0; param < PARAM_COUNT; param++)
        if (is_changed(bug->params, param))
            json_set_text(changed, param_specs[param].name, params_shown_text(bug->params, param));
    fputs("## Settings\n\n", stream);
    if (!json_object_size(environment))
        fputs("None of libfabric's variables was set.\n\n", stream);
    print_map(stream, "The environment", environment, "");
    print_map(stream, "The domain's values", json_object_get(bug->result, "domain_values"), "");
    print_map(stream, "fabdiag's parameters, where they differ from the defaults", changed, "");
    print_map(stream, "What a scenario's variables stood for",
              json_object_get(bug->result, "variables"), "$");
    json_decref(changed);
    json_decref(environment);
}

static void print_ranks(FILE *stream, const json_t *ranks)
{
    if (json_array_size(ranks))
        fputs("## The last events\n\n", stream);
    for (size_t i = 0; i < json_array_size(ranks); i++) {
        const json_t *rank = json_array_get(ranks, i);
        long long number = json_get_integer(rank, "rank");
        print_lines(stream, phrase("Rank %lld", number).text, json_object_get(rank, "events"));
        print_lines(stream, phrase("What rank %lld printed", number).text,
                    json_object_get(rank, "log"));
    }
}

char *summary_text(const struct bug *bug, const struct refusals *refusals)
{
    struct bytes text = {0};
    FILE *stream = memory_stream(&text.data, &text.size);
    print_failure(stream, bug);
    print_program(stream, bug, refusals);
    print_scenario(stream, bug);
    print_versions(stream, bug);
    print_run_settings(stream, bug);
    print_ranks(stream, json_object_get(bug->result, "ranks"));
    fclose(stream);
    text.data[text.size - 1] = '\0'; /* every section ends with an empty line */
    return text.data;
}
