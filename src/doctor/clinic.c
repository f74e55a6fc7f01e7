/* Gathering what the checks need: each node's account of itself, and trials of its providers. */
#include "patient.h"

#include "fabdiag/run/experiment.h"
#include "fabdiag/run/inventory.h"

#include <string.h>

static const struct {
    uint32_t ranks;
    const char *source;
} trials[TRIAL_KIND_COUNT] = {
    [TRIAL_LOOPBACK] = {2, "endpoint: {connect: lazy}\n"
                           "steps:\n"
                           "  - pingpong: {between: [0, 1], size: 8, iterations: 4}\n"
                           "  - pingpong: {between: [0, 1], size: 1MiB, iterations: 1}\n"
                           "  - sample: {rank: 0, id: after}\n"},
    [TRIAL_CACHE] = {2, "steps:\n"
                        "  - alloc: {rank: 1, id: memory, size: 256KiB}\n"
                        "  - register: {id: first, buffer: memory}\n"
                        "  - deregister: first\n"
                        "  - register: {id: again, buffer: memory}\n"
                        "  - deregister: again\n"
                        "  - remap: {buffer: memory, how: munmap}\n"
                        "  - register: {id: new, buffer: memory}\n"
                        "  - read: {rank: 0, region: new, size: 256KiB}\n"},
    [TRIAL_GPU] = {1, "ranks: 1\n"
                      "question: true\n"
                      "steps:\n"
                      "  - alloc: {rank: 0, id: memory, size: 64KiB, kind: device}\n"
                      "  - register: {id: region, buffer: memory}\n"},
    [TRIAL_OPENING] = {1, EXPERIMENT_OPENING},
};

/* A node whose first choice differs from most others' is one that lacks their provider. */
static void vote(const struct patient *patient, bool wants_all, json_t *votes)
{
    struct inventory inventory = inventory_read(patient->checkup);
    json_t *names = json_array();
    ARRAY_EACH(offer, inventory.offers)
        if ((wants_all || !json_array_size(names)) &&
            (!patient->domain || text_equal(offer->domain, patient->domain)))
            json_add_text(names, offer->provider);
    json_t *hidden =
        inventory_short_of_room(&inventory, json_object_get(patient->checkup, "shared_memory"),
                                patient->domain, patient_setting(patient, "FI_PROVIDER"));
    if (wants_all)
        json_array_extend(names, hidden);
    for (size_t i = 0; i < json_array_size(names); i++)
        json_add_integer(votes, json_item_text(names, i), 1);
    json_decref(hidden);
    json_decref(names);
    free(inventory.offers.items);
}

static void add_usual(struct clinic *clinic, const char *names)
{
    json_t *votes = json_object();
    ARRAY_EACH(patient, clinic->patients)
        vote(patient, names != NULL, votes);
    const char *name = NULL;
    const char *favourite = NULL;
    json_t *count = NULL;
    json_object_foreach(votes, name, count) {
        if (!favourite || json_integer_value(count) > json_get_integer(votes, favourite))
            favourite = name;
        if (names && 2 * (size_t)json_integer_value(count) >= clinic->patients.count)
            json_add_text(clinic->wanted, name);
    }
    if (favourite)
        json_add_text(clinic->wanted, favourite);
    json_decref(votes);
}

static void list_wanted(struct clinic *clinic, const char *names)
{
    char *list = text_copy(names ? names : "");
    for (char *rest = list, *name; (name = strsep(&rest, ", "));)
        if (text_equal(name, "all"))
            add_usual(clinic, name);
        else if (*name)
            json_add_text(clinic->wanted, name);
    free(list);
    if (!json_array_size(clinic->wanted))
        add_usual(clinic, NULL);
}

static void add_subject(struct patient *patient, const char *name, bool is_chosen)
{
    struct error none;
    json_t *found = job_choose_providers(patient->job, patient->checkup, name,
                                         is_chosen ? patient->domain : NULL, &none);
    json_t *endpoint = json_incref(json_array_get(found, 0));
    json_decref(found);
    bool is_new = is_chosen || endpoint;
    ARRAY_EACH(other, patient->subjects)
        is_new &= !text_equal(other->traits.name, json_get_text(endpoint, "provider"));
    if (is_new)
        ARRAY_PUSH(
            patient->subjects,
            (struct subject){name,
                             endpoint,
                             provider_traits(endpoint ? json_get_text(endpoint, "provider") : name),
                             is_chosen,
                             {NULL}});
    else
        json_decref(endpoint);
}

