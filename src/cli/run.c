#include "cli.h"

#include "fabdiag/compare/compare.h"
#include "fabdiag/report/comparison.h"
#include "fabdiag/report/report.h"
#include "fabdiag/results/results.h"
#include "fabdiag/util/proc.h"

#include <unistd.h>

struct session {
    const struct launch *launch;
    const struct arguments *arguments;
    const struct rerun *rerun;
    const char *format;
    struct selection selection;
    struct known_list known;
    struct run_request request;
    struct reports *reports;
    struct baseline *baseline;
    double tolerance;
    struct error error;
};

static bool add_reports(struct session *session)
{
    static const struct {
        enum option_id option;
        const char *format;
    } files[] = {{OPTION_JSON, "json"},
                 {OPTION_JUNIT, "junit"},
                 {OPTION_HTML, "html"},
                 {OPTION_RECORD, "recording"}};
    const struct arguments *arguments = session->arguments;
    const char *format = option_value(arguments, OPTION_FORMAT);
    if (format && text_index(live_formats, format) < 0)
        return error_set(&session->error, "there is no format '%s'%s", format,
                         text_suggest(format, live_formats).text);
    session->format = format ? format : isatty(STDOUT_FILENO) ? "pretty" : "tap";
    bool ok = !prints_text(arguments) || session->launch->view_socket >= 0 ||
              reports_add(session->reports, session->format, "-", &session->error);
    for (size_t i = 0; ok && i < COUNT_OF(files); i++) {
        const char *path = option_value(arguments, files[i].option);
        ok = !path || reports_add(session->reports, files[i].format, path, &session->error);
    }
    return ok;
}

static bool load_baseline(struct session *session)
{
    const char *path = option_value(session->arguments, OPTION_BASELINE);
    if (!path && option_value(session->arguments, OPTION_TOLERANCE))
        return error_set(&session->error, "--tolerance needs --baseline");
    json_t *results = path ? results_load(path, &session->error) : NULL;
    session->baseline =
        results
            ? baseline_create(results, path, earlier_find_omissions(results, session->arguments))
            : NULL;
    return (!path || results) &&
           parse_tolerance(session->arguments, &session->tolerance, &session->error);
}

/* The baseline marks each result before any reporter sees it. */
static bool consume(void *context, const struct event *event)
{
    struct session *session = context;
    struct event_sink reports = reports_sink(session->reports);
    if (session->baseline && event->kind == EVENT_CASE_ENDED)
        baseline_mark(session->baseline, session->request.providers, event->data);
    return reports.consume(reports.context, event);
}

static struct reports *create_reports(const struct arguments *arguments)
{
    return reports_create((struct report_options){option_value(arguments, OPTION_VERBOSE) != NULL});
}

