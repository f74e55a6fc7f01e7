#include "cli.h"

#include "fabdiag/doctor/doctor.h"
#include "fabdiag/report/doctor.h"

static enum exit_code coordinate(const struct launch *launch)
{
    const struct arguments *arguments = launch->arguments;
    struct error error;
    if (!check_json_writable(arguments, &error))
        return complain(EXIT_BAD_INPUT, &error);
    struct doctor_report *report =
        doctor_check(launch->job, option_value(arguments, OPTION_PROVIDER),
                     option_value(arguments, OPTION_DOMAIN), &error);
    if (!report)
        return launch_complain(launch, RUN_BROKEN, &error);
    if (prints_text(arguments))
        doctor_print_text(stdout, report, false);
    bool has_failed = report->counts[HEALTH_FAIL] > 0;
    enum exit_code code = write_json(arguments, doctor_report_encode(report));
    doctor_report_free(report);
    return code == EXIT_ALL_WELL && has_failed ? EXIT_FAILED : code;
}

static enum exit_code doctor(const struct arguments *arguments)
{
    return launch(arguments, coordinate);
}

const struct cli_command doctor_command = {
    "doctor",
    NULL,
    "check the health and settings of each node",
    "Checks libfabric, its variables, limits, NICs and a transfer within the node,\n"
    "and says what to do about each finding. Under a launcher it checks every node,\n"
    "and shows the odd one out.\n"
    "Exit codes: 0 no check failed, 1 one did, 2 bad input, 3 could not run.",
    {OPTION_PROVIDER, OPTION_DOMAIN, OPTION_SET, OPTION_CONFIG, OPTION_LIBFABRIC, OPTION_LIKE,
     OPTION_TIME_SCALE, OPTION_JSON, OPTION_VERBOSE, OPTION_HELP},
    .run = doctor};
