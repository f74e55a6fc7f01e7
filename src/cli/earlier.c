/* What an earlier run had selected, going by the command line in its results. */
#include "cli.h"

#include "fabdiag/results/results.h"
#include <getopt.h>
#include <string.h>

/* Undoes text_add_shell_word. */
static char *take_word(const char **rest)
{
    char *word = allocate(strlen(*rest) + 1, 1);
    const char *at = *rest;
    bool is_quoted = false;
    for (size_t length = 0; *at && (is_quoted || *at != ' '); at++) {
        if (*at == '\'')
            is_quoted = !is_quoted;
        else
            word[length++] = *at == '\\' && !is_quoted && at[1] ? *++at : *at;
    }
    *rest = at + strspn(at, " ");
    return word;
}

bool earlier_command_parse(const json_t *results, struct earlier_command *command,
                           struct error *error)
{
    const char *rest = results_decode(results).command;
    *command = (struct earlier_command){0};
    ARRAY_PUSH(command->words, take_word(&rest));
    /* With it, the parser reads no config file and looks for no process of --like. */
    ARRAY_PUSH(command->words, text_copy("--help"));
    while (*rest)
        ARRAY_PUSH(command->words, take_word(&rest));
    bool is_triage = text_equal(command->words.items[0], triage_command.name);
    if (is_triage)
        ARRAY_PUSH(command->arguments.values[OPTION_TAG], "smoke");
    else if (!text_equal(command->words.items[0], run_command.name))
        return error_set(error, "they lack the command of their run");
    optind = 0; /* which makes getopt start afresh */
    return arguments_parse(is_triage ? &triage_command : &run_command, (int)command->words.count,
                           command->words.items, &command->arguments, error);
}

void earlier_command_clear(struct earlier_command *command)
{
    arguments_clear(&command->arguments);
    ARRAY_EACH(word, command->words)
        free(*word);
    free(command->words.items);
}

static bool are_equal(const char *const *one, size_t count, const char *const *other,
                      size_t other_count)
{
    bool is_equal = count == other_count;
    for (size_t i = 0; is_equal && i < count; i++)
        is_equal = text_equal(one[i], other[i]);
    return is_equal;
}

static bool differ_in(const struct arguments *one, const struct arguments *other,
                      enum option_id option)
{
    return !are_equal(one->values[option].items, one->values[option].count,
                      other->values[option].items, other->values[option].count);
}

struct omissions earlier_find_omissions(const json_t *results, const struct arguments *arguments)
{
    struct earlier_command command;
    struct error unread;
    const struct arguments *old = &command.arguments;
    bool is_other = !earlier_command_parse(results, &command, &unread) ||
                    differ_in(old, arguments, OPTION_RERUN);
    struct omissions omissions = {
        is_other || differ_in(old, arguments, OPTION_TAG) ||
            differ_in(old, arguments, OPTION_CASE) || differ_in(old, arguments, OPTION_DEFINE) ||
            !are_equal(old->operands.items, old->operands.count, arguments->operands.items,
                       arguments->operands.count),
        is_other || differ_in(old, arguments, OPTION_PROVIDER) ||
            differ_in(old, arguments, OPTION_DOMAIN)};
    earlier_command_clear(&command);
    return omissions;
}
