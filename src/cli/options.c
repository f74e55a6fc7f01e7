#include "cli.h"

#include "fabdiag/host/likeness.h"
#include "fabdiag/launch/launcher.h"
#include "fabdiag/util/clock.h"
#include "fabdiag/util/secrets.h"
#include "outputs.h"

#include <getopt.h>
#include <inttypes.h>
#include <string.h>

enum {
    FIRST_LONG_ONLY = 256
};

static const struct option_spec {
    const char *name;
    char letter;
    const char *value; /* NULL if it takes none */
    const char *help;
} specs[OPTION_COUNT] = {
    [OPTION_PROVIDER] = {"provider", 'p', "LIST", "providers, separated by commas, or 'all'"},
    [OPTION_DOMAIN] = {"domain", 'd', "NAME", "the NIC or interface (locally: loopback)"},
    [OPTION_RANKS] = {"ranks", 'n', "N", "ranks to start locally"},
    [OPTION_TAG] = {"tag", 't', "TAG", "only scenarios with this tag, or another -t's"},
    [OPTION_CASE] = {"case", 0, "ID", "only this case"},
    [OPTION_DEFINE] = {"define", 'D', "NAME=VALUES", "replace a matrix variable's values"},
    [OPTION_SET] = {"set", 0, "NAME=VALUE", "set a parameter (see 'fabdiag params')"},
    [OPTION_CONFIG] = {"config", 0, "FILE", "read parameters from this YAML file too"},
    [OPTION_LIBFABRIC] = {"libfabric", 0, "DIR", "use the libfabric.so.1 in DIR or DIR/lib"},
    [OPTION_LIKE] = {"like", 0, "PID|NAME",
                     "use the libfabric, settings and limits of that process"},
    [OPTION_STALL] = {"stall", 0, "TIME", "without a completion, before it reports (default: 10s)"},
    [OPTION_ON_STALL] = {"on-stall", 0, "report|exit",
                         "whether to end the job then (default: report)"},
    [OPTION_ON_LOST_NODE] = {"on-lost-node", 0, "report|exit",
                             "the same, for a stall in which a node is gone (default: report)"},
    [OPTION_TIME_SCALE] = {"time-scale", 0, "X", "multiply every deadline"},
    [OPTION_KNOWN] = {"known", 0, "FILE", "more known defects, such as a site's own"},
    [OPTION_STRICT] = {"strict", 0, NULL, "known defects fail, and so does skipping everything"},
    [OPTION_FAIL_FAST] = {"fail-fast", 'x', NULL, "stop at the first failure"},
    [OPTION_REPEAT] = {"repeat", 0, "N", "run each case N times, for failure rates and noise"},
    [OPTION_BASELINE] = {"baseline", 0, "FILE", "fail only on what is worse than in these results"},
    [OPTION_RERUN] = {"rerun", 0, "FILE", "only the cases that failed in these results"},
    [OPTION_TOLERANCE] = {"tolerance", 0, "PERCENT",
                          "slowdown allowed beyond the noise (default: 20)"},
    [OPTION_COMPARE_FORMAT] = {"format", 0, "text|markdown", "default: text"},
    [OPTION_JUNIT] = {"junit", 0, "FILE", "also write JUnit XML"},
    [OPTION_FORMAT] = {"format", 0, "pretty|tap", "default: pretty on a terminal, else TAP"},
    [OPTION_JSON] = {"json", 0, "FILE", "also write JSON; '-' is standard output"},
    [OPTION_CSV] = {"csv", 0, "FILE", "also write a line for each pair and direction"},
    [OPTION_HTML] = {"html", 0, "FILE", "also write a report for a browser"},
    [OPTION_SAMPLE] = {"sample", 0, "N|all",
                       "peers for each node (default: all up to 64, else 16)"},
    [OPTION_MIN_BANDWIDTH] = {"min-bandwidth", 0, "RATE",
                              "less is slow, whatever the other pairs do"},
    [OPTION_MAX_LATENCY] = {"max-latency", 0, "TIME", "and so is more than this"},
    [OPTION_RECORD] = {"record", 0, "FILE", "also write a recording, which 'top FILE' replays"},
    [OPTION_TUI] = {"tui", 0, NULL, "show the live view"},
    [OPTION_SEED] = {"seed", 0, "N", "which scenarios to draw (default: 1)"},
    [OPTION_DURATION] = {"duration", 0, "TIME", "how long to search (default: 60s)"},
    [OPTION_SCENARIOS] = {"scenarios", 0, "N", "stop after drawing so many"},
    [OPTION_NO_KNOWN] = {"no-known", 0, NULL, "look for the shipped known defects too"},
    [OPTION_FOCUS] = {"focus", 0, "LIST", "of rendezvous, cancel, timeout and mr-cache"},
    [OPTION_OUT] = {"out", 0, "DIR", "the folder to write to"},
    [OPTION_HOLD] = {"hold", 0, NULL, "wait before the first step, to be stepped from a view"},
    [OPTION_RUN] = {"run", 0, "ID", "the run with this id, Slurm job or process id"},
    [OPTION_NICS] = {"nics", 0, NULL, "this node's NICs, even if a run is in progress"},
    [OPTION_BATCH] = {"batch", 'b', NULL, "print plain samples, and need no terminal"},
    [OPTION_DELAY] = {"delay", 'd', "TIME", "between those samples (default: 1s)"},
    [OPTION_ITERATIONS] = {"iterations", 'n', "N", "stop after so many of them"},
    [OPTION_CASES] = {"cases", 0, NULL, "print the id of every case"},
    [OPTION_VERBOSE] = {"verbose", 'v', NULL, "say more"},
    [OPTION_HELP] = {"help", 'h', NULL, "print this text"},
};

