#include "cli.h"

#include "fabdiag/export/export.h"
#include "fabdiag/providers/providers.h"
#include "fabdiag/report/report.h"
#include "fabdiag/results/results.h"

#include <ctype.h>
#include <libgen.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

struct session {
    const struct arguments *arguments;
    struct selection selection;
    struct params params; /* those of the run that failed */
    const json_t *results;
    const char *system;
    json_t *failures;
    json_t *folders; /* the set of those in use */
    json_t *entries; /* for --json */
    struct error error;
};

static void session_clear(struct session *session)
{
    selection_clear(&session->selection);
    json_decref(session->failures);
    json_decref(session->folders);
    json_decref(session->entries);
}

/* The only failure gets the folder itself. The caller frees the path. */
static char *choose_folder(struct session *session, const struct result *result)
{
    const char *out = option_value(session->arguments, OPTION_OUT);
    if (json_array_size(session->failures) == 1)
        return text_copy(out);
    struct phrase words = phrase("%.150s %.50s", result->id, result->provider);
    struct phrase stem = {""};
    for (const char *at = words.text; *at; at++)
        if (isalnum((unsigned char)*at) || (*stem.text && !text_ends_with(stem.text, "-")))
            text_append(stem.text, sizeof stem.text, "%c", isalnum((unsigned char)*at) ? *at : '-');
    struct phrase name = stem;
    for (int copy = 2; !*name.text || json_object_get(session->folders, name.text); copy++)
        name = phrase("%.250s_%d", stem.text, copy);
    json_object_set_new(session->folders, name.text, json_true());
    return text_format("%s/%s", out, name.text);
}

static void print_line(char *text)
{
    text_print_safely(stdout, text);
    putchar('\n');
    free(text);
}

static void print_entry(const struct result *result, const json_t *entry)
{
    char *files = json_join(json_object_get(entry, "files"), ", ");
    char *change = text_copy("cd");
    text_add_shell_word(&change, json_get_text(entry, "folder"));
    print_line(text_format("%s on %s: %s: %s", result->id, result->provider, result->kind_name,
                           result->message));
    if (*result->defect)
        print_line(text_format("  known    %s", result->defect));
    print_line(text_format("  wrote    %s in %s", files, json_get_text(entry, "folder")));
    if (json_object_get(entry, "command"))
        print_line(text_format("  try it   %s && %s", change, json_get_text(entry, "command")));
    free(change);
    free(files);
}

static json_t *make_entry(const struct bug *bug, const char *folder,
                          const struct refusals *refusals)
{
    static const char *const fields[] = {"id", "provider", "kind", "message", "defect"};
    json_t *entry = json_object();
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        json_object_set(entry, fields[i], json_object_get(bug->result, fields[i]));
    json_set_text(entry, "folder", folder);
    json_object_set_new(entry, "files", json_pack("[ss]", EXPORT_SUMMARY, EXPORT_SCENARIO));
    json_t *refused = json_child_array(entry, "refused");
    ARRAY_EACH(refusal, refusals->all)
        json_add_text(refused, refusal->text);
    if (!refusals->all.count) {
        char *command = export_command(bug);
        json_add_text(json_object_get(entry, "files"), EXPORT_PROGRAM);
        json_set_text(entry, "command", command);
        free(command);
    }
    return entry;
}

static const struct scenario_case *find_case(const struct session *session,
                                             const struct result *result)
{
    ARRAY_EACH(selected, session->selection.cases)
        if (text_equal(selected->point.id, result->id))
            return &selected->point;
    return NULL;
}

static bool check_json_is_apart(struct session *session, const char *folder)
{
    static const char *const names[] = {EXPORT_SUMMARY, EXPORT_PROGRAM};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(names); i++) {
        char *path = text_format("%s/%s", folder, names[i]);
        ok = !file_is_same(path, option_value(session->arguments, OPTION_JSON)) ||
             error_set(&session->error, "--json would overwrite the report's own %s", path);
        free(path);
    }
    return ok;
}

/* All of them before any is written. */
static bool check_folders(struct session *session)
{
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(session->failures); i++) {
        struct result result = result_decode(json_array_get(session->failures, i));
        const struct scenario_case *point = find_case(session, &result);
        char *folder = choose_folder(session, &result);
        ok = !point || (export_check_folder(&session->selection, point, folder, &session->error) &&
                        check_json_is_apart(session, folder));
        free(folder);
    }
    json_object_clear(session->folders);
    return ok;
}

