#include "cli.h"

#include "fabdiag/explore/explore.h"
#include "fabdiag/report/explore.h"
#include "fabdiag/report/report.h"
#include "fabdiag/util/clock.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

struct session {
    const struct launch *launch;
    struct explore_request request;
    struct known_list known;
    struct reports *recorder;
    struct explore_report report;
    bool has_report;
    bool has_made_folder;
    bool could_not_write;
    struct error error;
};

static bool parse_focus(const struct arguments *arguments, unsigned *focus, struct error *error)
{
    json_t *words = option_list(arguments, OPTION_FOCUS);
    bool ok = true;
    *focus = json_array_size(words) ? 0 : (1U << SUBJECT_COUNT) - 1;
    for (size_t i = 0; ok && i < json_array_size(words); i++) {
        const char *word = json_item_text(words, i);
        int subject = text_index(subject_names, word);
        *focus |= subject < 0 ? 0 : 1U << subject;
        ok = subject >= 0 || error_set(error, "--focus: there is no subject '%s'%s", word,
                                       text_suggest(word, subject_names).text);
    }
    json_decref(words);
    return ok;
}

static bool parse_extent(const struct arguments *arguments, struct explore_request *request,
                         struct error *error)
{
    request->stops_at_first = option_value(arguments, OPTION_FAIL_FAST) != NULL;
    request->seed = 1;
    request->most_scenarios = UINT64_MAX;
    request->duration_ns = option_value(arguments, OPTION_SCENARIOS) ? INT64_MAX : 60 * SECOND;
    return option_number(arguments, OPTION_SEED, 0, UINT32_MAX, &request->seed, error) &&
           option_number(arguments, OPTION_SCENARIOS, 1, UINT32_MAX, &request->most_scenarios,
                         error) &&
           option_time(arguments, OPTION_DURATION, MILLISECOND, &request->duration_ns, error);
}

static bool prepare_folder(struct session *session)
{
    const char *folder = option_value(session->launch->arguments, OPTION_OUT);
    folder = session->request.folder = folder ? folder : "findings";
    session->has_made_folder = !file_is_directory(folder);
    if (!file_make_folder(folder, 0777) || !file_is_directory(folder))
        return error_set(&session->error, "cannot make the folder %s: %s", folder, strerror(errno));
    char *path = text_format("%s/finding.yaml", folder);
    bool ok = file_check_writable(path, &session->error);
    free(path);
    return ok;
}

static bool parse_request(struct session *session)
{
    const struct arguments *arguments = session->launch->arguments;
    struct error *error = &session->error;
    const char *recording = option_value(arguments, OPTION_RECORD);
    return parse_extent(arguments, &session->request, error) &&
           parse_focus(arguments, &session->request.focus, error) &&
           load_known(arguments, &session->known, error) &&
           explore_check_known(&session->known, error) && check_json_writable(arguments, error) &&
           prepare_folder(session) &&
           (!recording || reports_add(session->recorder, "recording", recording, error));
}

static bool consume(void *context, const struct event *event)
{
    struct session *session = context;
    struct event_sink recorder = reports_sink(session->recorder);
    if (event->kind == EVENT_NOTE && session->launch->view_socket < 0)
        say_now(json_get_text(event->data, "text"));
    return recorder.consume(recorder.context, event);
}

/* The command that reports a finding, less its file. */
static char *report_command_line(const struct session *session)
{
    static const enum option_id kept[] = {OPTION_DOMAIN, OPTION_LIBFABRIC, OPTION_SET,
                                          OPTION_CONFIG, OPTION_TIME_SCALE};
    const struct arguments *arguments = session->launch->arguments;
    const char *words[] = {
        arguments->program, "report", "-p",
        json_get_text(json_array_get(session->request.run.providers, 0), "requested")};
    char *command = text_copy("");
    for (size_t i = 0; i < COUNT_OF(words); i++)
        text_add_shell_word(&command, words[i]);
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        option_repeat(arguments, kept[i], &command);
    return command;
}

static void take_report(void *context)
{
    struct session *session = context;
    session->has_report = true;
    session->report.report_command = report_command_line(session);
    session->could_not_write = write_json(session->launch->arguments,
                                          explore_report_encode(&session->report)) != EXIT_ALL_WELL;
}

static enum exit_code conclude(struct session *session, enum run_end end)
{
    if (session->has_report && prints_text(session->launch->arguments)) {
        if (session->launch->view_socket >= 0)
            launch_reclaim_terminal(session->launch);
        explore_print_text(stdout, &session->report);
    }
    if (end != RUN_FINISHED)
        return launch_complain(session->launch, end, &session->error);
    if (session->could_not_write)
        return EXIT_COULD_NOT_RUN;
    if (explore_report_count_findings(&session->report))
        return EXIT_FAILED;
    if (session->report.summary.passed)
        return EXIT_ALL_WELL;
    say_now("no scenario could run, so nothing has been tested");
    return EXIT_COULD_NOT_RUN;
}

static enum exit_code search(struct session *session)
{
    json_t *providers;
    enum exit_code code =
        launch_choose_one_provider(session->launch, session->request.run.domain, &providers);
    session->request.run.providers = providers;
    if (providers)
        code = conclude(session, explore_run(session->launch->job, &session->request,
                                             (struct event_sink){consume, session},
                                             &session->report, &session->error));
    json_decref(providers);
    return code;
}

static enum exit_code coordinate(const struct launch *launch)
{
    const struct arguments *arguments = launch->arguments;
    struct session session = {launch,
                              {{.domain = option_value(arguments, OPTION_DOMAIN),
                                .records = option_value(arguments, OPTION_RECORD) != NULL,
                                .command_line = arguments->command_line},
                               &arguments->params,
                               &session.known,
                               .conclude = take_report},
                              .recorder = reports_create((struct report_options){0})};
    enum exit_code code =
        parse_request(&session) ? search(&session) : complain(EXIT_BAD_INPUT, &session.error);
    if (!reports_finish(session.recorder, &session.error))
        code = complain(EXIT_COULD_NOT_RUN, &session.error);
    if (session.has_made_folder)
        rmdir(session.request.folder); /* which fails if anything was found */
    known_clear(&session.known);
    explore_report_clear(&session.report);
    return code;
}

static enum exit_code explore(const struct arguments *arguments)
{
    return launch(arguments, coordinate);
}

const struct cli_command explore_command = {
    "explore",
    NULL,
    "search a provider for defects with random scenarios",
    "Draws legal scenarios at random and runs them on one provider. Each failure is\n"
    "shrunk to a few steps, and written as a scenario to --out (default: findings).\n"
    "Shrinking comes on top of --duration.\n"
    "Exit codes: 0 nothing found, 1 a finding, 2 bad input, 3 could not run.",
    {OPTION_PROVIDER, OPTION_DOMAIN, OPTION_SEED, OPTION_DURATION, OPTION_SCENARIOS, OPTION_FOCUS,
     OPTION_OUT, OPTION_KNOWN, OPTION_NO_KNOWN, OPTION_FAIL_FAST, OPTION_SET, OPTION_CONFIG,
     OPTION_LIBFABRIC, OPTION_TIME_SCALE, OPTION_JSON, OPTION_RECORD, OPTION_TUI, OPTION_VERBOSE,
     OPTION_HELP},
    .run = explore};
