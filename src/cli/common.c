/* What several commands do alike. */
#include "cli.h"

#include "fabdiag/doctor/doctor.h"
#include "fabdiag/report/report.h"
#include "fabdiag/run/catalogue.h"
#include "fabdiag/run/keep_alive.h"
#include "outputs.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

static void say(const char *prefix, const char *text)
{
    fflush(stdout);
    fputs(prefix, stderr);
    text_print_safely(stderr, text);
    fputc('\n', stderr);
}

void say_now(const char *text)
{
    say("fabdiag: ", text);
}

enum exit_code complain(enum exit_code code, const struct error *error)
{
    if (*error->text)
        say(error->located ? "" : "fabdiag: ", error->text);
    return code;
}

void warn_of_misspelt_variables(bool only_near_misses)
{
    for (char **entry = environ; *entry; entry++) {
        struct phrase name = phrase("%.*s", (int)strcspn(*entry, "="), *entry);
        struct phrase variables[PARAM_COUNT];
        struct suggestion suggestion = {.wrong = name.text};
        if (!text_starts_with(name.text, "FABDIAG_") || text_equal(name.text, "FABDIAG_CONFIG"))
            continue;
        for (int i = 0; i < PARAM_COUNT; i++) {
            variables[i] = params_variable(i);
            suggestion_offer(&suggestion, variables[i].text);
        }
        bool is_known = text_equal(suggestion.nearest, name.text);
        bool is_near = strstr(suggestion_text(&suggestion).text, "did you mean") != NULL;
        if (!is_known && (is_near || !only_near_misses))
            say_now(phrase("%.100s sets no parameter%.200s", name.text,
                           suggestion_text(&suggestion).text)
                        .text);
    }
}

static bool collect_overrides(const struct arguments *arguments, json_t *overrides,
                              struct error *error)
{
    ARRAY_EACH(value, arguments->values[OPTION_DEFINE]) {
        const char *equals = strchr(*value, '=');
        struct phrase name = phrase("%.*s", (int)strcspn(*value, "="), *value);
        if (!equals || !equals[1] ||
            json_object_set_new(overrides, name.text, json_text(equals + 1)) != 0)
            return error_set(error, "-D takes NAME=VALUE or NAME=VALUE,VALUE,... and not '%s'",
                             *value);
    }
    return true;
}

/* A site's libfabric may have providers and variables of its own. It is loaded only for names that
 * fabdiag does not know, and a host without one can still check scenarios. */
static json_t *read_catalogue(const struct arguments *arguments)
{
    struct job_options options;
    struct error later;
    json_t *catalogue =
        make_job_options(arguments, &options, &later) ? catalogue_read(options) : NULL;
    free((char *)options.libfabric);
    return catalogue;
}

static void check_names(const struct arguments *arguments, struct selection *selection)
{
    json_t *catalogue = selection->unfamiliar.all.count ? read_catalogue(arguments) : NULL;
    const char *refused_file = NULL;
    ARRAY_EACH(name, selection->unfamiliar.all) {
        const char *meant =
            name->position.file == refused_file ? NULL : name_meant(name, catalogue);
        if (!meant)
            continue;
        struct error error;
        error_describe(&error, &name->position, "libfabric has no %s '%s'; did you mean '%s'?",
                       name->is_provider ? "provider" : "variable", name->text, meant);
        ARRAY_PUSH(selection->errors, error);
        refused_file = name->position.file;
    }
    json_decref(catalogue);
}

/* No error: the program that is being diagnosed runs in this environment too. */
static void warn_of_inherited_names(const struct arguments *arguments)
{
    json_t *catalogue = NULL;
    for (char **entry = environ; *entry; entry++) {
        struct name name = {0};
        TEXT_SET(name.text, phrase("%.*s", (int)strcspn(*entry, "="), *entry).text);
        if (!text_starts_with(name.text, "FI_") || !name_meant(&name, NULL))
            continue;
        catalogue = catalogue ? catalogue : read_catalogue(arguments);
        const char *meant = name_meant(&name, catalogue);
        if (meant)
            say_now(phrase("libfabric ignores %s; did you mean '%s'?", name.text, meant).text);
    }
    json_decref(catalogue);
}