static bool is_due(const struct patient *patient, const struct subject *subject,
                   enum trial_kind kind)
{
    if (!subject->endpoint || !subject->is_chosen || kind == TRIAL_OPENING)
        return !subject->is_chosen && kind == TRIAL_OPENING;
    /* Once is enough to learn that there is no GPU. */
    if (kind == TRIAL_GPU)
        return subject == patient->subjects.items ||
               !text_equal(json_get_text(patient->system, "gpu"), "absent");
    return kind != TRIAL_CACHE || subject->traits.caches_registrations;
}

static bool run_trials(struct clinic *clinic, struct job *job, struct error *error)
{
    ARRAY(struct experiment) experiments = {0};
    ARRAY(json_t **) places = {0};
    ARRAY_EACH(patient, clinic->patients) {
        ARRAY_EACH(subject, patient->subjects) {
            for (int kind = 0; kind < TRIAL_KIND_COUNT; kind++) {
                if (!is_due(patient, subject, kind))
                    continue;
                ARRAY_PUSH(experiments,
                           (struct experiment){
                               trials[kind].source, trials[kind].ranks, subject->traits.name,
                               subject->is_chosen ? patient->domain : NULL, patient->task, NULL});
                ARRAY_PUSH(places, &subject->outcomes[kind]);
            }
        }
    }
    bool ok = job_experiment(job, experiments.items, experiments.count, error);
    for (size_t i = 0; i < places.count; i++)
        *places.items[i] = experiments.items[i].outcome;
    free(experiments.items);
    free(places.items);
    return ok;
}

static void list_patients(struct clinic *clinic, const struct job *job, const json_t *nodes,
                          const json_t *bindings, const char *domain)
{
    json_t *by_host = json_object();
    for (uint32_t task = 0; task < json_array_size(bindings); task++) {
        json_set_integer(json_array_get(bindings, task), "task", task);
        json_array_append(json_child_array(by_host, job_host_of(job, task)),
                          json_array_get(bindings, task));
    }
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        const json_t *node = json_array_get(nodes, i);
        const json_t *checkup = json_array_get(clinic->checkups, i);
        const char *host = json_get_text(node, "host");
        ARRAY_PUSH(clinic->patients,
                   (struct patient){job, json_array_size(nodes), host,
                                    (uint32_t)json_get_integer(node, "task"), domain, checkup,
                                    json_object_get(checkup, "system"),
                                    .differences = json_object_get(node, "differences"),
                                    .bindings = json_incref(json_object_get(by_host, host))});
    }
    json_decref(by_host);
}

static void note_nics_in_use(struct clinic *clinic, struct patient *patient)
{
    const json_t *nic = NULL;
    patient->nics_in_use = clinic->nics_in_use;
    for (size_t i = 0; (nic = json_array_get(json_object_get(patient->checkup, "nics"), i)); i++)
        EACH_PRESENT(subject, patient)
    if (patient_offers_nic(patient, subject->traits.name, json_get_text(nic, "name")))
        json_object_set_new(clinic->nics_in_use, json_get_text(nic, "name"), json_true());
}

bool clinic_admit(struct clinic *clinic, struct job *job, const char *providers, const char *domain,
                  struct error *error)
{
    const json_t *nodes = job_nodes(job, error);
    *clinic = (struct clinic){.checkups = nodes ? job_inquire(job, INQUIRY_CHECKUP, error) : NULL,
                              .nics_in_use = json_object(),
                              .wanted = json_array()};
    json_t *bindings = clinic->checkups ? job_inquire(job, INQUIRY_BINDING, error) : NULL;
    if (!bindings)
        return false;
    list_patients(clinic, job, nodes, bindings, domain);
    json_decref(bindings);
    list_wanted(clinic, providers);
    ARRAY_EACH(patient, clinic->patients) {
        for (size_t i = 0; i < json_array_size(clinic->wanted); i++)
            add_subject(patient, json_item_text(clinic->wanted, i), true);
        for (const struct provider *row = provider_rows; row->name; row++)
            if (row->extension)
                add_subject(patient, row->name, false);
        note_nics_in_use(clinic, patient);
    }
    return run_trials(clinic, job, error);
}

void clinic_clear(struct clinic *clinic)
{
    ARRAY_EACH(patient, clinic->patients) {
        ARRAY_EACH(subject, patient->subjects) {
            json_decref(subject->endpoint);
            for (int kind = 0; kind < TRIAL_KIND_COUNT; kind++)
                json_decref(subject->outcomes[kind]);
        }
        free(patient->subjects.items);
        json_decref(patient->bindings);
    }
    free(clinic->patients.items);
    json_decref(clinic->checkups);
    json_decref(clinic->nics_in_use);
    json_decref(clinic->wanted);
}
