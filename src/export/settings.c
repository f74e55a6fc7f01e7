/* A scenario's keys and a run's settings, as the constants at the top of the program. */
#include "quoting.h"
#include "translation.h"

#include "fabdiag/providers/providers.h"
#include "fabdiag/util/secrets.h"

#include <inttypes.h>

enum {
    MOST_RANKS = 32
};

/* `section` is NULL for a key at the top. */
static void refuse_key(struct translation *self, const char *section, const char *key,
                       const char *reason)
{
    const struct node *root = self->bug->point->scenario->root;
    const struct node *value = node_get(section ? node_get(root, section) : root, key);
    translation_refuse(self, &(value ? value : root)->position, "cannot export the key '%s'%s", key,
                       reason);
}

static void refuse_keys(struct translation *self, const struct setup *setup)
{
    const struct expectation *opening = &setup->open_expectation;
    const struct {
        bool is_set;
        const char *section;
        const char *key;
    } keys[] = {
        {setup->ranks_per_process > 1, "endpoint", "per-process"},
        {setup->endpoint.churn, "endpoint", "churn"},
        {setup->endpoint.hold_kdreg, "endpoint", "hold"},
        {opening->count > 1 || opening->statuses[0] != STATUS_OK, "endpoint", "expect"},
        {setup->endpoint.memlock_limit != NONE, "limits", "memlock"},
        {setup->endpoint.files_limit != NONE, "limits", "files"},
    };
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i].is_set)
            refuse_key(self, keys[i].section, keys[i].key, "");
    if (setup->ranks < 1 || setup->ranks > MOST_RANKS)
        refuse_key(self, NULL, "ranks", phrase(": a program has 1 to %d", MOST_RANKS).text);
    if (json_object_size(setup->tune) &&
        provider_traits(json_get_text(self->bug->result, "provider")).extension)
        refuse_key(self, NULL, "tune", ", which on this provider sets values of the domain");
}

/* The checks of bytes and matching are a fifth of a program, and no help with a crash or hang.
 * Those that a step asks for bring in the rest. */
void translate_checks(struct translation *self)
{
    static const char *const reliant[] = {"USES_ALLOC", "USES_MULTI", "USES_DETAILS"};
    const char *kind = json_get_text(self->bug->result, "kind");
    bool checks_contents = !text_equal(kind, failure_kind_names[FAILURE_CRASH]) &&
                           !text_equal(kind, failure_kind_names[FAILURE_HANG]);
    for (size_t i = 0; i < COUNT_OF(reliant); i++)
        checks_contents |= json_object_get(self->features, reliant[i]) != NULL;
    if (checks_contents)
        translation_use(self, "content-checks");
    if (text_equal(kind, failure_kind_names[FAILURE_WRONG_RESULT]))
        translation_use(self, "order-checks");
}

void translate_keys(struct translation *self, const struct setup *setup,
                    const struct survey *survey)
{
    const struct {
        bool is_set;
        const char *word;
    } features[] = {
        {setup->endpoint.cq_size != 0, "cq-size"},
        {setup->endpoint.separate_queues, "separate-cqs"},
        {setup->endpoint.offer_mr_local, "mr-local"},
        {setup->endpoint.reuses_contexts, "reuse-contexts"},
        {!setup->lazy_connect, "greeting"},
        {setup->timeout_ns != 0, "timeout"},
        {survey->capabilities & CAPABILITY_TAGGED, "tagged"},
        {survey->capabilities & CAPABILITY_CQ_DATA, "data"},
        {survey->capabilities & CAPABILITY_MANUAL_PROGRESS, "manual-progress"},
        {provider_traits(json_get_text(self->bug->result, "provider")).caches_registrations,
         "cache"},
    };
    for (size_t i = 0; i < COUNT_OF(features); i++)
        if (features[i].is_set)
            translation_use(self, features[i].word);
    refuse_keys(self, setup);
}

static void print_capabilities(FILE *stream, uint32_t wanted)
{
    static const struct {
        enum capability capability;
        const char *name;
    } capabilities[] = {{CAPABILITY_MESSAGES, "FI_MSG"},
                        {CAPABILITY_TAGGED, "FI_TAGGED"},
                        {CAPABILITY_RMA, "FI_RMA"},
                        {CAPABILITY_DIRECTED, "FI_DIRECTED_RECV"},
                        {CAPABILITY_MULTI_RECEIVE, "FI_MULTI_RECV"}};
    wanted |= wanted & CAPABILITY_TAGGED ? 0 : CAPABILITY_MESSAGES; /* for the greetings */
    fputs("#define CAPABILITIES (", stream);
    for (size_t i = 0, shown = 0; i < COUNT_OF(capabilities); i++)
        if (wanted & capabilities[i].capability)
            fprintf(stream, "%s%s", shown++ ? " | " : "", capabilities[i].name);
    fputs(")\n\n", stream);
}

