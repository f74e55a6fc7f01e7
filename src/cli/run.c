#include "cli.h"

#include "fabdiag/report/report.h"
#include "fabdiag/util/proc.h"

#include <unistd.h>

struct session {
    const struct arguments *arguments;
    int view_socket; /* -1 without a view of its own */
    const char *format;
    struct job *job;
    struct selection selection;
    struct known_list known;
    struct run_request request;
    struct reports *reports;
    struct error error;
};

static bool parse_ranks(struct session *session)
{
    const char *text = option_value(session->arguments, OPTION_RANKS);
    struct quantity ranks = {0};
    if (text && (!quantity_parse(text, &ranks, &session->error) || ranks.kind != QUANTITY_INTEGER ||
                 ranks.integer < 1 || ranks.integer > MAX_RANKS))
        return error_set(&session->error, "--ranks takes a number from 1 to %d, not '%s'",
                         MAX_RANKS, text);
    if (text && job_task_count(session->job) > 1)
        return error_set(
            &session->error,
            "--ranks is for a start without a launcher; give the number to the launcher");
    session->request.local_ranks = (uint32_t)ranks.integer;
    return true;
}

static bool check_view(struct session *session)
{
    const struct arguments *arguments = session->arguments;
    bool wants_view = option_value(arguments, OPTION_TUI) != NULL;
    if (wants_view && !prints_text(arguments))
        return error_set(&session->error, "--tui needs standard output, so give --json a file");
    if (wants_view && session->view_socket < 0 && !tui_check_terminal(&session->error))
        return error_set(
            &session->error, "--tui cannot draw: %s. %s", session->error.text,
            job_task_count(session->job) > 1 && !isatty(STDOUT_FILENO)
                ? "Use 'srun --pty', or attach with 'fabdiag top'"
                : "Leave it out, and watch with 'fabdiag top' or 'fabdiag top --batch'");
    return !option_value(arguments, OPTION_HOLD) || wants_view ||
           params_integer(&arguments->params, PARAM_VIEW_ATTACH) ||
           error_set(&session->error,
                     "--hold needs --tui or view.attach, or nothing could let the run go on");
}

static bool add_reports(struct session *session)
{
    const struct arguments *arguments = session->arguments;
    const char *format = option_value(arguments, OPTION_FORMAT);
    const char *json = option_value(arguments, OPTION_JSON);
    const char *recording = option_value(arguments, OPTION_RECORD);
    if (format && text_index(live_formats, format) < 0)
        return error_set(&session->error, "there is no format '%s'%s", format,
                         text_suggest(format, live_formats).text);
    if (text_equal(recording, "-") || text_equal(recording, json))
        return error_set(&session->error, "--record needs a file of its own, not '%s'", recording);
    session->format = format ? format : isatty(STDOUT_FILENO) ? "pretty" : "tap";
    return (!prints_text(arguments) || session->view_socket >= 0 ||
            reports_add(session->reports, session->format, "-", &session->error)) &&
           (!json || reports_add(session->reports, "json", json, &session->error)) &&
           (!recording || reports_add(session->reports, "recording", recording, &session->error));
}

static struct reports *create_reports(const struct arguments *arguments)
{
    return reports_create((struct report_options){option_value(arguments, OPTION_VERBOSE) != NULL});
}

/* The view has the terminal until the person closes it, and the report comes after that. */
static void report_after_view(struct session *session)
{
    job_leave(session->job);
    session->job = NULL;
    own_view_await_closing(session->view_socket);
    struct reports *late = create_reports(session->arguments);
    struct error none;
    if (reports_add(late, session->format, "-", &none))
        reports_retell(late, reports_results(session->reports));
    reports_finish(late, &none);
}

static bool check_memory(struct session *session)
{
    double available = (double)proc_available_memory_bytes();
    ARRAY_EACH(selected, session->selection.cases)
        if (available > 0 && selected->most_bytes > available)
            return error_at(
                &session->error, selected->most_bytes_position,
                "buffers of %.0f MiB exceed the limit of this node's free memory, %.0f MiB",
                selected->most_bytes / (1 << 20), available / (1 << 20));
    return true;
}

static char *make_rerun_command(const struct session *session)
{
    static const enum option_id kept[] = {OPTION_DOMAIN,    OPTION_RANKS,      OPTION_SET,
                                          OPTION_LIBFABRIC, OPTION_TIME_SCALE, OPTION_KNOWN,
                                          OPTION_STRICT};
    char *command = job_launch_command(session->job);
    text_add_shell_word(&command, session->arguments->program);
    text_add_shell_word(&command, "run");
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        option_repeat(session->arguments, kept[i], &command);
    for (int i = 0; i < PARAM_COUNT; i++) {
        const struct param_value *value = &session->arguments->params.values[i];
        if (!text_equal(value->source, PARAM_FROM_ENVIRONMENT))
            continue;
        text_add_shell_word(&command, "--set");
        text_add_shell_word(&command, phrase("%s=%s", param_specs[i].name, value->text).text);
    }
    return command;
}

static enum exit_code code_of_results(const struct session *session)
{
    const json_t *summary = json_object_get(reports_results(session->reports), "summary");
    if (json_get_integer(summary, "fail"))
        return EXIT_FAILED;
    return session->request.strict && !json_get_integer(summary, "pass") ? EXIT_COULD_NOT_RUN
                                                                         : EXIT_ALL_WELL;
}

