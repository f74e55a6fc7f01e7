#include "cli.h"

#include "fabdiag/launch/launcher.h"
#include "fabdiag/report/watch.h"
#include "fabdiag/util/clock.h"
#include "fabdiag/watch/agent/watch.h"
#include "outputs.h"

#include <string.h>

#define DEFAULT_STALL_NS (10 * SECOND)
#define SHORTEST_STALL_NS (200 * MILLISECOND)

struct session {
    const struct arguments *arguments;
    struct reports *recording;
};

static bool parse_action(const struct arguments *arguments, enum option_id option, bool *exits,
                         struct error *error)
{
    static const char *const actions[] = {"report", "exit", NULL};
    const char *action = option_value(arguments, option);
    *exits = text_equal(action, "exit");
    return !action || text_index(actions, action) >= 0 ||
           error_set(error, "--%s cannot be '%s'%s", option_name(option), action,
                     text_suggest(action, actions).text);
}

static bool parse_options(const struct arguments *arguments, struct watch_request *request,
                          struct error *error)
{
    request->stall_ns = DEFAULT_STALL_NS;
    if (!option_time(arguments, OPTION_STALL, SHORTEST_STALL_NS, &request->stall_ns, error) ||
        !parse_action(arguments, OPTION_ON_STALL, &request->exits_on_stall, error) ||
        !parse_action(arguments, OPTION_ON_LOST_NODE, &request->exits_on_lost_node, error))
        return false;
    const char *program = arguments->operands.count ? basename(arguments->operands.items[0]) : "";
    if (text_equal(program, "srun") || text_equal(program, "aprun"))
        say_now(
            phrase(
                "only ranks on this node will be seen; for all, run: %s fabdiag watch -- PROGRAM",
                program)
                .text);
    return arguments->operands.count ||
           error_set(error, "watch needs a program: fabdiag watch -- ./app");
}

/* A word may name a file as in --input=FILE, if=FILE, @FILE or -iFILE. */
static bool spare_files_in_word(const struct arguments *arguments, const char *word,
                                struct error *error)
{
    for (const char *mark = word; (mark = strpbrk(mark, "=@"));)
        if (!outputs_spare(arguments, ++mark, error))
            return false;
    return word[0] != '-' || !word[1] || outputs_spare(arguments, word + 2, error);
}

/* An earlier job's report must not pass for this one's, even if this job is killed outright or runs
 * unwatched. */
static void replace_earlier_report(const struct arguments *arguments)
{
    const char *path = option_value(arguments, OPTION_JSON);
    if (launcher_task(launcher_find()) != 0 || !file_is_same_regular(path, path))
        return;
    json_t *earlier = json_load_file(path, 0, NULL);
    if (json_object_get(earlier, "complete"))
        write_json(arguments, watch_empty_report());
    json_decref(earlier);
}

static bool prepare_outputs(const struct session *session, struct error *error)
{
    const char *json = option_value(session->arguments, OPTION_JSON);
    const char *recording = option_value(session->arguments, OPTION_RECORD);
    if (text_equal(json, "-") || text_equal(recording, "-"))
        return error_set(error,
                         "standard output is the program's, so --json and --record need files");
    /* After a launcher or a wrapper, any of the words may be the program. */
    ARRAY_EACH(word, session->arguments->operands)
        if (!outputs_spare_program(session->arguments, *word, error) ||
            !spare_files_in_word(session->arguments, *word, error))
            return false;
    if (!outputs_spare(session->arguments, "/dev/stdin", error) ||
        !check_json_writable(session->arguments, error) ||
        (recording && !reports_add(session->recording, "recording", recording, error)))
        return false;
    replace_earlier_report(session->arguments);
    return true;
}

static bool record(void *context, const struct event *event)
{
    struct event_sink sink = reports_sink(((struct session *)context)->recording);
    return sink.consume(sink.context, event);
}

static void report(void *context, const json_t *document, bool prints)
{
    write_json(((struct session *)context)->arguments, json_incref((json_t *)document));
    if (prints)
        watch_print_text(stderr, document);
}

static void finish(void *context)
{
    struct error error;
    if (!reports_finish(((struct session *)context)->recording, &error))
        say_now(error.text);
}

static enum exit_code watch(const struct arguments *arguments)
{
    struct session session = {arguments, reports_create((struct report_options){0})};
    const char **command = allocate(arguments->operands.count + 1, sizeof *command);
    for (size_t i = 0; i < arguments->operands.count; i++)
        command[i] = arguments->operands.items[i];
    struct watch_request request = {&arguments->params,
                                    command,
                                    arguments->command_line,
                                    .records = option_value(arguments, OPTION_RECORD) != NULL,
                                    .events = {record, &session},
                                    .report = report,
                                    .finish = finish,
                                    .warn = say_now};
    struct error error;
    enum exit_code code =
        parse_options(arguments, &request, &error) && prepare_outputs(&session, &error)
            ? (enum exit_code)watch_run(&request)
            : complain(EXIT_BAD_INPUT, &error);
    finish(&session);
    free(command);
    return code;
}

const struct cli_command watch_command = {
    "watch",
    "-- PROGRAM [ARGUMENT]...",
    "run a program, and say who waits for whom if it hangs",
    "Runs an unmodified program, and follows its calls to libfabric. When nothing\n"
    "has completed for a while, or a rank dies, it explains that on standard error.\n"
    "Start it like the program: srun fabdiag watch -- ./app\n"
    "On a stall, --set watch.stall-command=COMMAND is run with the suspect hosts.\n"
    "It exits as the program does, or with 1 if it has ended the job.",
    {OPTION_STALL, OPTION_ON_STALL, OPTION_ON_LOST_NODE, OPTION_JSON, OPTION_RECORD, OPTION_SET,
     OPTION_CONFIG, OPTION_HELP},
    .run = watch,
    .takes_program = true};
