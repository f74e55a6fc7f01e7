/* Gathering what the checks need: each node's account of itself, and tests of its providers. */
#include "facts.h"

#include "fabdiag/run/experiment.h"

#include <string.h>

static const struct {
    uint32_t ranks;
    const char *source;
} tests[TEST_COUNT] = {
    [TEST_LOOPBACK] = {2, "endpoint: {connect: lazy}\n"
                          "steps:\n"
                          "  - pingpong: {between: [0, 1], size: 8, iterations: 4}\n"
                          "  - pingpong: {between: [0, 1], size: 1MiB, iterations: 1}\n"
                          "  - sample: {rank: 0, id: after}\n"},
    [TEST_CACHE] = {2, "steps:\n"
                       "  - alloc: {rank: 1, id: memory, size: 256KiB}\n"
                       "  - register: {id: first, buffer: memory}\n"
                       "  - deregister: first\n"
                       "  - register: {id: again, buffer: memory}\n"
                       "  - deregister: again\n"
                       "  - remap: {buffer: memory, how: munmap}\n"
                       "  - register: {id: new, buffer: memory}\n"
                       "  - read: {rank: 0, region: new, size: 256KiB}\n"},
    [TEST_GPU] = {1, "ranks: 1\n"
                     "question: true\n"
                     "steps:\n"
                     "  - alloc: {rank: 0, id: memory, size: 64KiB, kind: device}\n"
                     "  - register: {id: region, buffer: memory}\n"},
    [TEST_OPENING] = {1, EXPERIMENT_OPENING},
};

/* Adds one for each provider that "all" means on that node, or else for its first choice. */
static void vote(const struct node_facts *node, bool wants_all, json_t *votes)
{
    json_t *names = json_array();
    ARRAY_EACH(offer, node->inventory.offers)
        if ((wants_all || !json_array_size(names)) &&
            (!node->domain || text_equal(offer->domain, node->domain)))
            json_add_text(names, offer->provider);
    json_t *hidden = inventory_short_of_room(&node->inventory, node->shared_memory, node->domain,
                                             node_setting(node, "FI_PROVIDER"));
    if (wants_all)
        json_array_extend(names, hidden);
    for (size_t i = 0; i < json_array_size(names); i++)
        json_add_integer(votes, json_item_text(names, i), 1);
    json_decref(hidden);
    json_decref(names);
}

/* A node whose first choice differs from most others' is one that lacks their provider. */
static void add_usual(struct job_facts *facts, bool wants_all)
{
    json_t *votes = json_object();
    ARRAY_EACH(node, facts->nodes)
        vote(node, wants_all, votes);
    const char *name = NULL;
    const char *favourite = NULL;
    json_t *count = NULL;
    json_object_foreach(votes, name, count) {
        if (!favourite || json_integer_value(count) > json_get_integer(votes, favourite))
            favourite = name;
        if (wants_all && 2 * (size_t)json_integer_value(count) >= facts->nodes.count)
            json_add_text(facts->wanted, name);
    }
    if (favourite)
        json_add_text(facts->wanted, favourite);
    json_decref(votes);
}

static void list_wanted(struct job_facts *facts, const char *names)
{
    char *list = text_copy(names ? names : "");
    for (char *rest = list, *name; (name = strsep(&rest, ", "));)
        if (text_equal(name, "all"))
            add_usual(facts, true);
        else if (*name)
            json_add_text(facts->wanted, name);
    free(list);
    if (!json_array_size(facts->wanted))
        add_usual(facts, false);
}

static void add_provider(struct node_facts *node, const char *name, bool is_chosen)
{
    const struct offer *offer =
        inventory_find(&node->inventory, name, is_chosen ? node->domain : NULL);
    ARRAY_EACH(other, node->providers)
        if (offer && text_equal(other->traits.name, offer->provider))
            return;
    if (is_chosen || offer)
        ARRAY_PUSH(node->providers, (struct node_provider){
                                        name, offer != NULL, is_chosen,
                                        .traits = provider_traits(offer ? offer->provider : name)});
}