/* A job blocks the signals that end it, and does not look for them until the cases are checked.
 * Nothing has been written by then, so a pending one may simply end the process. */
static void say_progress(const char *text)
{
    say_now(text);
    sigset_t none;
    sigset_t blocked;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, &blocked);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
}

static void keep_alive(void *job)
{
    if (job)
        job_keep_alive(job);
}

bool load_selection(const struct arguments *arguments, bool whole_library,
                    struct selection *selection, json_t **overrides)
{
    struct selection_request request = {arguments->operands.items,
                                        arguments->operands.count,
                                        option_list(arguments, OPTION_TAG),
                                        json_array(),
                                        json_object(),
                                        whole_library,
                                        say_progress,
                                        keep_alive,
                                        arguments->job};
    ARRAY_EACH(id, arguments->values[OPTION_CASE])
        json_add_text(request.case_ids, *id);
    struct error error;
    *selection = (struct selection){0};
    if (collect_overrides(arguments, request.overrides, &error))
        selection_load(&request, selection);
    else
        ARRAY_PUSH(selection->errors, error);
    check_names(arguments, selection);
    warn_of_inherited_names(arguments);
    ARRAY_EACH(file, selection->files)
        if (!outputs_spare(arguments, (*file)->path, &error))
            ARRAY_PUSH(selection->errors, error);
    ARRAY_EACH(each, selection->errors)
        complain(EXIT_BAD_INPUT, each);
    if (overrides)
        *overrides = json_incref(request.overrides);
    json_decref(request.tags);
    json_decref(request.case_ids);
    json_decref(request.overrides);
    return !selection->errors.count;
}

bool load_known(const struct arguments *arguments, struct known_list *known, struct error *error)
{
    char *shipped = file_shipped("data/known.yaml");
    bool ok = option_value(arguments, OPTION_NO_KNOWN) ||
              (shipped ? known_load(known, shipped, error)
                       : error_set(error, "the list of known defects is not beside this program"));
    free(shipped);
    for (size_t i = 0; ok && i < arguments->values[OPTION_KNOWN].count; i++)
        ok = known_load(known, arguments->values[OPTION_KNOWN].items[i], error);
    return ok;
}

static char *find_libfabric(const char *folder)
{
    static const char *const places[] = {"", "/lib", "/lib64"};
    char *absolute = realpath(folder, NULL);
    char *found = NULL;
    for (size_t i = 0; absolute && !found && i < COUNT_OF(places); i++) {
        found = text_format("%s%s/libfabric.so.1", absolute, places[i]);
        if (access(found, R_OK) != 0) {
            free(found);
            found = NULL;
        }
    }
    free(absolute);
    return found;
}

bool make_job_options(const struct arguments *arguments, struct job_options *options,
                      struct error *error)
{
    const char *folder = option_value(arguments, OPTION_LIBFABRIC);
    *options = (struct job_options){
        &arguments->params, say_now, folder ? find_libfabric(folder) : NULL,
        .echoes_logs = getenv("FI_LOG_LEVEL") != NULL, .describe_node = doctor_describe_node};
    return !folder || options->libfabric ||
           error_set(error, "there is no libfabric.so.1 in %s, or in its lib or lib64", folder);
}

bool check_json_writable(const struct arguments *arguments, struct error *error)
{
    const char *path = option_value(arguments, OPTION_JSON);
    return !path || text_equal(path, "-") || file_check_writable(path, error);
}

enum exit_code write_json(const struct arguments *arguments, json_t *document)
{
    const char *path = option_value(arguments, OPTION_JSON);
    struct error error;
    bool ok = !path || report_write_json(document, path, &error);
    json_decref(document);
    return ok ? EXIT_ALL_WELL : complain(EXIT_COULD_NOT_RUN, &error);
}

bool prints_text(const struct arguments *arguments)
{
    return !text_equal(option_value(arguments, OPTION_JSON), "-") &&
           !text_equal(option_value(arguments, OPTION_JUNIT), "-") &&
           !text_equal(option_value(arguments, OPTION_CSV), "-") &&
           !text_equal(option_value(arguments, OPTION_HTML), "-");
}
