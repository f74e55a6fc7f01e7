/* What the commands that run on a job do alike: joining it, and sharing the terminal with a view.
 */
#include "cli.h"

#include "outputs.h"

#include <string.h>
#include <unistd.h>

enum {
    MOST_REPEATS = 100000
};

static bool check_view(const struct launch *launch, struct error *error)
{
    const struct arguments *arguments = launch->arguments;
    bool wants_view = option_value(arguments, OPTION_TUI) != NULL;
    if (wants_view && !prints_text(arguments))
        return error_set(error, "--tui needs standard output, so give --json a file");
    if (wants_view && launch->view_socket < 0 && !tui_check_terminal(error))
        return error_set(
            error, "--tui cannot draw: %s. %s", error->text,
            job_task_count(launch->job) > 1 && !isatty(STDOUT_FILENO)
                ? "Use 'srun --pty', or attach with 'fabdiag top'"
                : "Leave it out, and watch with 'fabdiag top' or 'fabdiag top --batch'");
    return !option_value(arguments, OPTION_HOLD) || wants_view ||
           params_integer(&arguments->params, PARAM_VIEW_ATTACH) ||
           error_set(error,
                     "--hold needs --tui or view.attach, or nothing could let the run go on");
}

static bool check_recording(const struct arguments *arguments, struct error *error)
{
    return !text_equal(option_value(arguments, OPTION_RECORD), "-") ||
           error_set(error, "--record needs a file of its own, not '-'");
}

static void describe_launch(const struct launch *launch)
{
    const json_t *reasons = job_bootstrap_reasons(launch->job);
    for (size_t i = 0;
         option_value(launch->arguments, OPTION_VERBOSE) && i < json_array_size(reasons); i++)
        say_now(json_item_text(reasons, i));
    warn_of_misspelt_variables(true);
    if (!job_lacks_launcher(launch->job))
        return;
    char *line = text_copy("srun --mpi=pmi2");
    text_add_shell_word(&line, launch->arguments->program);
    char *advice = text_format("using this node only; for the whole allocation, run: %s %s", line,
                               launch->arguments->command_line);
    say_now(advice);
    free(advice);
    free(line);
}

static enum exit_code coordinate_job(struct launch launch)
{
    struct arguments arguments = *launch.arguments;
    arguments.job = launch.job;
    launch.arguments = &arguments;
    return launch.coordinate(&launch);
}

static enum exit_code take_part(struct launch *launch)
{
    const struct arguments *arguments = launch->arguments;
    struct job_options options;
    struct error error;
    enum exit_code code = EXIT_ALL_WELL; /* the coordinator's code is the job's */
    bool has_options = make_job_options(arguments, &options, &error);
    options.has_own_viewer = launch->view_socket >= 0;
    options.viewer_socket = launch->view_socket;
    options.echoes_logs &= !options.has_own_viewer;
    bool has_joined = has_options && job_join(&launch->job, &options, &error);
    if (launch->job && job_is_coordinator(launch->job))
        describe_launch(launch);
    if (has_joined && job_has_false_terminal(launch->job) && launch->view_socket < 0)
        setenv("TERM", "dumb", true);
    if (!has_joined)
        code = launch_complain(launch, RUN_BROKEN, &error);
    else if (!job_is_coordinator(launch->job))
        job_serve(launch->job);
    else if (!outputs_check(arguments, &error) || !check_view(launch, &error) ||
             !check_recording(arguments, &error))
        code = complain(EXIT_BAD_INPUT, &error);
    else
        code = coordinate_job(*launch);
    job_leave(launch->job);
    free((char *)options.libfabric);
    return code;
}

/* Under a launcher only task 0 has the terminal, and only it complains if it has none. */
enum exit_code launch(const struct arguments *arguments,
                      enum exit_code (*coordinate)(const struct launch *launch))
{
    struct launch self = {arguments, coordinate, .view_socket = -1};
    struct error later;
    return option_value(arguments, OPTION_TUI) && tui_check_terminal(&later)
               ? own_view_run(&self, take_part)
               : take_part(&self);
}

bool launch_parse_ranks(const struct launch *launch, uint32_t *ranks, struct error *error)
{
    uint64_t number = 0;
    if (!option_number(launch->arguments, OPTION_RANKS, 1, MAX_RANKS, &number, error))
        return false;
    if (number && job_task_count(launch->job) > 1)
        return error_set(
            error, "--ranks is for a start without a launcher; give the number to the launcher");
    *ranks = (uint32_t)number;
    return true;
}

bool launch_parse_repeats(const struct launch *launch, uint32_t *repeats, struct error *error)
{
    uint64_t number = 0;
    bool ok = option_number(launch->arguments, OPTION_REPEAT, 1, MOST_REPEATS, &number, error);
    *repeats = (uint32_t)number;
    return ok;
}

json_t *launch_choose_providers(const struct launch *launch, const char *domain,
                                struct error *error)
{
    const json_t *inventory = job_inventory(launch->job, error);
    return inventory ? job_choose_providers(launch->job, inventory,
                                            option_value(launch->arguments, OPTION_PROVIDER),
                                            domain, error)
                     : NULL;
}

enum exit_code launch_choose_one_provider(const struct launch *launch, const char *domain,
                                          json_t **providers)
{
    struct error error = {0};
    *providers = launch_choose_providers(launch, domain, &error);
    if (!*providers)
        return launch_complain(launch, RUN_BROKEN, &error);
    if (json_array_size(*providers) <= 1)
        return EXIT_ALL_WELL;
    json_decref(*providers);
    *providers = NULL;
    say_now("this command tests one provider at a time");
    return EXIT_BAD_INPUT;
}

char *launch_rerun_command(const struct launch *launch)
{
    static const enum option_id kept[] = {OPTION_DOMAIN,    OPTION_RANKS, OPTION_SET,
                                          OPTION_LIBFABRIC, OPTION_LIKE,  OPTION_TIME_SCALE,
                                          OPTION_KNOWN,     OPTION_STRICT};
    const struct arguments *arguments = launch->arguments;
    char *command = job_launch_command(launch->job);
    text_add_shell_word(&command, arguments->program);
    text_add_shell_word(&command, "run");
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        option_repeat(arguments, kept[i], &command);
    for (int i = 0; i < PARAM_COUNT; i++) {
        if (!arguments->params.values[i].is_ambient)
            continue;
        text_add_shell_word(&command, "--set");
        text_add_shell_word(
            &command,
            phrase("%s=%s", param_specs[i].name, params_shown_text(&arguments->params, i)).text);
    }
    return command;
}

void launch_reclaim_terminal(const struct launch *launch)
{
    job_dismiss(launch->job);
    if (launch->view_socket >= 0)
        own_view_await_closing(launch->view_socket);
}

enum exit_code launch_complain(const struct launch *launch, enum run_end end,
                               const struct error *error)
{
    int signal_number = launch->job ? job_signal(launch->job) : 0;
    return complain(signal_number             ? EXIT_AFTER_SIGNAL + signal_number
                    : end == RUN_BAD_SCENARIO ? EXIT_BAD_INPUT
                                              : EXIT_COULD_NOT_RUN,
                    error);
}