static enum exit_code write_report(struct session *session, const struct result *result)
{
    struct bug bug = {find_case(session, result), session->results, result->json, &session->params,
                      session->system};
    if (!bug.point) {
        error_describe(&session->error, NULL, "none of the scenarios has the case '%s'",
                       result->id);
        return complain(EXIT_BAD_INPUT, &session->error);
    }
    char *folder = choose_folder(session, result);
    struct refusals refusals = {0};
    enum exit_code code = EXIT_ALL_WELL;
    if (export_write(&bug, folder, &refusals, &session->error)) {
        json_t *entry = make_entry(&bug, folder, &refusals);
        if (prints_text(session->arguments))
            print_entry(result, entry);
        json_array_append_new(session->entries, entry);
        ARRAY_EACH(refusal, refusals.all)
            code = complain(EXIT_BAD_INPUT, refusal);
    } else {
        code = complain(EXIT_COULD_NOT_RUN, &session->error);
    }
    free(refusals.all.items);
    free(folder);
    return code;
}

static enum exit_code write_reports(struct session *session)
{
    enum exit_code worst = EXIT_ALL_WELL;
    session->folders = json_object();
    session->entries = json_array();
    if (!check_folders(session))
        return complain(EXIT_BAD_INPUT, &session->error);
    for (size_t i = 0; i < json_array_size(session->failures) && worst != EXIT_COULD_NOT_RUN; i++) {
        struct result result = result_decode(json_array_get(session->failures, i));
        enum exit_code code = write_report(session, &result);
        worst = LARGER(worst, code);
    }
    enum exit_code code =
        write_json(session->arguments,
                   json_pack("{sssO}", "format", "fabdiag-report/1", "reports", session->entries));
    return LARGER(worst, code);
}

static bool is_chosen(const struct arguments *arguments, const struct result *result)
{
    json_t *providers = option_list(arguments, OPTION_PROVIDER);
    bool has_provider = !json_array_size(providers) || json_has_text(providers, "all");
    for (size_t i = 0; i < json_array_size(providers); i++)
        has_provider |= provider_has_layers(result->provider, json_item_text(providers, i));
    json_decref(providers);
    bool has_id = !option_value(arguments, OPTION_CASE);
    ARRAY_EACH(id, arguments->values[OPTION_CASE])
        has_id |= text_equal(*id, result->id) || text_equal(*id, result->scenario);
    return has_provider && has_id;
}

static bool find_failures(struct session *session)
{
    const json_t *cases = json_object_get(session->results, "cases");
    const char *skip = NULL;
    size_t chosen = 0;
    session->failures = json_array();
    RESULT_EACH(result, cases) {
        if (!is_chosen(session->arguments, &result))
            continue;
        chosen++;
        if (result_has_failed(&result))
            json_array_append(session->failures, result.json);
        else if (result.verdict == VERDICT_SKIP)
            skip = result.message;
    }
    if (!chosen && json_array_size(cases))
        return error_set(&session->error, "those results have no case that -p and --case select");
    return json_array_size(session->failures) ||
           error_set(&session->error, "no case has failed, so there is nothing to report%s%s",
                     skip ? "; a skip says: " : "; for a rare failure, run with --repeat",
                     skip ? skip : "");
}

/* One case on one provider can only get the folder itself, so a long run need not be wasted. */
static bool check_folder_of_only_case(struct session *session)
{
    const char *providers = option_value(session->arguments, OPTION_PROVIDER);
    bool has_several = providers && (strchr(providers, ',') || text_equal(providers, "all"));
    return has_several || session->selection.cases.count != 1 ||
           export_check_folder(&session->selection, &session->selection.cases.items[0].point,
                               option_value(session->arguments, OPTION_OUT), &session->error);
}

static enum exit_code run_and_report(struct session *session, const struct launch *launch,
                                     struct run_request *request)
{
    json_t *providers = launch_choose_providers(launch, request->domain, &session->error);
    struct reports *reports = reports_create((struct report_options){0});
    request->providers = providers;
    struct coordinator *run =
        providers ? run_open(launch->job, request, reports_sink(reports), &session->error) : NULL;
    enum run_end end = run ? run_close(run) : RUN_BROKEN;
    struct utsname host = {0};
    uname(&host);
    struct phrase system = phrase("%s %s %s", host.sysname, host.release, host.machine);
    session->system = system.text;
    session->results = reports_results(reports);
    enum exit_code code = end != RUN_FINISHED      ? launch_complain(launch, end, &session->error)
                          : find_failures(session) ? write_reports(session)
                                                   : complain(EXIT_BAD_INPUT, &session->error);
    session->system = NULL;
    reports_finish(reports, &session->error);
    json_decref(providers);
    return code;
}

static enum exit_code report_scenarios(const struct launch *launch)
{
    const struct arguments *arguments = launch->arguments;
    struct session session = {arguments, .params = arguments->params};
    struct known_list known = {0};
    json_t *overrides = NULL;
    enum exit_code code = EXIT_BAD_INPUT;
    if (load_selection(arguments, false, &session.selection, &overrides)) {
        struct run_request request = {&session.selection,
                                      &known,
                                      .domain = option_value(arguments, OPTION_DOMAIN),
                                      .overrides = overrides,
                                      .is_unlisted = true,
                                      .command_line = arguments->command_line};
        code = launch_parse_ranks(launch, &request.local_ranks, &session.error) &&
                       launch_parse_repeats(launch, &request.repeats, &session.error) &&
                       load_known(arguments, &known, &session.error) &&
                       check_folder_of_only_case(&session)
                   ? run_and_report(&session, launch, &request)
                   : complain(EXIT_BAD_INPUT, &session.error);
    }
    json_decref(overrides);
    known_clear(&known);
    session_clear(&session);
    return code;
}

