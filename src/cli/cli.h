/* cli.h - commands and their options. One table of options serves parsing and --help alike. */
#ifndef FABDIAG_CLI_CLI_H
#define FABDIAG_CLI_CLI_H

#include "fabdiag/compare/compare.h"
#include "fabdiag/run/run.h"
#include "fabdiag/tui/tui.h"

enum exit_code {
    EXIT_ALL_WELL = 0,
    EXIT_FAILED = 1,
    EXIT_BAD_INPUT = 2,
    EXIT_COULD_NOT_RUN = 3,
    EXIT_AFTER_SIGNAL = 128, /* plus its number, as shells have it */
};

enum option_id {
    OPTION_END,
    OPTION_PROVIDER,
    OPTION_DOMAIN,
    OPTION_RANKS,
    OPTION_TAG,
    OPTION_CASE,
    OPTION_DEFINE,
    OPTION_SET,
    OPTION_CONFIG,
    OPTION_LIBFABRIC,
    OPTION_LIKE,
    OPTION_TIME_SCALE,
    OPTION_KNOWN,
    OPTION_STRICT,
    OPTION_FAIL_FAST,
    OPTION_REPEAT,
    OPTION_BASELINE,
    OPTION_RERUN,
    OPTION_TOLERANCE,
    OPTION_FORMAT,
    OPTION_COMPARE_FORMAT,
    OPTION_JSON,
    OPTION_JUNIT,
    OPTION_CSV,
    OPTION_HTML,
    OPTION_SAMPLE,
    OPTION_MIN_BANDWIDTH,
    OPTION_MAX_LATENCY,
    OPTION_RECORD,
    OPTION_STALL,
    OPTION_ON_STALL,
    OPTION_ON_LOST_NODE,
    OPTION_TUI,
    OPTION_SEED,
    OPTION_DURATION,
    OPTION_SCENARIOS,
    OPTION_NO_KNOWN,
    OPTION_FOCUS,
    OPTION_OUT,
    OPTION_HOLD,
    OPTION_RUN,
    OPTION_NICS,
    OPTION_BATCH,
    OPTION_DELAY,
    OPTION_ITERATIONS,
    OPTION_CASES,
    OPTION_VERBOSE,
    OPTION_HELP,
    OPTION_COUNT,
};

struct arguments {
    const char *program;
    char *command_line;                       /* from the command's name on */
    ARRAY(const char *) values[OPTION_COUNT]; /* in order; "" for an option that takes none */
    ARRAY(const char *) operands;
    char *like_folder;    /* of the libfabric that --like has found */
    struct params params; /* with --set and --time-scale applied */
    struct job *job;      /* once it is joined, so that long work can keep it alive */
};

struct cli_command {
    const char *name;
    const char *operands; /* for the usage line; NULL if it takes none */
    const char *summary;
    const char *description;
    enum option_id options[OPTION_COUNT];
    enum exit_code (*run)(const struct arguments *arguments);
    bool takes_program; /* so the options after the first operand are that program's */
};

extern const struct cli_command run_command, links_command, top_command, list_command, lint_command,
    info_command, params_command, doctor_command, triage_command, compare_command, watch_command,
    explore_command, report_command, stacks_command;

/* `words` starts with the command's name. Call arguments_clear either way. */
bool arguments_parse(const struct cli_command *command, int count, char **words,
                     struct arguments *arguments, struct error *error);
/* With lists of its own, which borrow the same texts. */
struct arguments arguments_copy(const struct arguments *arguments);
void arguments_clear(struct arguments *arguments);
void print_help(const struct cli_command *command);

/* The last value given, or NULL. */
const char *option_value(const struct arguments *arguments, enum option_id option);
/* All its values, split at commas, as an array that the caller owns. */
json_t *option_list(const struct arguments *arguments, enum option_id option);
/* These leave the result as it is if the option is not given. A time without a unit is in seconds.
 */
bool option_number(const struct arguments *arguments, enum option_id option, uint64_t lowest,
                   uint64_t highest, uint64_t *number, struct error *error);
bool option_time(const struct arguments *arguments, enum option_id option, int64_t shortest_ns,
                 int64_t *time_ns, struct error *error);
/* Appends the option to a command line, as often as it was given. */
void option_repeat(const struct arguments *arguments, enum option_id option, char **command);

/* common.c */

void say_now(const char *text);
/* Prints the error, unless it is empty, and returns the code. */
enum exit_code complain(enum exit_code code, const struct error *error);
/* FABDIAG_* variables that set no parameter. Scripts may have their own with that prefix. */
void warn_of_misspelt_variables(bool only_near_misses);
/* Loads what the operands, -t, --case and -D select, and prints any errors. `overrides` may be
 * NULL; otherwise the caller releases what it gets. Call selection_clear either way. */
