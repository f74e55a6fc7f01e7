#include "outputs.h"

#include <fnmatch.h>
#include <string.h>
#include <wordexp.h>

static const enum option_id outputs[] = {OPTION_JSON, OPTION_JUNIT, OPTION_CSV, OPTION_HTML,
                                         OPTION_RECORD};

bool outputs_spare(const struct arguments *arguments, const char *input, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        const char *path = option_value(arguments, outputs[i]);
        if (!text_equal(path, "-") && file_is_same_regular(path, input))
            return error_set(error, "--%s would overwrite %s, which is an input of this command",
                             option_name(outputs[i]), input);
    }
    return true;
}

bool outputs_spare_program(const struct arguments *arguments, const char *name, struct error *error)
{
    char *folders = text_copy(getenv("PATH") ? getenv("PATH") : "");
    bool ok = true;
    for (char *rest = folders, *folder;
         ok && !strchr(name, '/') && (folder = strsep(&rest, ":"));) {
        char *path = text_format("%s/%s", *folder ? folder : ".", name);
        ok = outputs_spare(arguments, path, error);
        free(path);
    }
    free(folders);
    return ok;
}

/* Up to the first blank or operator of the shell that is not quoted. */
static size_t shell_word_length(const char *text)
{
    size_t length = 0;
    for (char quote = 0; text[length] && (quote || !strchr(" \t\n;&|<>()`=", text[length]));
         length++) {
        if (text[length] == '\\' && quote != '\'' && text[length + 1])
            length++;
        else if (text[length] == quote)
            quote = 0;
        else if (!quote && strchr("'\"", text[length]))
            quote = text[length];
    }
    return length;
}

/* Any word of it may be the site's script, or a file that the script reads. */
static bool spare_site_command(const struct arguments *arguments, enum param param,
                               struct error *error)
{
    bool ok = true;
    for (const char *at = params_text(&arguments->params, param); ok && *at;) {
        size_t length = shell_word_length(at);
        char *word = text_format("%.*s", (int)length, at);
        wordexp_t paths;
        if (wordexp(word, &paths, WRDE_NOCMD) == 0) {
            for (size_t i = 0; ok && i < paths.we_wordc; i++)
                ok = outputs_spare(arguments, paths.we_wordv[i], error) &&
                     outputs_spare_program(arguments, paths.we_wordv[i], error);
            wordfree(&paths);
        }
        free(word);
        at += LARGER(length, 1);
    }
    return ok;
}

static bool spare_named_inputs(const struct arguments *arguments, struct error *error)
{
    static const enum option_id inputs[] = {OPTION_KNOWN, OPTION_BASELINE, OPTION_RERUN};
    bool ok = true;
    ARRAY_EACH(operand, arguments->operands)
        ok = ok && outputs_spare(arguments, *operand, error);
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        ARRAY_EACH(path, arguments->values[inputs[i]])
            ok = ok && outputs_spare(arguments, *path, error);
    json_t *configs = params_config_files(option_value(arguments, OPTION_CONFIG));
    for (size_t i = 0; ok && i < json_array_size(configs); i++)
        ok = outputs_spare(arguments, json_item_text(configs, i), error);
    json_decref(configs);
    return ok;
}

static bool is_yaml(const char *path)
{
    return path &&
           (!fnmatch("*.yaml", path, FNM_CASEFOLD) || !fnmatch("*.yml", path, FNM_CASEFOLD));
}

/* With its value forgotten, the option would overwrite the scenario that follows it. This also
 * covers the files in a folder of scenarios, the library and the shipped list of defects. */
static bool check_name(const char *path, enum option_id option, struct error *error)
{
    char *target = realpath(path, NULL);
    bool ok = (!is_yaml(path) && !is_yaml(target)) ||
              error_set(error, "--%s takes the file to write, and '%s' looks like a scenario",
                        option_name(option), is_yaml(path) ? path : target);
    free(target);
    return ok;
}

bool outputs_are_checked_by_job(const struct cli_command *command)
{
    return command == &run_command || command == &doctor_command || command == &links_command ||
           command == &triage_command || command == &explore_command || command == &stacks_command;
}

bool outputs_check(const struct arguments *arguments, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        const char *path = option_value(arguments, outputs[i]);
        if (path && !check_name(path, outputs[i], error))
            return false;
        for (size_t j = 0; j < i; j++)
            if (file_is_same(path, option_value(arguments, outputs[j])))
                return error_set(
                    error, "each output needs a file of its own, but '%s' is named twice", path);
    }
    return spare_named_inputs(arguments, error) &&
           spare_site_command(arguments, PARAM_FAULT_LINK_COMMAND, error) &&
           spare_site_command(arguments, PARAM_WATCH_STALL_COMMAND, error);
}