static void print_sizes(FILE *stream, const struct translation *self, const struct setup *setup)
{
    uint32_t ranks = setup->ranks;
    fprintf(stream, "enum {\n    RANKS = %u,\n", ranks);
    if (setup->endpoint.cq_size)
        fprintf(stream, "    CQ_SIZE = %" PRIu64 ",\n", setup->endpoint.cq_size);
    fprintf(stream, "    MAX_OPS = %.0f, /* raise these as you add steps */\n",
            self->operations + 2 * ranks * ranks);
    fprintf(stream, "    MAX_PIECES = %" PRIu64 ",\n", LARGER(self->most_pieces, 1));
    fprintf(stream, "    MAX_IDS = %zu,\n", LARGER(self->most_ids, 1));
    if (self->buffers > 0)
        fprintf(stream, "    MAX_BUFFERS = %.0f,\n    BUFFER_BYTES = %.0f,\n", self->buffers,
                LARGER(self->buffer_bytes, 1));
    if (self->regions > 0)
        fprintf(stream, "    MAX_REGIONS = %.0f,\n", self->regions);
    fputs("};\n\n", stream);
}

static void print_time(FILE *stream, const char *name, int64_t time_ns, const char *purpose)
{
    fprintf(stream, "static const double %s = %s; /* %s */\n", name, c_milliseconds(time_ns).text,
            purpose);
}

static void print_times(FILE *stream, const struct params *params, const struct setup *setup)
{
    enum {
        SAMPLE_BYTES = 1 << 30
    };
    print_time(stream, "WAIT_MS", params_deadline_ns(params, PARAM_DEADLINE_WAIT),
               "for a completion");
    print_time(stream, "WATCHDOG_MS",
               setup->watchdog_ns ? params_scale(params, setup->watchdog_ns)
                                  : params_deadline_ns(params, PARAM_DEADLINE_WATCHDOG),
               "for one call");
    print_time(stream, "SETUP_MS", params_deadline_ns(params, PARAM_DEADLINE_SETUP),
               "for either, while the ranks start");
    if (setup->timeout_ns)
        print_time(stream, "TIMEOUT_MS", params_scale(params, setup->timeout_ns),
                   "for all the steps");
    fprintf(stream, "static const double BYTES_PER_MS = %.6g; /* which a wait allows for */\n\n",
            1e6 * SAMPLE_BYTES / (double)LARGER(params_transfer_ns(params, SAMPLE_BYTES), 1));
}

/* Among the addresses that the rank inserts, from 1; 0 if it has no need of that one. */
static uint32_t place_of_peer(const struct survey *survey, uint32_t rank, uint32_t peer)
{
    uint32_t place = 0;
    if (survey->all_pairs)
        return peer + 1;
    ARRAY_EACH(pair, survey->pairs) {
        place += pair->low == rank || pair->high == rank;
        if (pair->low == SMALLER(rank, peer) && pair->high == LARGER(rank, peer))
            return place;
    }
    return 0;
}

static void print_peers(FILE *stream, const struct survey *survey, uint32_t ranks)
{
    fputs("/* Which addresses each rank inserts, and in what order. */\n"
          "static const int TALKS[RANKS][RANKS] = {\n",
          stream);
    for (uint32_t row = 0; row < ranks; row++) {
        for (uint32_t column = 0; column < ranks; column++)
            fprintf(stream, "%s%u", column ? ", " : "    {", place_of_peer(survey, row, column));
        fputs("},\n", stream);
    }
    fputs("};\n\n", stream);
}

json_t *bug_environment(const struct bug *bug)
{
    json_t *environment = json_object();
    json_object_update(environment, json_object_get(bug->run, "libfabric_parameters"));
    json_object_update(environment, json_object_get(bug->result, "environment"));
    return environment;
}

/* Paths are one machine's, an interface would take the program off loopback, and FI_PROVIDER would
 * overrule its argument. */
static bool belongs_in_program(const char *name, const json_t *value)
{
    return expression_is_variable_name(name) && setup_variable_is_harmless(name) &&
           !text_ends_with(name, "_IFACE") && !text_equal(name, "FI_PROVIDER") &&
           !text_ends_with(name, "_NO_BACKTRACE") && json_is_string(value) &&
           !secret_is_variable(name) && !text_equal(json_string_value(value), SECRET_PLACEHOLDER);
}

static void print_environment(FILE *stream, const struct bug *bug)
{
    json_t *environment = bug_environment(bug);
    const char *name = NULL;
    json_t *value = NULL;
    fputs("static const char *const ENVIRONMENT[][2] = {\n", stream);
    json_object_foreach(environment, name, value) {
        if (!belongs_in_program(name, value))
            continue;
        char *literal = quote_c_string(json_string_value(value));
        fprintf(stream, "    {\"%s\", %s},\n", name, literal);
        free(literal);
    }
    fputs("    /* Or libraries that libfabric may load take over the fatal signals. */\n"
          "    {\"IPATH_NO_BACKTRACE\", \"1\"},\n"
          "    {\"HFI_NO_BACKTRACE\", \"1\"},\n"
          "};\n",
          stream);
    json_decref(environment);
}

void print_settings(FILE *stream, const struct translation *self, const struct setup *setup,
                    const struct survey *survey)
{
    char *provider = quote_c_string(json_get_text(self->bug->result, "provider"));
    fprintf(stream, "#define PROVIDER %s\n", provider);
    free(provider);
    print_capabilities(stream, survey->capabilities);
    print_sizes(stream, self, setup);
    print_times(stream, self->bug->params, setup);
    print_peers(stream, survey, setup->ranks);
    print_environment(stream, self->bug);
}
