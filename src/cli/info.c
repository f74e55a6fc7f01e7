#include "cli.h"

#include "fabdiag/providers/providers.h"
#include "fabdiag/run/experiment.h"
#include "fabdiag/run/inventory.h"
#include "fabdiag/version.h"

#include <inttypes.h>

/* Sizes and masks are unsigned, which JSON's integers are not. */
static json_t *presentable(json_t *endpoint, json_t *extension)
{
    json_t *copy = json_copy(endpoint);
    json_object_update(copy, extension);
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
static bool read_extension(struct job *job, const struct offer *offer, json_t *found,
                           struct error *error)
{
    const char *name = offer->provider;
    const struct extension *extension = provider_traits(name).extension;
    struct experiment opening = {EXPERIMENT_OPENING, 1, name, .domain = offer->domain};
    if (!extension || !job_nodes(job, error) || !job_experiment(job, &opening, 1, error))
        return !extension;
    json_t *values = json_object_get(opening.outcome, "domain_values");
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

/* A provider that was asked for. */
struct listed {
    const struct offer *offer; /* on the domain that `run` would use */
    json_t *extension;
};

struct listing {
    struct inventory inventory;
    const char *domain;
    ARRAY(struct listed) providers;
};

static bool is_listed(const struct listing *self, const struct listed *provider,
                      const struct offer *offer)
{
    return text_equal(offer->provider, provider->offer->provider) &&
           (!self->domain || text_equal(offer->domain, self->domain));
}

static void print_provider(const struct listing *self, const struct listed *provider)
{
    json_t *entry = presentable(provider->offer->entry, NULL);
    json_t *domains = json_array();
    ARRAY_EACH(offer, self->inventory.offers)
        if (is_listed(self, provider, offer))
            json_add_text(domains, offer->domain);
    putchar('\n');
    text_print_safely(
        stdout,
        phrase("%s (version %s)", provider->offer->provider, json_get_text(entry, "version")).text);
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
    print_extension(provider->extension);
    json_decref(domains);
    json_decref(entry);
}

static enum exit_code report(const struct arguments *arguments, const struct listing *self)
{
    const struct inventory *inventory = &self->inventory;
    json_t *endpoints = json_array();
    ARRAY_EACH(offer, inventory->offers)
        ARRAY_EACH(provider, self->providers)
            if (is_listed(self, provider, offer))
                json_array_append_new(endpoints, presentable(offer->entry, provider->extension));
    if (prints_text(arguments)) {
        printf("fabdiag %s\nlibfabric %s, API %s, ", FABDIAG_VERSION, inventory->libfabric,
               inventory->api);
        text_print_safely(stdout, inventory->library);
        putchar('\n');
        ARRAY_EACH(provider, self->providers)
            print_provider(self, provider);
    }
    return write_json(arguments, json_pack("{ssssssssssso}", "format", "fabdiag-info/1", "fabdiag",
                                           FABDIAG_VERSION, "libfabric", inventory->libfabric,
                                           "api", inventory->api, "library", inventory->library,
                                           "providers", endpoints));
}

/* Without -p, a provider that is missing does not keep the others from being shown. */
static json_t *choose(struct job *job, const json_t *message, const struct listing *self,
                      const char *names, struct error *error)
{
    json_t *chosen = job_choose_providers(job, message, names ? names : "all", self->domain, error);
    json_t *present = json_array();
    ARRAY_EACH(offer, self->inventory.offers)
        if (!self->domain || text_equal(offer->domain, self->domain))
            json_add_text(present, offer->provider);
    if (!chosen && !names && json_array_size(present)) {
        char *others = json_join(present, ",");
        say_now(error->text);
        chosen = job_choose_providers(job, message, others, self->domain, error);
        free(others);
    }
    json_decref(present);
    return chosen;
}

static enum exit_code list(const struct arguments *arguments, struct job *job,
                           const json_t *message)
{
    struct error error;
    struct listing self = {inventory_read(message),
                           .domain = option_value(arguments, OPTION_DOMAIN)};
    json_t *chosen = choose(job, message, &self, option_value(arguments, OPTION_PROVIDER), &error);
    bool ok = chosen != NULL;
    for (size_t i = 0; ok && i < json_array_size(chosen); i++) {
        const json_t *entry = json_array_get(chosen, i);
        struct listed provider = {inventory_find(&self.inventory, json_get_text(entry, "provider"),
                                                 json_get_text(entry, "domain")),
                                  json_object()};
        ARRAY_PUSH(self.providers, provider);
        ok = read_extension(job, provider.offer, provider.extension, &error);
    }
    enum exit_code code =
        ok ? report(arguments, &self) : complain(code_of_stopped_job(job), &error);
    ARRAY_EACH(provider, self.providers)
        json_decref(provider->extension);
    free(self.providers.items);
    free(self.inventory.offers.items);
    json_decref(chosen);
    return code;
}

static enum exit_code info(const struct arguments *arguments)
{
    struct job_options options;
    struct error error;
    bool ok = make_job_options(arguments, &options, &error);
    options.stays_local = true;
    struct job *job = NULL;
    const json_t *inventory =
        ok && job_join(&job, &options, &error) ? job_inventory(job, &error) : NULL;
    enum exit_code code =
        inventory ? list(arguments, job, inventory) : complain(code_of_stopped_job(job), &error);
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