/* The view has the terminal until the person closes it, and the report comes after that. */
static void report_after_view(struct session *session)
{
    launch_reclaim_terminal(session->launch);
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

static enum exit_code code_against_baseline(const struct session *session)
{
    json_t *comparison =
        baseline_compare(session->baseline, reports_results(session->reports), session->tolerance);
    if (prints_text(session->arguments))
        comparison_print_regressions(stdout, comparison,
                                     text_equal(session->format, "tap") ? "# " : "");
    enum exit_code code = code_of_comparison(comparison);
    json_decref(comparison);
    return code;
}

static enum exit_code code_of_results(const struct session *session)
{
    struct verdict_counts summary = results_decode(reports_results(session->reports)).summary;
    if (session->baseline)
        return code_against_baseline(session);
    if (summary.of[VERDICT_FAIL])
        return EXIT_FAILED;
    const json_t *skipped = rerun_find_skipped(session->rerun, reports_results(session->reports));
    if (skipped) {
        say_now(phrase("%.200s had failed and is now skipped, so it may still be broken",
                       result_decode(skipped).id)
                    .text);
        return EXIT_COULD_NOT_RUN;
    }
    return session->request.strict && !summary.of[VERDICT_PASS] ? EXIT_COULD_NOT_RUN
                                                                : EXIT_ALL_WELL;
}

static enum exit_code run_cases(struct session *session)
{
    struct run_request *request = &session->request;
    struct job *job = session->launch->job;
    json_t *providers = launch_choose_providers(session->launch, request->domain, &session->error);
    char *rerun_command = launch_rerun_command(session->launch);
    request->providers = providers;
    request->rerun_command = rerun_command;
    struct coordinator *run =
        providers ? run_open(job, request, (struct event_sink){consume, session}, &session->error)
                  : NULL;
    enum run_end end = run ? run_close(run) : RUN_BROKEN;
    free(rerun_command);
    json_decref(providers);
    if (session->launch->view_socket >= 0 && reports_results(session->reports))
        report_after_view(session);
    return end == RUN_FINISHED ? code_of_results(session)
                               : launch_complain(session->launch, end, &session->error);
}

static enum exit_code run_selection(const struct launch *launch, const struct rerun *rerun)
{
    const struct arguments *arguments = launch->arguments;
    struct session *session = &(struct session){launch, arguments, .rerun = rerun};
    json_t *overrides = NULL;
    session->reports = create_reports(arguments);
    session->request =
        (struct run_request){&session->selection,
                             &session->known,
                             .domain = option_value(arguments, OPTION_DOMAIN),
                             .only = rerun->only,
                             .strict = option_value(arguments, OPTION_STRICT) != NULL,
                             .fails_fast = option_value(arguments, OPTION_FAIL_FAST) != NULL,
                             .starts_held = option_value(arguments, OPTION_HOLD) != NULL,
                             .records = option_value(arguments, OPTION_RECORD) != NULL,
                             .command_line = arguments->command_line};

    enum exit_code code = EXIT_BAD_INPUT;
    if (load_selection(arguments, false, &session->selection, &overrides)) {
        session->request.overrides = overrides;
        code = launch_parse_ranks(launch, &session->request.local_ranks, &session->error) &&
                       check_memory(session) &&
                       launch_parse_repeats(launch, &session->request.repeats, &session->error) &&
                       load_baseline(session) &&
                       load_known(arguments, &session->known, &session->error) &&
                       add_reports(session)
                   ? run_cases(session)
                   : complain(EXIT_BAD_INPUT, &session->error);
    }
    if (!reports_finish(session->reports, &session->error))
        code = complain(EXIT_COULD_NOT_RUN, &session->error);
    baseline_free(session->baseline);
    known_clear(&session->known);
    selection_clear(&session->selection);
    json_decref(overrides);
    return code;
}

static enum exit_code coordinate(const struct launch *launch)
{
    if (!option_value(launch->arguments, OPTION_RERUN))
        return run_selection(launch, &(struct rerun){0});
    struct arguments arguments = arguments_copy(launch->arguments);
    struct launch narrowed = *launch;
    narrowed.arguments = &arguments;
    struct rerun rerun = {0};
    struct error error;
    enum exit_code code = EXIT_ALL_WELL;
    if (!rerun_prepare(&rerun, &arguments, &error))
        code = complain(EXIT_BAD_INPUT, &error);
    else if (json_object_size(rerun.only))
        code = run_selection(&narrowed, &rerun);
    else
        say_now("every case of those results has run and none has failed, so there is nothing to "
                "rerun");
    arguments_clear(&arguments);
    rerun_clear(&rerun);
    return code;
}

static enum exit_code run(const struct arguments *arguments)
{
    return launch(arguments, coordinate);
}

const struct cli_command run_command = {
    "run",
    "[FILE | DIR | NAME]...",
    "run scenarios on a provider",
    "Runs scenario files, folders of them, or library scenarios by name or folder.\n"
    "With none, it runs the whole library but perf/ and what is tagged slow.\n"
    "Exit codes: 0 nothing failed, 1 something did, 2 bad input, 3 could not run.",
    {OPTION_PROVIDER,   OPTION_DOMAIN,    OPTION_RANKS,  OPTION_TAG,       OPTION_CASE,
     OPTION_DEFINE,     OPTION_SET,       OPTION_CONFIG, OPTION_LIBFABRIC, OPTION_LIKE,
     OPTION_TIME_SCALE, OPTION_KNOWN,     OPTION_STRICT, OPTION_FAIL_FAST, OPTION_REPEAT,
     OPTION_BASELINE,   OPTION_TOLERANCE, OPTION_RERUN,  OPTION_FORMAT,    OPTION_JSON,
     OPTION_JUNIT,      OPTION_HTML,      OPTION_RECORD, OPTION_TUI,       OPTION_HOLD,
     OPTION_VERBOSE,    OPTION_HELP},
    .run = run};