void print_help(const struct cli_command *command)
{
    printf("usage: fabdiag %s [options]%s%s\n\n%s\n\n", command->name, command->operands ? " " : "",
           command->operands ? command->operands : "", command->description);
    for (const enum option_id *id = command->options; *id; id++) {
        const struct option_spec *spec = &specs[*id];
        printf("  %-3s %-22s %s\n", spec->letter ? phrase("-%c,", spec->letter).text : "",
               phrase("--%s %s", spec->name, spec->value ? spec->value : "").text, spec->help);
    }
    puts("\nSee fabdiag(1).");
}

const char *option_name(enum option_id option)
{
    return specs[option].name;
}

static int code_of(enum option_id id)
{
    return specs[id].letter ? specs[id].letter : FIRST_LONG_ONLY + (int)id;
}

static bool refuse_option(const struct cli_command *command, int code, const char *word,
                          struct error *error)
{
    if (code == ':')
        return error_set(error, "the option %s needs a value", word);
    struct phrase name = optopt > 0 && optopt < FIRST_LONG_ONLY && !text_starts_with(word, "--")
                             ? phrase("-%c", optopt)
                             : phrase("%.*s", (int)strcspn(word, "="), word);
    struct phrase names[OPTION_COUNT];
    struct suggestion suggestion = {.wrong = name.text};
    for (const enum option_id *id = command->options; *id; id++) {
        names[*id] = phrase("--%s", specs[*id].name);
        if (text_equal(names[*id].text, name.text))
            return error_set(error, "the option %s takes no value", name.text);
        suggestion_offer(&suggestion, names[*id].text);
    }
    return error_set(error, "%s has no option %s%s", command->name, name.text,
                     suggestion_text(&suggestion).text);
}

static bool apply_parameters(struct arguments *arguments, struct error *error)
{
    if (!params_load(&arguments->params, option_value(arguments, OPTION_CONFIG), error))
        return false;
    ARRAY_EACH(assignment, arguments->values[OPTION_SET])
        if (!params_assign(&arguments->params, *assignment, error))
            return false;
    const char *scale = option_value(arguments, OPTION_TIME_SCALE);
    return !scale ||
           params_set(&arguments->params, PARAM_DEADLINE_SCALE, scale, "--time-scale", error);
}

static bool apply_likeness(struct arguments *arguments, struct error *error)
{
    const char *which = option_value(arguments, OPTION_LIKE);
    if (!which)
        return true;
    if (launcher_own_task() >= 0 && !which[strspn(which, "0123456789")])
        return error_set(
            error, "--like: a process id is one node's; under a launcher, give the program's name");
    if (!(arguments->like_folder = likeness_adopt(which, error)))
        return error_set(error, "--like: %s", error->text);
    if (!option_value(arguments, OPTION_LIBFABRIC))
        ARRAY_PUSH(arguments->values[OPTION_LIBFABRIC], arguments->like_folder);
    return true;
}

/* Where the value starts in an assignment to a secret parameter; else NULL. */
static const char *secret_in(const char *assignment)
{
    for (int param = 0; param < PARAM_COUNT; param++) {
        struct phrase start = phrase("%s=", param_specs[param].name);
        if (params_is_secret(param) && text_starts_with(assignment, start.text) &&
            assignment[strlen(start.text)])
            return assignment + strlen(start.text);
    }
    return NULL;
}

/* Adds one of the command line's words. A value of --set is all of a word, or follows its '='. */
static void add_shown_word(const struct arguments *arguments, char **command, const char *word)
{
    const char *secret = NULL;
    ARRAY_EACH(assignment, arguments->values[OPTION_SET])
        if (*assignment == word || *assignment == strchrnul(word, '=') + 1)
            secret = secret ? secret : secret_in(*assignment);
    char *shown = secret ? text_format("%.*s" SECRET_PLACEHOLDER, (int)(secret - word), word)
                         : text_copy(word);
    text_add_shell_word(command, shown);
    free(shown);
}

/* Nothing tells which of a program's arguments are secret, so one placeholder stands for all. */
static char *shown_command_line(const struct cli_command *command, int count, char **words,
                                const struct arguments *arguments)
{
    int hidden = command->takes_program ? LARGER((int)arguments->operands.count - 1, 0) : 0;
    char *line = text_copy("");
    for (int i = 0; i < count - hidden; i++)
        add_shown_word(arguments, &line, words[i]);
    if (hidden)
        text_add_shell_word(&line, SECRET_PLACEHOLDER);
    return line;
}

