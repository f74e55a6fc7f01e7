#include "cli.h"

#include "fabdiag/doctor/doctor.h"
#include "fabdiag/links/links.h"
#include "fabdiag/providers/providers.h"
#include "fabdiag/report/doctor.h"
#include "fabdiag/report/report.h"

#include <string.h>

struct session {
    const struct launch *launch;
    const struct arguments *arguments;
    struct selection smoke_set;
    struct known_list known;
    json_t *providers;
    struct triage triage;
    struct error error;
};

/* Standard output, after a stage's lines have been set apart; NULL if it is taken. */
static FILE *next_part(const struct session *session)
{
    if (!prints_text(session->arguments))
        return NULL;
    if (session->triage.doctor)
        putchar('\n');
    return stdout;
}

static bool prepare(struct session *session)
{
    const char *provider = option_value(session->arguments, OPTION_PROVIDER);
    struct selection_request request = {.tags = json_pack("[s]", "smoke")};
    selection_load(&request, &session->smoke_set);
    json_decref(request.tags);
    if (session->smoke_set.errors.count) {
        session->error = session->smoke_set.errors.items[0];
        return false;
    }
    if (provider && (strpbrk(provider, ", ") || text_equal(provider, "all")))
        return error_set(&session->error, "triage tests one provider at a time");
    return load_known(session->arguments, &session->known, &session->error) &&
           check_json_writable(session->arguments, &session->error);
}

/* A node may lack the provider, the coordinator's too, so its entry is only a name. */
static bool check_nodes(struct session *session)
{
    struct job *job = session->launch->job;
    struct doctor_report *report =
        doctor_check(job, option_value(session->arguments, OPTION_PROVIDER),
                     option_value(session->arguments, OPTION_DOMAIN), &session->error);
    if (report && next_part(session))
        doctor_print_text(stdout, report, !option_value(session->arguments, OPTION_VERBOSE));
    fflush(stdout);
    session->triage.doctor = report;
    const json_t *inventory = report ? job_inventory(job, &session->error) : NULL;
    session->providers =
        inventory
            ? job_choose_providers(job, inventory, json_item_text(report->providers, 0),
                                   option_value(session->arguments, OPTION_DOMAIN), &session->error)
            : NULL;
    return session->providers != NULL;
}

static bool ignore_event(void *context, const struct event *event)
{
    (void)context;
    (void)event;
    return true;
}

static bool measure_links(struct session *session)
{
    const char *provider = json_get_text(json_array_get(session->providers, 0), "provider");
    if (json_array_size(session->triage.doctor->hosts) < 2 ||
        provider_traits(provider).node_local) {
        if (next_part(session))
            puts(provider_traits(provider).node_local
                     ? "Links: none, since the provider cannot cross nodes"
                     : "Links: none, since there is one node");
        return true;
    }
    json_t *nics = option_list(session->arguments, OPTION_DOMAIN);
    struct links_request request = {{.providers = session->providers,
                                     .is_unlisted = true,
                                     .command_line = session->arguments->command_line},
                                    &session->arguments->params,
                                    .nics = nics};
    enum run_end end =
        links_run(session->launch->job, &request, (struct event_sink){ignore_event, NULL},
                  &session->triage.links, &session->error);
    json_decref(nics);
    if (session->triage.links && next_part(session))
        triage_print_links(stdout, session->triage.links);
    fflush(stdout);
    return end == RUN_FINISHED;
}

/* Last, and away from the suspects, where each case would only wait for its deadlines. */
static bool run_smoke_set(struct session *session)
{
    struct job *job = session->launch->job;
    struct conclusion so_far = triage_conclude(&session->triage);
    job_avoid_hosts(job, so_far.excluded);
    conclusion_clear(&so_far);
    char *rerun_command = launch_rerun_command(session->launch);
    struct run_request request = {&session->smoke_set,
                                  &session->known,
                                  session->providers,
                                  option_value(session->arguments, OPTION_DOMAIN),
                                  .is_unlisted = true,
                                  .command_line = session->arguments->command_line,
                                  .rerun_command = rerun_command};
    struct reports *reports = reports_create((struct report_options){0});
    struct coordinator *run = run_open(job, &request, reports_sink(reports), &session->error);
    enum run_end end = run ? run_close(run) : RUN_BROKEN;
    session->triage.smoke = json_deep_copy(reports_results(reports));
    struct error none;
    reports_finish(reports, &none);
    free(rerun_command);
    if (session->triage.smoke && next_part(session))
        triage_print_smoke(stdout, session->triage.smoke);
    return end == RUN_FINISHED;
}

/* A setting that is wrong everywhere, or a fabric that is dead, would fail all that follows. */
static bool is_worth_going_on(const struct session *session)
{
    struct conclusion so_far = triage_conclude(&session->triage);
    bool is_worth = so_far.verdict != TRIAGE_SETTING && so_far.verdict != TRIAGE_FABRIC;
    conclusion_clear(&so_far);
    return is_worth;
}

static enum exit_code run_stages(struct session *session)
{
    bool ok = check_nodes(session) && (!is_worth_going_on(session) || measure_links(session)) &&
              (!is_worth_going_on(session) || run_smoke_set(session));
    session->triage.stopped = ok ? NULL : session->error.text;
    session->triage.lost_host = ok ? NULL : job_lost_host(session->launch->job);
    if (session->triage.doctor && !session->providers && next_part(session))
        puts("Links and smoke: not tested, since the node that leads the job lacks the provider.\n"
             "Run triage again once that is mended, or without that node.");
    struct conclusion conclusion = triage_conclude(&session->triage);
    if (next_part(session))
        triage_print_conclusion(stdout, &conclusion);
    enum triage_verdict verdict = conclusion.verdict;
    enum exit_code code =
        write_json(session->arguments, triage_encode(&session->triage, &conclusion));
    conclusion_clear(&conclusion);
    if (verdict == TRIAGE_UNFINISHED || job_signal(session->launch->job))
        return launch_complain(session->launch, RUN_BROKEN, &session->error);
    return code == EXIT_ALL_WELL && verdict != TRIAGE_HEALTHY ? EXIT_FAILED : code;
}

static enum exit_code coordinate(const struct launch *launch)
{
    struct session session = {launch, .arguments = launch->arguments};
    enum exit_code code =
        prepare(&session) ? run_stages(&session) : complain(EXIT_BAD_INPUT, &session.error);
    json_decref(session.providers);
    doctor_report_free(session.triage.doctor);
    links_report_free(session.triage.links);
    json_decref(session.triage.smoke);
    known_clear(&session.known);
    selection_clear(&session.smoke_set);
    return code;
}

static enum exit_code triage(const struct arguments *arguments)
{
    return launch(arguments, coordinate);
}

const struct cli_command triage_command = {
    "triage",
    NULL,
    "find what is wrong with an allocation, in one go",
    "Runs doctor, links and the smoke scenarios, and ends in one conclusion: the\n"
    "nodes to exclude, or the setting to change.\n"
    "Start it with a launcher: srun --mpi=pmi2 fabdiag triage\n"
    "Exit codes: 0 nothing is broken, 1 something is, 2 bad input, 3 could not run.",
    {OPTION_PROVIDER, OPTION_DOMAIN, OPTION_SET, OPTION_CONFIG, OPTION_LIBFABRIC, OPTION_LIKE,
     OPTION_TIME_SCALE, OPTION_KNOWN, OPTION_JSON, OPTION_VERBOSE, OPTION_HELP},
    .run = triage};