static bool take_settings(struct session *session, const char *path)
{
    static const enum option_id of_a_run[] = {OPTION_DOMAIN,    OPTION_RANKS,      OPTION_DEFINE,
                                              OPTION_SET,       OPTION_CONFIG,     OPTION_KNOWN,
                                              OPTION_LIBFABRIC, OPTION_TIME_SCALE, OPTION_REPEAT};
    char *given = text_copy("");
    for (size_t i = 0; i < COUNT_OF(of_a_run); i++)
        option_repeat(session->arguments, of_a_run[i], &given);
    bool ok = !*given || error_set(&session->error,
                                   "%s has the settings of its run, and nothing is run again; "
                                   "leave out %s, or name the scenario instead",
                                   path, given);
    free(given);
    const json_t *recorded = json_object_get(session->results, "parameters");
    for (int param = 0; ok && param < PARAM_COUNT; param++) {
        const char *text = json_string_value(json_object_get(recorded, param_specs[param].name));
        ok = params_set(&session->params, param, text ? text : param_specs[param].default_text,
                        path, &session->error);
    }
    return ok;
}

/* Any further operands say where the scenarios are now. */
static enum exit_code report_results(const struct arguments *arguments)
{
    const char *path = arguments->operands.items[0];
    struct session session = {arguments, .params = arguments->params};
    struct rerun rerun = {.results = results_load(path, &session.error)};
    struct arguments selecting = {0};
    ARRAY_EACH(json, arguments->values[OPTION_JSON]) /* which must not be one of the scenarios */
        ARRAY_PUSH(selecting.values[OPTION_JSON], *json);
    for (size_t i = 1; i < arguments->operands.count; i++)
        ARRAY_PUSH(selecting.operands, arguments->operands.items[i]);
    session.results = rerun.results;
    enum exit_code code = EXIT_BAD_INPUT;
    if (rerun.results && take_settings(&session, path) && find_failures(&session)) {
        rerun_select(&rerun, &selecting, session.failures);
        if (load_selection(&selecting, false, &session.selection, NULL))
            code = write_reports(&session);
        else if (arguments->operands.count == 1)
            say_now("if the scenario has moved, name it after the results");
    } else {
        complain(code, &session.error);
    }
    session_clear(&session);
    arguments_clear(&selecting);
    rerun_clear(&rerun);
    return code;
}

/* Before a run, which may be long. The folder is created only once there is something to put in. */
static bool check_folder(const char *folder, struct error *error)
{
    char *copy = text_copy(folder);
    char *existing = copy;
    while (access(existing, F_OK) != 0 && !text_equal(existing, "."))
        existing = dirname(existing);
    bool ok = (file_is_directory(existing) && access(existing, W_OK | X_OK) == 0) ||
              error_set(error, "cannot write to %s: %s is no writable folder", folder, existing);
    free(copy);
    return ok;
}

static bool check_usage(const struct arguments *arguments, struct error *error)
{
    const char *folder = option_value(arguments, OPTION_OUT);
    if (!arguments->operands.count)
        return error_set(error, "report needs a scenario, or the results of 'run --json'");
    if (!folder || !*folder)
        return error_set(error, "report needs --out DIR, the folder to write to");
    return check_folder(folder, error) && check_json_writable(arguments, error);
}

static enum exit_code report(const struct arguments *arguments)
{
    struct error error;
    if (!check_usage(arguments, &error))
        return complain(EXIT_BAD_INPUT, &error);
    return text_ends_with(arguments->operands.items[0], ".json")
               ? report_results(arguments)
               : launch(arguments, report_scenarios);
}

const struct cli_command report_command = {
    "report",
    "--out DIR (FILE | NAME | RESULTS.json)",
    "write a bug report, with a standalone C program",
    "Runs a scenario, or reads the results of 'run --json', and writes for a case that\n"
    "failed " EXPORT_SUMMARY ", " EXPORT_SCENARIO " and " EXPORT_PROGRAM
    ", which needs only libfabric.\n"
    "Several failures get a folder each; -p and --case choose among them.\n"
    "Exit codes: 0 written, 2 bad input, no failure or a step refused, 3 could not run.",
    {OPTION_OUT, OPTION_PROVIDER, OPTION_CASE, OPTION_DOMAIN, OPTION_RANKS, OPTION_DEFINE,
     OPTION_SET, OPTION_CONFIG, OPTION_LIBFABRIC, OPTION_TIME_SCALE, OPTION_KNOWN, OPTION_REPEAT,
     OPTION_JSON, OPTION_HELP},
    .run = report};