bool arguments_parse(const struct cli_command *command, int count, char **words,
                     struct arguments *arguments, struct error *error)
{
    /* Operands come back in place, and a missing value as ':'. */
    char letters[2 * OPTION_COUNT + 3] = "-:";
    if (command->takes_program)
        letters[0] = '+';
    struct option long_options[OPTION_COUNT + 1] = {0};
    for (size_t i = 0; command->options[i]; i++) {
        const struct option_spec *spec = &specs[command->options[i]];
        long_options[i] =
            (struct option){spec->name, spec->value != NULL, NULL, code_of(command->options[i])};
        if (spec->letter)
            text_append(letters, sizeof letters, "%c%s", spec->letter, spec->value ? ":" : "");
    }
    for (int code; (code = getopt_long(count, words, letters, long_options, NULL)) != -1;) {
        if (code == '?' || code == ':')
            return refuse_option(command, code, words[optind - 1], error);
        if (code == 1)
            ARRAY_PUSH(arguments->operands, optarg);
        for (const enum option_id *id = command->options; *id; id++)
            if (code == code_of(*id))
                ARRAY_PUSH(arguments->values[*id], optarg ? optarg : "");
    }
    for (; optind < count; optind++)
        ARRAY_PUSH(arguments->operands, words[optind]);
    arguments->command_line = shown_command_line(command, count, words, arguments);
    if (arguments->operands.count && !command->operands)
        return error_set(error, "%s takes no argument such as '%s'", command->name,
                         arguments->operands.items[0]);
    return option_value(arguments, OPTION_HELP) ||
           (apply_parameters(arguments, error) &&
            (outputs_are_checked_by_job(command) || outputs_check(arguments, error)) &&
            apply_likeness(arguments, error));
}

struct arguments arguments_copy(const struct arguments *arguments)
{
    struct arguments copy = {arguments->program, text_copy(arguments->command_line),
                             .params = arguments->params, .job = arguments->job};
    for (int id = 0; id < OPTION_COUNT; id++)
        ARRAY_EACH(value, arguments->values[id])
            ARRAY_PUSH(copy.values[id], *value);
    ARRAY_EACH(operand, arguments->operands)
        ARRAY_PUSH(copy.operands, *operand);
    return copy;
}

void arguments_clear(struct arguments *arguments)
{
    for (int id = 0; id < OPTION_COUNT; id++)
        free(arguments->values[id].items);
    free(arguments->operands.items);
    free(arguments->command_line);
    free(arguments->like_folder);
}

const char *option_value(const struct arguments *arguments, enum option_id option)
{
    size_t count = arguments->values[option].count;
    return count ? arguments->values[option].items[count - 1] : NULL;
}

json_t *option_list(const struct arguments *arguments, enum option_id option)
{
    json_t *items = json_array();
    ARRAY_EACH(value, arguments->values[option]) {
        char *list = text_copy(*value);
        for (char *rest = list, *item; (item = strsep(&rest, ","));)
            json_add_text(items, item);
        free(list);
    }
    return items;
}

bool option_number(const struct arguments *arguments, enum option_id option, uint64_t lowest,
                   uint64_t highest, uint64_t *number, struct error *error)
{
    const char *text = option_value(arguments, option);
    struct quantity value = {0};
    if (!text)
        return true;
    if (!quantity_parse(text, &value, error) || value.kind != QUANTITY_INTEGER ||
        value.integer < lowest || value.integer > highest)
        return error_set(error, "--%s takes a number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                         specs[option].name, lowest, highest, text);
    *number = (uint64_t)value.integer;
    return true;
}

bool option_time(const struct arguments *arguments, enum option_id option, int64_t shortest_ns,
                 int64_t *time_ns, struct error *error)
{
    const char *text = option_value(arguments, option);
    struct quantity value = {0};
    if (!text)
        return true;
    if (!quantity_parse(text, &value, error))
        return error_set(error, "--%s: %s", specs[option].name, error->text);
    double nanoseconds = quantity_as_real(&value) * (value.kind == QUANTITY_TIME ? 1 : SECOND);
    if (nanoseconds < (double)shortest_ns || nanoseconds > 1000 * 3600 * SECOND)
        return error_set(error, "--%s takes a time from %" PRId64 "ms to 1000h, not '%s'",
                         specs[option].name, shortest_ns / MILLISECOND, text);
    *time_ns = (int64_t)nanoseconds;
    return true;
}

void option_repeat(const struct arguments *arguments, enum option_id option, char **command)
{
    const struct option_spec *spec = &specs[option];
    ARRAY_EACH(value, arguments->values[option]) {
        text_add_shell_word(
            command,
            (spec->letter ? phrase("-%c", spec->letter) : phrase("--%s", spec->name)).text);
        if (spec->value)
            add_shown_word(arguments, command, *value);
    }
}
