#include "cli.h"

#include "fabdiag/links/links.h"
#include "fabdiag/report/links.h"
#include "fabdiag/report/report.h"
#include "fabdiag/util/clock.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

struct session {
    const struct launch *launch;
    struct links_request request;
    struct reports *recorder;
    struct links_report *report;
    bool could_not_write;
    struct error error;
};

static bool parse_sample(const char *text, uint32_t *peers, struct error *error)
{
    struct quantity number = {.integer = MAX_RANKS};
    if (!text)
        return true;
    if (!text_equal(text, "all") && (!quantity_parse(text, &number, error) ||
                                     number.kind != QUANTITY_INTEGER || number.integer < 2))
        return error_set(error, "--sample takes 'all' or a number from 2 on, not '%s'", text);
    *peers = (uint32_t)SMALLER(number.integer, MAX_RANKS);
    return true;
}

static bool parse_limits(const struct arguments *arguments, struct link_limits *limits,
                         struct error *error)
{
    const char *bandwidth = option_value(arguments, OPTION_MIN_BANDWIDTH);
    const char *latency = option_value(arguments, OPTION_MAX_LATENCY);
    struct quantity time = {0};
    if (bandwidth && !quantity_parse_rate(bandwidth, &limits->least_bytes_per_s, error))
        return error_set(error, "--min-bandwidth: %s", error->text);
    if (latency &&
        (!quantity_parse(latency, &time, error) || time.kind != QUANTITY_TIME || !time.integer))
        return error_set(error, "--max-latency takes a time such as 5us, not '%s'", latency);
    limits->most_latency_us = (double)time.integer / MICROSECOND;
    return true;
}

static bool parse_request(struct session *session)
{
    static const enum option_id files[] = {OPTION_JSON, OPTION_CSV, OPTION_HTML};
    const struct arguments *arguments = session->launch->arguments;
    struct links_request *request = &session->request;
    struct error *error = &session->error;
    const char *recording = option_value(arguments, OPTION_RECORD);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *path = option_value(arguments, files[i]);
        if (path && !text_equal(path, "-") && !file_check_writable(path, error))
            return false;
    }
    return launch_parse_ranks(session->launch, &request->run.local_ranks, error) &&
           (request->run.local_ranks != 1 ||
            error_set(error, "a link needs two ends, so -n 2 at least")) &&
           parse_sample(option_value(arguments, OPTION_SAMPLE), &request->peers, error) &&
           parse_limits(arguments, &request->limits, error) &&
           (!recording || reports_add(session->recorder, "recording", recording, error));
}

static bool write_form(links_form *form, const struct links_report *report, const char *path,
                       struct error *error)
{
    char *text = links_render(form, report);
    bool ok = text_equal(path, "-")
                  ? (fputs(text, stdout) >= 0 && fflush(stdout) == 0) ||
                        error_set(error, "cannot write to standard output: %s", strerror(errno))
                  : file_replace(path, text, error);
    free(text);
    return ok;
}

/* At once, since a view may stay open for long after. */
static void write_files(struct session *session)
{
    static const struct {
        enum option_id option;
        links_form *form;
    } forms[] = {{OPTION_CSV, links_print_csv}, {OPTION_HTML, links_print_html}};
    const struct arguments *arguments = session->launch->arguments;
    struct error error;
    session->could_not_write =
        write_json(arguments, json_incref(session->report->json)) != EXIT_ALL_WELL;
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        const char *path = option_value(arguments, forms[i].option);
        if (path && !write_form(forms[i].form, session->report, path, &error))
            session->could_not_write = complain(EXIT_COULD_NOT_RUN, &error);
    }
}

static bool consume(void *context, const struct event *event)
{
    struct session *session = context;
    struct event_sink recorder = reports_sink(session->recorder);
    if (event->kind == EVENT_CASE_STARTED && session->launch->view_socket < 0 &&
        (option_value(session->launch->arguments, OPTION_VERBOSE) || isatty(STDERR_FILENO)))
        say_now(phrase("measuring %s", json_get_text(event->data, "id")).text);
    if (session->report && event->data == session->report->json)
        write_files(session);
    return recorder.consume(recorder.context, event);
}

static enum exit_code conclude(struct session *session, enum run_end end)
{
    if (session->report && prints_text(session->launch->arguments)) {
        if (session->launch->view_socket >= 0)
            launch_reclaim_terminal(session->launch);
        links_print_text(stdout, session->report);
    }
    if (end != RUN_FINISHED || !session->report)
        return launch_complain(session->launch, end, &session->error);
    if (session->could_not_write)
        return EXIT_COULD_NOT_RUN;
    if (session->report->suspects.all.count)
        return EXIT_FAILED;
    return links_has_measured_all(session->report) ? EXIT_ALL_WELL : EXIT_COULD_NOT_RUN;
}

static enum exit_code measure(struct session *session)
{
    json_t *providers;
    enum exit_code code = launch_choose_one_provider(session->launch, NULL, &providers);
    session->request.run.providers = providers;
    if (providers)
        code = conclude(session, links_run(session->launch->job, &session->request,
                                           (struct event_sink){consume, session}, &session->report,
                                           &session->error));
    json_decref(providers);
    return code;
}

static enum exit_code coordinate(const struct launch *launch)
{
    const struct arguments *arguments = launch->arguments;
    json_t *nics = option_list(arguments, OPTION_DOMAIN);
    struct session session = {launch,
                              {{.records = option_value(arguments, OPTION_RECORD) != NULL,
                                .command_line = arguments->command_line},
                               &arguments->params,
                               .nics = nics},
                              .recorder = reports_create((struct report_options){0})};
    enum exit_code code =
        parse_request(&session) ? measure(&session) : complain(EXIT_BAD_INPUT, &session.error);
    if (!reports_finish(session.recorder, &session.error))
        code = complain(EXIT_COULD_NOT_RUN, &session.error);
    links_report_free(session.report);
    json_decref(nics);
    return code;
}

static enum exit_code links(const struct arguments *arguments)
{
    return launch(arguments, coordinate);
}

const struct cli_command links_command = {
    "links",
    NULL,
    "find the bad node or link of an allocation",
    "Measures latency, bandwidth and integrity between the nodes of a job, on every\n"
    "NIC or on those of -d, retests what stands out, and names what to exclude.\n"
    "Start it with a launcher: srun --mpi=pmi2 fabdiag links\n"
    "Exit codes: 0 no suspect, 1 a suspect, 2 bad input, 3 could not run.",
    {OPTION_PROVIDER, OPTION_DOMAIN, OPTION_RANKS, OPTION_SAMPLE, OPTION_MIN_BANDWIDTH,
     OPTION_MAX_LATENCY, OPTION_SET, OPTION_CONFIG, OPTION_LIBFABRIC, OPTION_TIME_SCALE,
     OPTION_JSON, OPTION_CSV, OPTION_HTML, OPTION_RECORD, OPTION_TUI, OPTION_VERBOSE, OPTION_HELP},
    .run = links};
