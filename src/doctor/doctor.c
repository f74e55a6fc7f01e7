/* Runs every check on every node, and folds the nodes with the same findings together. */
#include "fabdiag/doctor/doctor.h"

#include "checks/checks.h"
#include "fabdiag/util/clock.h"
#include "fabdiag/util/hostlist.h"
#include "fabdiag/version.h"

static const char *const health_names[] = {"skip", "ok", "warn", "fail"};

static const struct check_row {
    const char *id;
    check *run;
    const char *if_unlike; /* the advice for a node that is well, but not like most; or NULL */
} checks[] = {
    {"libfabric", check_libfabric, "Load the same libfabric on every node."},
    {"provider", check_provider, "Load the same libfabric on every node."},
    {"variables", check_variables, "Give every node the same FI_* variables."},
    {"memlock", check_memlock, NULL},
    {"cache-monitor", check_cache_monitor, NULL},
    {"kdreg", check_kdreg, NULL},
    {"cma", check_cross_memory_attach, NULL},
    {"dev-shm", check_shared_memory, NULL},
    {"huge-pages", check_huge_pages, NULL},
    {"ports", check_ports, "See whether a NIC has gone, or is named differently."},
    {"link-rate", check_link_rate, "Have the cable and the switch port checked."},
    {"firmware", check_firmware, "Have the same firmware installed on every node."},
    {"pcie", check_pcie, "Have the card and its slot checked."},
    {"nic-errors", check_nic_errors, NULL},
    {"binding", check_binding, NULL},
    {"launcher", check_launcher, NULL},
    {"loopback", check_loopback, NULL},
    {"gpu", check_gpu, NULL},
};

/* An entry for each distinct finding, with its hosts, in the order of their first node. */
static json_t *run_check(const struct check_row *row, const struct clinic *clinic)
{
    json_t *by_words = json_object();
    json_t *entries = json_array();
    ARRAY_EACH(patient, clinic->patients) {
        struct finding finding = {0};
        row->run(patient, &finding);
        json_t *message =
            json_text(*finding.message ? finding.message : "there is no provider to try");
        json_t *entry = json_object_get(by_words, json_string_value(message));
        if (!entry) {
            entry = json_pack("{sssssOsos[]sb}", "id", row->id, "status",
                              health_names[finding.health], "message", message, "advice",
                              json_text(finding.advice), "hosts", "odd", false);
            json_object_set(by_words, json_string_value(message), entry);
            json_array_append_new(entries, entry);
        }
        json_array_append_new(json_object_get(entry, "hosts"), json_text(patient->host));
        json_decref(message);
    }
    json_decref(by_words);
    return entries;
}

static size_t host_count(const json_t *entry)
{
    return json_array_size(json_object_get(entry, "hosts"));
}

static bool is_well(const json_t *entry)
{
    return text_equal(json_get_text(entry, "status"), "ok") ||
           text_equal(json_get_text(entry, "status"), "skip");
}

/* The finding of most nodes; of two that are as common, the better. */
static const json_t *usual_of(const json_t *entries)
{
    const json_t *usual = json_array_get(entries, 0);
    const json_t *entry = NULL;
    for (size_t i = 1; (entry = json_array_get(entries, i)); i++)
        if (2 * host_count(entry) + is_well(entry) > 2 * host_count(usual) + is_well(usual))
            usual = entry;
    return usual;
}

/* Trouble that all have, in other words or figures, sets nobody apart. */
static void mark_odd(const struct check_row *row, json_t *entry, const json_t *usual)
{
    bool is_unlike = row->if_unlike && text_equal(json_get_text(entry, "status"), "ok") &&
                     text_equal(json_get_text(usual, "status"), "ok");
    if (is_unlike) {
        char *message = text_format("%s; but on %s: %s", json_get_text(entry, "message"),
                                    hostlist_phrase(json_object_get(usual, "hosts")).text,
                                    json_get_text(usual, "message"));
        json_set_text(entry, "message", message);
        json_set_text(entry, "status", "warn");
        json_set_text(entry, "advice", row->if_unlike);
        free(message);
    }
    json_object_set_new(
        entry, "odd",
        json_boolean(!is_well(entry) &&
                     !text_equal(json_get_text(entry, "status"), json_get_text(usual, "status"))));
}

static void add_check(json_t *report, const struct check_row *row, const struct clinic *clinic,
                      json_t *oddities)
{
    json_t *entries = run_check(row, clinic);
    const json_t *usual = usual_of(entries);
    json_t *entry = NULL;
    for (size_t i = 0; (entry = json_array_get(entries, i)); i++) {
        if (entry != usual)
            mark_odd(row, entry, usual);
        for (size_t k = 0; json_get_flag(entry, "odd") && k < host_count(entry); k++)
            json_add_text(
                json_child_array(oddities, json_item_text(json_object_get(entry, "hosts"), k)),
                row->id);
        json_add_integer(json_object_get(report, "summary"), json_get_text(entry, "status"), 1);
    }
    json_array_extend(json_object_get(report, "checks"), entries);
    json_decref(entries);
}

/* Nodes that stand out in the same checks, or in none, are a group. */
static void add_groups(json_t *report, const struct clinic *clinic, json_t *oddities)
{
    json_t *by_checks = json_object();
    ARRAY_EACH(patient, clinic->patients) {
        json_t *odd_in = json_child_array(oddities, patient->host);
        char *key = json_join(odd_in, " ");
        if (!json_object_get(by_checks, key)) {
            json_object_set_new(by_checks, key, json_pack("{s[]sO}", "hosts", "odd_in", odd_in));
            json_array_append(json_object_get(report, "groups"), json_object_get(by_checks, key));
        }
        json_array_append_new(json_object_get(json_object_get(by_checks, key), "hosts"),
                              json_text(patient->host));
        json_array_append_new(json_object_get(report, "hosts"), json_text(patient->host));
        free(key);
    }
    json_decref(by_checks);
}

json_t *doctor_examine(struct job *job, const char *providers, const char *domain,
                       struct error *error)
{
    int64_t start_ns = clock_now_ns();
    struct clinic clinic;
    json_t *report = NULL;
    if (clinic_admit(&clinic, job, providers, domain, error)) {
        json_t *oddities = json_object();
        report = json_pack("{sssssOs[]s[]s[]s{sisisisi}}", "format", "fabdiag-doctor/1", "fabdiag",
                           FABDIAG_VERSION, "providers", clinic.wanted, "hosts", "checks", "groups",
                           "summary", "ok", 0, "warn", 0, "fail", 0, "skip", 0);
        for (size_t i = 0; i < COUNT_OF(checks); i++)
            add_check(report, &checks[i], &clinic, oddities);
        add_groups(report, &clinic, oddities);
        json_set_real(report, "seconds", (double)(clock_now_ns() - start_ns) / SECOND);
        json_decref(oddities);
    }
    clinic_clear(&clinic);
    return report;
}