static enum exit_code run_cases(struct session *session)
{
    struct run_request *request = &session->request;
    const json_t *inventory = job_inventory(session->job, &session->error);
    json_t *providers =
        inventory ? job_choose_providers(session->job, inventory,
                                         option_value(session->arguments, OPTION_PROVIDER),
                                         request->domain, &session->error)
                  : NULL;
    char *rerun_command = make_rerun_command(session);
    request->providers = providers;
    request->rerun_command = rerun_command;
    enum run_end end =
        providers ? job_run(session->job, request, reports_sink(session->reports), &session->error)
                  : RUN_BROKEN;
    free(rerun_command);
    json_decref(providers);
    int signal_number = job_signal(session->job);
    if (session->view_socket >= 0 && reports_results(session->reports))
        report_after_view(session);
    if (end == RUN_FINISHED)
        return code_of_results(session);
    if (signal_number)
        return complain(EXIT_AFTER_SIGNAL + signal_number, &session->error);
    return complain(end == RUN_BAD_SCENARIO ? EXIT_BAD_INPUT : EXIT_COULD_NOT_RUN, &session->error);
}

static void describe_launch(const struct session *session)
{
    const json_t *reasons = job_bootstrap_reasons(session->job);
    for (size_t i = 0;
         option_value(session->arguments, OPTION_VERBOSE) && i < json_array_size(reasons); i++)
        fprintf(stderr, "fabdiag: %s\n", json_string_value(json_array_get(reasons, i)));
    if (getenv("SLURM_JOB_ID") && !getenv("SLURM_STEP_NUM_TASKS") && !getenv("PMI_FD"))
        fputs("fabdiag: using this node only; for the whole allocation, run: srun --mpi=pmi2 "
              "fabdiag run ...\n",
              stderr);
}

static enum exit_code coordinate(struct session *session)
{
    const struct arguments *arguments = session->arguments;
    json_t *overrides = NULL;
    session->reports = create_reports(arguments);
    session->request =
        (struct run_request){&session->selection,
                             &session->known,
                             .domain = option_value(arguments, OPTION_DOMAIN),
                             .strict = option_value(arguments, OPTION_STRICT) != NULL,
                             .fails_fast = option_value(arguments, OPTION_FAIL_FAST) != NULL,
                             .starts_held = option_value(arguments, OPTION_HOLD) != NULL,
                             .records = option_value(arguments, OPTION_RECORD) != NULL,
                             .command_line = arguments->command_line};
    describe_launch(session);
    enum exit_code code = EXIT_BAD_INPUT;
    if (load_selection(arguments, false, &session->selection, &overrides)) {
        session->request.overrides = overrides;
        code = check_view(session) && parse_ranks(session) && check_memory(session) &&
                       load_known(arguments, &session->known, &session->error) &&
                       add_reports(session)
                   ? run_cases(session)
                   : complain(EXIT_BAD_INPUT, &session->error);
    }
    if (!reports_finish(session->reports, &session->error))
        code = complain(EXIT_COULD_NOT_RUN, &session->error);
    known_clear(&session->known);
    selection_clear(&session->selection);
    json_decref(overrides);
    return code;
}

static enum exit_code run_job(const struct arguments *arguments, int view_socket)
{
    struct session session = {arguments, .view_socket = view_socket};
    struct job_options options;
    enum exit_code code = EXIT_ALL_WELL; /* the coordinator's code is the job's */
    bool has_options = make_job_options(arguments, &options, &session.error);
    options.has_own_viewer = view_socket >= 0;
    options.viewer_socket = view_socket;
    options.echoes_logs &= !options.has_own_viewer;
    if (!has_options || !(session.job = job_join(&options, &session.error)))
        code = complain(EXIT_COULD_NOT_RUN, &session.error);
    else if (job_is_coordinator(session.job))
        code = coordinate(&session);
    else
        job_serve(session.job);
    job_leave(session.job);
    free((char *)options.libfabric);
    return code;
}

/* Under a launcher only task 0 has the terminal, and only it complains if it has none. */
static enum exit_code run(const struct arguments *arguments)
{
    struct error later;
    return option_value(arguments, OPTION_TUI) && tui_check_terminal(&later)
               ? own_view_run(arguments, run_job)
               : run_job(arguments, -1);
}

const struct cli_command run_command = {
    "run",
    "[FILE | DIR | NAME]...",
    "run scenarios on a provider",
    "Runs scenario files, folders of them, or library scenarios by name or folder.\n"
    "With none, it runs the whole library but perf/ and what is tagged slow.\n"
    "Exit codes: 0 nothing failed, 1 something did, 2 bad input, 3 could not run.",
    {OPTION_PROVIDER, OPTION_DOMAIN, OPTION_RANKS, OPTION_TAG, OPTION_CASE, OPTION_DEFINE,
     OPTION_SET, OPTION_LIBFABRIC, OPTION_TIME_SCALE, OPTION_KNOWN, OPTION_STRICT, OPTION_FAIL_FAST,
     OPTION_FORMAT, OPTION_JSON, OPTION_RECORD, OPTION_TUI, OPTION_HOLD, OPTION_VERBOSE,
     OPTION_HELP},
    run};
