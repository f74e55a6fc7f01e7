#include "cli.h"

#include "fabdiag/launch/launcher.h"
#include "fabdiag/report/stacks.h"
#include "fabdiag/stacks/stacks.h"
#include "outputs.h"

struct session {
    const struct arguments *arguments;
    enum exit_code code_of_writing;
};

static bool check(void *context, struct error *error)
{
    const struct arguments *arguments = ((struct session *)context)->arguments;
    if (arguments->operands.count != 1 || !*arguments->operands.items[0])
        return error_set(error,
                         "stacks needs one program's name or process id: fabdiag stacks app");
    if (launcher_own_task() >= 0 && stacks_target_is_id(arguments->operands.items[0]))
        return error_set(error,
                         "a process id is one node's; under a launcher, give the program's name");
    return outputs_check(arguments, error) && check_json_writable(arguments, error);
}

static void report(void *context, const json_t *document)
{
    struct session *session = context;
    const struct arguments *arguments = session->arguments;
    if (prints_text(arguments))
        stacks_print_text(stdout, document, option_value(arguments, OPTION_VERBOSE));
    if (launcher_is_missing() && !json_get_flag(document, "complete"))
        say_now("only this node was read; for all, run: srun --overlap --mpi=pmi2 "
                "--ntasks-per-node=1 fabdiag stacks NAME");
    session->code_of_writing = write_json(arguments, json_incref((json_t *)document));
}

static enum exit_code stacks(const struct arguments *arguments)
{
    struct session session = {arguments, EXIT_ALL_WELL};
    struct job_options options = {.params = &arguments->params, .warn = say_now};
    struct stacks_request request = {&options,
                                     arguments->operands.count ? arguments->operands.items[0] : "",
                                     option_value(arguments, OPTION_RUN),
                                     check,
                                     report,
                                     &session};
    struct stacks_outcome outcome;
    stacks_run(&request, &outcome);
    if (outcome.signal_number)
        return EXIT_AFTER_SIGNAL + outcome.signal_number;
    switch (outcome.ending) {
    case STACKS_SERVED:
    case STACKS_READ:
        return session.code_of_writing;
    case STACKS_BAD_REQUEST:
        return complain(EXIT_BAD_INPUT, &outcome.error);
    case STACKS_INCOMPLETE:
    case STACKS_BROKEN:
        break;
    }
    return complain(EXIT_COULD_NOT_RUN, &outcome.error);
}

const struct cli_command stacks_command = {
    "stacks",
    "PID|NAME",
    "say where each rank of a running job is, down to the source line",
    "Reads the stacks of a job that is already running, and merges equal ones. It\n"
    "needs no root and no rebuild, and the job runs on. For a job on several nodes:\n"
    "  srun --overlap --jobid=JOB --mpi=pmi2 -N NODES fabdiag stacks app\n"
    "Exit codes: 0 stacks were read, 2 no such process, 3 some could not be read.",
    {OPTION_RUN, OPTION_JSON, OPTION_SET, OPTION_CONFIG, OPTION_VERBOSE, OPTION_HELP},
    .run = stacks};
