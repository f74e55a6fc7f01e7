#include "cli.h"

#include "fabdiag/version.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static const struct cli_command *const commands[] = {
    &triage_command, &doctor_command, &run_command,     &links_command,   &stacks_command,
    &watch_command,  &top_command,    &compare_command, &explore_command, &report_command,
    &list_command,   &lint_command,   &info_command,    &params_command};

static void print_usage(FILE *stream)
{
    fputs("usage: fabdiag COMMAND [options]\n\n"
          "Tests libfabric providers with scenarios written in YAML.\n\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(stream, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\nTry 'fabdiag triage'. Each command has --help; see also fabdiag(1).\n", stream);
}

static const struct cli_command *find_command(const char *name, struct error *error)
{
    struct suggestion suggestion = {.wrong = name};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (text_equal(commands[i]->name, name))
            return commands[i];
        suggestion_offer(&suggestion, commands[i]->name);
    }
    error_describe(error, NULL, "there is no command '%s'%s", name,
                   suggestion_text(&suggestion).text);
    return NULL;
}

static enum exit_code run(int count, char **words)
{
    struct error error;
    bool asks_help = text_equal(words[1], "help");
    const struct cli_command *command = find_command(words[asks_help ? 2 : 1], &error);
    if (!command)
        return complain(EXIT_BAD_INPUT, &error);
    struct arguments arguments = {.program = words[0]};
    enum exit_code code = EXIT_ALL_WELL;
    if (!asks_help && !arguments_parse(command, count - 1, words + 1, &arguments, &error))
        code = complain(EXIT_BAD_INPUT, &error);
    else if (asks_help || option_value(&arguments, OPTION_HELP))
        print_help(command);
    else
        code = command->run(&arguments);
    arguments_clear(&arguments);
    return code;
}

/* A closed one would be taken by the next file or socket, which would then get the report. */
static void occupy_standard_descriptors(void)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
}

/* Jansson would otherwise leave out what it has no room for, or call a good file damaged. */
static void *allocate_for_json(size_t size)
{
    return allocated(malloc(size));
}

int main(int count, char **words)
{
    occupy_standard_descriptors();
    json_set_alloc_funcs(allocate_for_json, free);
    signal(SIGXFSZ, SIG_IGN); /* so that a limit on file sizes is an error like a full disk */
    setvbuf(stderr, NULL, _IOLBF, 0); /* so that the lines of many tasks stay whole */
    enum exit_code code = count < 2 ? EXIT_BAD_INPUT : EXIT_ALL_WELL;
    if (count < 2 || text_equal(words[1], "--help") || text_equal(words[1], "-h") ||
        (count == 2 && text_equal(words[1], "help")))
        print_usage(count < 2 ? stderr : stdout);
    else if (text_equal(words[1], "--version"))
        puts("fabdiag " FABDIAG_VERSION);
    else
        code = run(count, words);
    if ((fflush(stdout) != 0 || ferror(stdout)) && code <= EXIT_FAILED) {
        fprintf(stderr, "fabdiag: cannot write to standard output: %s\n", strerror(errno));
        code = EXIT_COULD_NOT_RUN;
    }
    return (int)code;
}
