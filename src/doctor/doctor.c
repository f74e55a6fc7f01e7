/* Runs every check on every node, and folds the nodes with the same findings together. */
#include "fabdiag/doctor/doctor.h"

#include "checks/checks.h"
#include "fabdiag/util/clock.h"
#include "fabdiag/util/hostlist.h"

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

/* Adds a result for each distinct finding, in the order of their first node. */
static void run_check(struct doctor_report *report, const struct check_row *row,
                      const struct job_facts *facts)
{
    json_t *hosts_by_words = json_object();
    ARRAY_EACH(node, facts->nodes) {
        struct finding finding = {0};
        row->run(node, &finding);
        json_t *words =
            json_text(*finding.message ? finding.message : "there is no provider to try");
        json_t *hosts = json_child_array(hosts_by_words, json_string_value(words));
        if (!json_array_size(hosts))
            ARRAY_PUSH(report->checks, (struct check_result){row->id, finding.health,
                                                             text_copy(json_string_value(words)),
                                                             text_copy(finding.advice),
                                                             .hosts = json_incref(hosts)});
        json_array_append_new(hosts, json_text(node->host));
        json_decref(words);
    }
    json_decref(hosts_by_words);
}

/* Of two results that are as common, the better is the usual one. */
static size_t usualness(const struct check_result *result)
{
    return 2 * json_array_size(result->hosts) + (result->health < HEALTH_WARN);
}

/* Trouble that all have, in other words or figures, sets nobody apart. */
static void mark_odd(const struct check_row *row, struct check_result *result,
                     const struct check_result *usual)
{
    if (row->if_unlike && result->health == HEALTH_OK && usual->health == HEALTH_OK) {
        char *message = text_format("%s; but on %s: %s", result->message,
                                    hostlist_phrase(usual->hosts).text, usual->message);
        free(result->message);
        free(result->advice);
        *result = (struct check_result){row->id, HEALTH_WARN, message, text_copy(row->if_unlike),
                                        .hosts = result->hosts};
    }
    result->is_odd = result->health >= HEALTH_WARN && result->health != usual->health;
}

static void add_check(struct doctor_report *report, const struct check_row *row,
                      const struct job_facts *facts)
{
    size_t first = report->checks.count;
    run_check(report, row, facts);
    struct check_result *results = report->checks.items;
    size_t usual = first;
    for (size_t i = first; i < report->checks.count; i++)
        if (usualness(&results[i]) > usualness(&results[usual]))
            usual = i;
    for (size_t i = first; i < report->checks.count; i++) {
        if (i != usual)
            mark_odd(row, &results[i], &results[usual]);
        report->counts[results[i].health]++;
    }
}

static void add_groups(struct doctor_report *report, const struct job_facts *facts)
{
    json_t *odd_by_host = json_object();
    json_t *hosts_by_checks = json_object();
    ARRAY_EACH(result, report->checks)
        for (size_t i = 0; result->is_odd && i < json_array_size(result->hosts); i++)
            json_add_text(json_child_array(odd_by_host, json_item_text(result->hosts, i)),
                          result->id);
    ARRAY_EACH(node, facts->nodes) {
        json_t *odd_in = json_child_array(odd_by_host, node->host);
        char *key = json_join(odd_in, " ");
        json_t *hosts = json_child_array(hosts_by_checks, key);
        if (!json_array_size(hosts))
            ARRAY_PUSH(report->groups,
                       (struct node_group){json_incref(hosts), json_incref(odd_in)});
        json_array_append_new(hosts, json_text(node->host));
        json_array_append_new(report->hosts, json_text(node->host));
        free(key);
    }
    json_decref(hosts_by_checks);
    json_decref(odd_by_host);
}

struct doctor_report *doctor_check(struct job *job, const char *providers, const char *domain,
                                   struct error *error)
{
    int64_t start_ns = clock_now_ns();
    struct job_facts facts;
    struct doctor_report *report = NULL;
    if (facts_gather(&facts, job, providers, domain, error)) {
        report = NEW(struct doctor_report);
        *report = (struct doctor_report){json_incref(facts.wanted), .hosts = json_array()};
        for (size_t i = 0; i < COUNT_OF(checks); i++)
            add_check(report, &checks[i], &facts);
        add_groups(report, &facts);
        report->seconds = (double)(clock_now_ns() - start_ns) / SECOND;
    }
    facts_clear(&facts);
    return report;
}