bool load_selection(const struct arguments *arguments, bool whole_library,
                    struct selection *selection, json_t **overrides);
/* The shipped defects and those of --known. */
bool load_known(const struct arguments *arguments, struct known_list *known, struct error *error);
/* Fills in the options for a job. The caller frees options->libfabric. */
bool make_job_options(const struct arguments *arguments, struct job_options *options,
                      struct error *error);
/* Tells in advance whether --json could be written. */
bool check_json_writable(const struct arguments *arguments, struct error *error);
/* Writes --json, if it was given, and takes over the document. */
enum exit_code write_json(const struct arguments *arguments, json_t *document);
/* Whether standard output is free for text, and not taken by `--json -` or the like. */
bool prints_text(const struct arguments *arguments);

/* endings.c */

/* For a job that could not do its work. Accepts NULL. */
enum exit_code code_of_stopped_job(const struct job *job);

/* compare.c */

/* Says why, if there is no answer. */
enum exit_code code_of_comparison(const json_t *comparison);
/* --tolerance, as a fraction. */
bool parse_tolerance(const struct arguments *arguments, double *tolerance, struct error *error);

/* earlier.c */

/* The command line of an earlier run, parsed again. A zeroed one is empty. */
struct earlier_command {
    ARRAY(char *) words;
    struct arguments arguments;
};

/* Nothing in it is applied or opened. Call earlier_command_clear either way. */
bool earlier_command_parse(const json_t *results, struct earlier_command *command,
                           struct error *error);
void earlier_command_clear(struct earlier_command *command);
/* Where these arguments select other than the earlier run did. */
struct omissions earlier_find_omissions(const json_t *results, const struct arguments *arguments);

/* unfinished.c */

/* The failures of the results of --rerun, and a stand-in for the result of each case that was never
 * reached. The caller owns the array; NULL on an error. */
json_t *unfinished_cases(const json_t *results, const struct arguments *arguments,
                         struct error *error);

/* rerun.c */

/* What --rerun asks for. A zeroed one is empty. */
struct rerun {
    json_t *results;
    json_t *cases;   /* from unfinished_cases */
    json_t *only;    /* as a run_request has it */
    char *providers; /* as -p has them */
    ARRAY(const char *) definitions;
};

/* Adds to the arguments what selects the cases that failed in that run or were never reached,
 * where they say nothing themselves. They then borrow from `rerun`. Call rerun_clear either way. */
bool rerun_prepare(struct rerun *rerun, struct arguments *arguments, struct error *error);
/* The same for some of rerun->results' cases. */
void rerun_select(struct rerun *rerun, struct arguments *arguments, const json_t *cases);
/* The first case that had failed and has now been skipped, or NULL. */
const json_t *rerun_find_skipped(const struct rerun *rerun, const json_t *results);
void rerun_clear(struct rerun *rerun);

/* top.c */

/* All but the signals. */
struct tui_options make_tui_options(const struct arguments *arguments);

/* launch.c */

struct launch {
    const struct arguments *arguments;
    enum exit_code (*coordinate)(const struct launch *launch);
    int view_socket; /* -1 without a view of its own */
    struct job *job;
};

/* Joins the job. Task 0 then calls the function, whose code is returned; the others serve it. */
enum exit_code launch(const struct arguments *arguments,
                      enum exit_code (*coordinate)(const struct launch *launch));
/* 0 without -n. */
bool launch_parse_ranks(const struct launch *launch, uint32_t *ranks, struct error *error);
/* 0 without --repeat. */
bool launch_parse_repeats(const struct launch *launch, uint32_t *repeats, struct error *error);
/* Those of -p, which the caller owns. */
json_t *launch_choose_providers(const struct launch *launch, const char *domain,
                                struct error *error);
/* The same, for a command that takes one. Unless all is well, it has said why and gives none. */
enum exit_code launch_choose_one_provider(const struct launch *launch, const char *domain,
                                          json_t **providers);
/* A command line for `run` like this one, up to the options that select a case. The caller frees
 * it. */
char *launch_rerun_command(const struct launch *launch);
/* Dismisses the job, and waits until its view has closed. */
void launch_reclaim_terminal(const struct launch *launch);
/* For a run that has not finished. */
enum exit_code launch_complain(const struct launch *launch, enum run_end end,
                               const struct error *error);

/* own_view.c */

/* Shows the view, while a child process calls `run_job` with view_socket set. Returns in both, with
 * that function's code. */
enum exit_code own_view_run(struct launch *launch,
                            enum exit_code (*run_job)(struct launch *launch));
/* For the child, which may use the terminal after this. */
void own_view_await_closing(int socket);

#endif