/* An interface that is down has gone from libfabric's list, so the other nodes' lists count too. */
static void mark_relevant_nics(struct job_facts *facts)
{
    json_t *in_use = json_object();
    json_t *up = json_object();
    ARRAY_EACH(node, facts->nodes)
        ARRAY_EACH(nic, node->nics) {
            if (nic->state == PORT_UP)
                json_object_set_new(up, nic->name, json_true());
            EACH_PRESENT(provider, node)
            if (node_offers_nic(node, provider->traits.name, nic->name))
                json_object_set_new(in_use, nic->name, json_true());
        }
    ARRAY_EACH(node, facts->nodes)
        ARRAY_EACH(nic, node->nics) {
            nic->is_up_anywhere = json_object_get(up, nic->name) != NULL;
            nic->is_relevant = !text_equal(nic->kind, "loopback") &&
                               (nic->is_fabric || text_equal(nic->name, node->domain) ||
                                json_object_get(in_use, nic->name));
        }
    json_decref(up);
    json_decref(in_use);
}

static bool is_due(const struct node_facts *node, const struct node_provider *provider,
                   enum local_test test)
{
    if (!provider->is_present || !provider->is_chosen || test == TEST_OPENING)
        return !provider->is_chosen && test == TEST_OPENING;
    /* Once is enough to learn that there is no GPU. */
    if (test == TEST_GPU)
        return provider == node->providers.items || node->system.gpu != DEVICE_ABSENT;
    return test != TEST_CACHE || provider->traits.caches_registrations;
}

static bool run_tests(struct job_facts *facts, struct job *job, struct error *error)
{
    ARRAY(struct experiment) experiments = {0};
    ARRAY(struct result *) places = {0};
    ARRAY_EACH(node, facts->nodes) {
        ARRAY_EACH(provider, node->providers) {
            for (int test = 0; test < TEST_COUNT; test++) {
                if (!is_due(node, provider, test))
                    continue;
                ARRAY_PUSH(experiments,
                           (struct experiment){
                               tests[test].source, tests[test].ranks, provider->traits.name,
                               provider->is_chosen ? node->domain : NULL, node->task, NULL});
                ARRAY_PUSH(places, &provider->outcomes[test]);
            }
        }
    }
    bool ok = job_experiment(job, experiments.items, experiments.count, error);
    for (size_t i = 0; i < places.count; i++)
        *places.items[i] = result_decode(experiments.items[i].outcome);
    free(experiments.items);
    free(places.items);
    return ok;
}

static void list_nodes(struct job_facts *facts, const struct job *job, const json_t *nodes,
                       const json_t *bindings, const char *domain)
{
    json_t *by_host = json_object();
    for (uint32_t task = 0; task < json_array_size(bindings); task++)
        json_array_append(json_child_array(by_host, job_host_of(job, task)),
                          json_object_get(json_array_get(bindings, task), "cpus"));
    const json_t *entry = NULL;
    for (size_t i = 0; (entry = json_array_get(nodes, i)); i++) {
        const char *host = json_get_text(entry, "host");
        struct node_facts node = {job,
                                  json_array_size(nodes),
                                  host,
                                  (uint32_t)json_get_integer(entry, "task"),
                                  domain,
                                  json_object_get(entry, "differences"),
                                  .task_cpus = json_incref(json_object_get(by_host, host))};
        node_decode(&node, json_array_get(facts->answers, i));
        ARRAY_PUSH(facts->nodes, node);
    }
    json_decref(by_host);
}

bool facts_gather(struct job_facts *facts, struct job *job, const char *providers,
                  const char *domain, struct error *error)
{
    const json_t *nodes = job_nodes(job, error);
    *facts = (struct job_facts){.answers = nodes ? job_inquire(job, INQUIRY_FACTS, error) : NULL,
                                .wanted = json_array()};
    json_t *bindings = facts->answers ? job_inquire(job, INQUIRY_BINDING, error) : NULL;
    if (!bindings)
        return false;
    list_nodes(facts, job, nodes, bindings, domain);
    json_decref(bindings);
    list_wanted(facts, providers);
    ARRAY_EACH(node, facts->nodes) {
        for (size_t i = 0; i < json_array_size(facts->wanted); i++)
            add_provider(node, json_item_text(facts->wanted, i), true);
        for (const struct provider *row = provider_rows; row->name; row++)
            if (row->extension)
                add_provider(node, row->name, false);
    }
    mark_relevant_nics(facts);
    return run_tests(facts, job, error);
}

void facts_clear(struct job_facts *facts)
{
    ARRAY_EACH(node, facts->nodes) {
        ARRAY_EACH(provider, node->providers)
            for (int test = 0; test < TEST_COUNT; test++)
                json_decref(provider->outcomes[test].json);
        free(node->providers.items);
        free(node->inventory.offers.items);
        free(node->nics.items);
        json_decref(node->task_cpus);
    }
    free(facts->nodes.items);
    json_decref(facts->answers);
    json_decref(facts->wanted);
}
