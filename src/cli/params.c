#include "cli.h"

#include "fabdiag/providers/providers.h"
#include "fabdiag/util/secrets.h"

#include <string.h>
#include <unistd.h>

#define CORE "core"

static json_t *list_own(const struct params *params)
{
    json_t *rows = json_array();
    for (int i = 0; i < PARAM_COUNT; i++) {
        const struct param_spec *spec = &param_specs[i];
        const struct param_value *value = &params->values[i];
        json_array_append_new(rows,
                              json_pack("{sssosossssss?ss?ssss}", "name", spec->name, "value",
                                        json_text(params_shown_text(params, i)), "source",
                                        json_text(value->source), "type",
                                        param_type_names[spec->type], "default", spec->default_text,
                                        "lowest", spec->lowest, "highest", spec->highest,
                                        "variable", params_variable(i).text, "help", spec->help));
    }
    return rows;
}

/* With -p, a provider's own, those of the layers over it, and the core's. */
static bool is_asked_for(const char *owner, const json_t *providers)
{
    bool is_asked =
        !json_array_size(providers) || json_has_text(providers, "all") || text_equal(owner, CORE);
    for (size_t i = 0; i < json_array_size(providers); i++)
        is_asked |= provider_has_layers(json_item_text(providers, i), owner);
    return is_asked;
}

/* By provider, with the core first. libfabric tells no defaults, except in its help. */
static json_t *list_of_libfabric(const json_t *catalogue, const json_t *providers)
{
    json_t *by_owner = json_pack("{s[]}", CORE);
    const json_t *names = json_object_get(catalogue, "variables");
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_item_text(names, i);
        const char *owner = provider_of_variable(name, json_object_get(catalogue, "built_in"));
        const char *value = getenv(name);
        if (!is_asked_for(owner ? owner : CORE, providers))
            continue;
        json_t *row = json_pack("{sssoss}", "name", name, "value",
                                value ? json_text(secret_shown_value(name, value)) : json_null(),
                                "source", value ? "the environment" : "the default");
        json_object_update(row, json_array_get(json_object_get(catalogue, "descriptions"), i));
        json_array_append_new(json_child_array(by_owner, owner ? owner : CORE), row);
    }
    return by_owner;
}

static void print_row(const json_t *row)
{
    const char *value = json_get_text(row, "value");
    text_print_safely(stdout, json_get_text(row, "name"));
    if (json_is_string(json_object_get(row, "value"))) {
        fputs(" = ", stdout);
        text_print_safely(stdout, *value ? value : "\"\"");
        fputs("  (from ", stdout);
        text_print_safely(stdout, json_get_text(row, "source"));
    } else {
        fputs("  (not set", stdout);
    }
    if (*json_get_text(row, "lowest"))
        printf("; %s to %s", json_get_text(row, "lowest"), json_get_text(row, "highest"));
    else
        printf("; %s", json_get_text(row, "type"));
    if (*json_get_text(row, "default") && !text_equal(json_get_text(row, "default"), value))
        printf("; default %s", json_get_text(row, "default"));
    fputs(")\n    ", stdout);
    char *help = text_copy(json_get_text(row, "help"));
    for (char *at = help; (at = strpbrk(at, "\n\t"));)
        *at = ' ';
    text_print_safely(stdout, help);
    putchar('\n');
    free(help);
}

static void print_rows(const json_t *rows)
{
    for (size_t i = 0; i < json_array_size(rows); i++)
        print_row(json_array_get(rows, i));
}

static void print(const json_t *report)
{
    const char *owner = NULL;
    json_t *rows = NULL;
    print_rows(json_object_get(report, "parameters"));
    json_object_foreach(json_object_get(report, "libfabric_parameters"), owner, rows) {
        putchar('\n');
        text_print_safely(
            stdout, phrase("# libfabric %s: %s", json_get_text(report, "libfabric"), owner).text);
        putchar('\n');
        print_rows(rows);
    }
}

/* A name such as "tcp" stands for the layers that serve it here too. */
static enum exit_code add_layers(json_t *asked, struct job_options options, struct error *error)
{
    struct job *job = NULL;
    const json_t *inventory = job_join(&job, &options, error) ? job_inventory(job, error) : NULL;
    enum exit_code code = inventory ? EXIT_ALL_WELL : code_of_stopped_job(job);
    for (size_t i = 0, count = json_array_size(asked); inventory && i < count; i++) {
        json_t *chosen =
            job_choose_providers(job, inventory, json_item_text(asked, i), NULL, error);
        if (chosen)
            json_add_text(asked, json_get_text(json_array_get(chosen, 0), "provider"));
        else if (!json_has_text(json_object_get(inventory, "built_in"), json_item_text(asked, i)))
            say_now(error->text);
        json_decref(chosen);
    }
    job_leave(job);
    return code;
}

static enum exit_code add_catalogue(json_t *report, const json_t *providers,
                                    struct job_options options, struct error *error)
{
    options.wants_catalogue = true;
    struct job *job = NULL;
    const json_t *catalogue = job_join(&job, &options, error) ? job_inventory(job, error) : NULL;
    enum exit_code code = catalogue ? EXIT_ALL_WELL : code_of_stopped_job(job);
    if (catalogue) {
        json_object_set(report, "libfabric", json_object_get(catalogue, "libfabric"));
        json_object_set_new(report, "libfabric_parameters",
                            list_of_libfabric(catalogue, providers));
    }
    job_leave(job);
    return code;
}

static enum exit_code add_libfabric(const struct arguments *arguments, json_t *report,
                                    struct error *error)
{
    struct job_options options;
    if (!make_job_options(arguments, &options, error))
        return EXIT_COULD_NOT_RUN;
    options.stays_local = true;
    json_t *providers = option_list(arguments, OPTION_PROVIDER);
    enum exit_code code =
        json_array_size(providers) ? add_layers(providers, options, error) : EXIT_ALL_WELL;
    /* The variables are of most use where no provider starts. */
    if (code < EXIT_AFTER_SIGNAL)
        code = add_catalogue(report, providers, options, error);
    json_decref(providers);
    free((char *)options.libfabric);
    return code;
}

static enum exit_code params(const struct arguments *arguments)
{
    struct error error;
    json_t *report = json_pack("{ssso}", "format", "fabdiag-params/1", "parameters",
                               list_own(&arguments->params));
    warn_of_misspelt_variables(false);
    enum exit_code code = add_libfabric(arguments, report, &error);
    if (code > EXIT_AFTER_SIGNAL) {
        json_decref(report);
        return complain(code, &error);
    }
    if (prints_text(arguments))
        print(report);
    enum exit_code written = write_json(arguments, report);
    return code == EXIT_ALL_WELL ? written : complain(code, &error);
}

const struct cli_command params_command = {
    "params",
    NULL,
    "show fabdiag's parameters, and libfabric's",
    "Shows each parameter, its value and where that came from. Set one with --set,\n"
    "in the environment (deadline.wait is FABDIAG_DEADLINE_WAIT), or in a config\n"
    "file such as ~/.config/fabdiag/config.yaml. Then shows libfabric's variables,\n"
    "by provider.",
    {OPTION_PROVIDER, OPTION_SET, OPTION_CONFIG, OPTION_LIBFABRIC, OPTION_JSON, OPTION_HELP},
    .run = params};
