#include "cli.h"

#include "fabdiag/providers/providers.h"
#include "fabdiag/run/experiment.h"
#include "fabdiag/version.h"

#include <inttypes.h>

/* NULL if the endpoint is not asked for. */
static const json_t *choice_for(const json_t *endpoint, const json_t *providers, const char *domain)
{
    const json_t *chosen = NULL;
    for (size_t i = 0; (chosen = json_array_get(providers, i)); i++)
        if (text_equal(json_get_text(endpoint, "provider"), json_get_text(chosen, "provider")))
            break;
    return !domain || text_equal(json_get_text(endpoint, "domain"), domain) ? chosen : NULL;
}

/* Sizes and masks are unsigned, which JSON's integers are not. */
static json_t *presentable(json_t *endpoint, const json_t *chosen)
{
    json_t *copy = json_copy(endpoint);
    json_object_update(copy, json_object_get(chosen, "extension"));
    json_set_text(copy, "tag_mask",
                  phrase("%#" PRIx64, (uint64_t)json_get_integer(endpoint, "tag_mask")).text);
    if (json_get_integer(endpoint, "max_msg_size") < 0)
        json_set_integer(copy, "max_msg_size", INT64_MAX);
    return copy;
}

static void print_field(const char *label, const char *text)
{
    printf("  %-13s ", label);
    text_print_safely(stdout, *text ? text : "none");
    putchar('\n');
}

static void print_words(const char *label, const json_t *words)
{
    char *text = json_join(words, " ");
    print_field(label, text);
    free(text);
}

static void print_extension(const json_t *found)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(json_object_get(found, "domain_values"), name, value)
        print_field("value", phrase("%s = %s", name, json_string_value(value)).text);
    if (json_object_get(found, "cache"))
        print_field("cache", json_get_text(found, "cache"));
    if (json_object_get(found, "error"))
        print_field("cannot open", json_get_text(found, "error"));
}

/* Values that only an open domain has. False if the job has ended. */
static bool read_extension(struct job *job, json_t *chosen, struct error *error)
{
    const char *name = json_get_text(chosen, "provider");
    const struct extension *extension = provider_traits(name).extension;
    struct experiment opening = {EXPERIMENT_OPENING, 1, name,
                                 .domain = json_get_text(chosen, "domain")};
    if (!extension || !job_nodes(job, error) || !job_experiment(job, &opening, 1, error))
        return !extension;
    json_t *values = json_object_get(opening.outcome, "domain_values");
    json_t *found = json_child_object(chosen, "extension");
    if (values) {
        struct cache_state cache = extension->read_cache(values);
        json_object_set(found, "domain_values", values);
        json_object_set_new(found, "lazy_deregistration", json_boolean(cache.keeps_closed));
        json_set_text(found, "cache", cache.description);
    } else {
        json_object_set(found, "error", json_object_get(opening.outcome, "message"));
    }
    json_decref(opening.outcome);
    return true;
}

static void print_provider(const json_t *chosen, const json_t *endpoints)
{
    const char *name = json_get_text(chosen, "provider");
    const json_t *entry = NULL;
    json_t *domains = json_array();
    for (size_t i = 0; i < json_array_size(endpoints); i++) {
        const json_t *endpoint = json_array_get(endpoints, i);
        if (!text_equal(json_get_text(endpoint, "provider"), name))
            continue;
        json_add_text(domains, json_get_text(endpoint, "domain"));
        if (text_equal(json_get_text(endpoint, "domain"), json_get_text(chosen, "domain")))
            entry = endpoint;
    }
    putchar('\n');
    text_print_safely(stdout,
                      phrase("%s (version %s)", name, json_get_text(entry, "version")).text);
    putchar('\n');
    print_words("domains", domains);
    print_words("capabilities", json_object_get(entry, "capabilities"));
    print_words("mode", json_object_get(entry, "mode"));
    print_words("mr_mode", json_object_get(entry, "mr_mode"));
    print_field("progress", json_get_text(entry, "progress"));
    int64_t largest = json_get_integer(entry, "max_msg_size");
    print_field("sizes",
                phrase("inject %s, message %s, iov %d, queues %d and %d",
                       text_size((uint64_t)json_get_integer(entry, "inject_size")).text,
                       largest > INT64_MAX / 2 ? "unlimited" : text_size((uint64_t)largest).text,
                       (int)json_get_integer(entry, "iov_limit"),
                       (int)json_get_integer(entry, "tx_size"),
                       (int)json_get_integer(entry, "rx_size"))
                    .text);
    print_field("tag mask", json_get_text(entry, "tag_mask"));
    print_extension(json_object_get(chosen, "extension"));
    json_decref(domains);
}

static enum exit_code report(const struct arguments *arguments, const json_t *inventory,
                             const json_t *providers)
{
    const json_t *all = json_object_get(inventory, "endpoints");
    json_t *endpoints = json_array();
    for (size_t i = 0; i < json_array_size(all); i++) {
        const json_t *chosen =
            choice_for(json_array_get(all, i), providers, option_value(arguments, OPTION_DOMAIN));
        if (chosen)
            json_array_append_new(endpoints, presentable(json_array_get(all, i), chosen));
    }
    if (prints_text(arguments)) {
        printf("fabdiag %s\nlibfabric %s, API %s, ", FABDIAG_VERSION,
               json_get_text(inventory, "libfabric"), json_get_text(inventory, "api"));
        text_print_safely(stdout, json_get_text(inventory, "library"));
        putchar('\n');
        for (size_t i = 0; i < json_array_size(providers); i++)
            print_provider(json_array_get(providers, i), endpoints);
    }
    return write_json(
        arguments, json_pack("{sssssOsOsOso}", "format", "fabdiag-info/1", "fabdiag",
                             FABDIAG_VERSION, "libfabric", json_object_get(inventory, "libfabric"),
                             "api", json_object_get(inventory, "api"), "library",
                             json_object_get(inventory, "library"), "providers", endpoints));
}

static enum exit_code info(const struct arguments *arguments)
{
    struct job_options options;
    struct error error;
    const char *names = option_value(arguments, OPTION_PROVIDER);
    bool ok = make_job_options(arguments, &options, &error);
    options.stays_local = true;
    struct job *job = NULL;
    const json_t *inventory =
        ok && job_join(&job, &options, &error) ? job_inventory(job, &error) : NULL;
    json_t *providers = inventory
                            ? job_choose_providers(job, inventory, names ? names : "all",
                                                   option_value(arguments, OPTION_DOMAIN), &error)
                            : NULL;
    ok = providers != NULL;
    for (size_t i = 0; ok && i < json_array_size(providers); i++)
        ok = read_extension(job, json_array_get(providers, i), &error);
    enum exit_code code =
        ok ? report(arguments, inventory, providers) : complain(code_of_stopped_job(job), &error);
    json_decref(providers);
    job_leave(job);
    free((char *)options.libfabric);
    return code;
}

const struct cli_command info_command = {
    "info",
    NULL,
    "show the providers and domains at hand",
    "Shows this node's libfabric, and its providers that have a reliable endpoint.",
    {OPTION_PROVIDER, OPTION_DOMAIN, OPTION_LIBFABRIC, OPTION_LIKE, OPTION_SET, OPTION_CONFIG,
     OPTION_JSON, OPTION_HELP},
    .run = info};
