/* The report of a `links` run. */
#include "campaign.h"

#include "fabdiag/host/domain.h"
#include "fabdiag/util/clock.h"
#include "fabdiag/util/hostlist.h"

#include <string.h>

static void add_node_suspect(json_t *report, const char *host, const char *kind, const char *nic,
                             struct phrase reason)
{
    json_array_append_new(json_object_get(report, "suspects"),
                          json_pack("{s[s]sssoso}", "hosts", host, "kind", kind, "nic",
                                    json_text(nic), "reason", json_text(reason.text)));
}

static bool has_nic_for(json_t *nics, const char *domain)
{
    const char *nic = NULL;
    json_t *unused = NULL;
    json_object_foreach(nics, nic, unused)
        if (domain_uses_device(domain, phrase("%.*s", (int)strcspn(nic, ":"), nic).text))
            return true;
    return false;
}

/* A NIC whose port is down is usually not offered at all. Lacking one is no fault only if it is an
 * extra of some nodes: not asked for, not all there is, and not even in this node's sysfs. */
static void add_absentees(const struct campaign *self, const struct rail *rail, json_t *report)
{
    size_t count = json_array_size(rail->ends);
    size_t present = 0;
    for (size_t end = 0; end < count; end++)
        present += rail->domains[end] != NULL;
    bool is_expected = json_array_size(self->request->nics) || 2 * present > count ||
                       rail == self->rails.all.items;
    for (size_t end = 0; end < count; end++)
        if (!rail->domains[end] &&
            (is_expected || has_nic_for(json_array_get(self->hardware, end), rail->name)))
            add_node_suspect(report, json_item_text(rail->ends, end), "absent", rail->name,
                             phrase("%s has no %s for %s, unlike %zu of the %zu nodes",
                                    json_item_text(rail->ends, end), rail->name,
                                    json_get_text(report, "provider"), present, count));
}

static void add_rail(const struct campaign *self, const struct rail *rail, json_t *report)
{
    json_array_append_new(json_object_get(report, "nics"), rail_describe(rail));
    ARRAY_EACH(pair, rail->pairs)
        json_array_append_new(json_object_get(report, "pairs"), pair_describe(rail, pair));
    add_absentees(self, rail, report);
    rail_blame(rail, json_object_get(report, "suspects"));
}

static void add_nic_errors(const json_t *hosts, const json_t *answers, json_t *list)
{
    const char *nic = NULL;
    const char *counter = NULL;
    json_t *counters = NULL;
    json_t *rise = NULL;
    for (size_t i = 0; i < json_array_size(answers); i++)
        json_object_foreach(json_array_get(answers, i), nic, counters)
            json_object_foreach(counters, counter, rise)
                json_array_append_new(list,
                                      json_pack("{sOsssssO}", "host", json_array_get(hosts, i),
                                                "nic", nic, "counter", counter, "rise", rise));
}

json_t *findings_make(const struct campaign *self, const json_t *nic_errors, const char *stopped)
{
    static const char *const of_the_run[] = {"fabdiag",     "libfabric",  "library",
                                             "started",     "bootstrap",  "tasks",
                                             "differences", "parameters", "libfabric_parameters"};
    json_t *report =
        json_pack("{sssOsOsfs[]s[]s[]s[]}", "format", LINKS_FORMAT, "provider",
                  json_array_get(json_object_get(self->started, "providers"), 0), "hosts",
                  self->ends, "seconds", (double)(clock_now_ns() - self->start_ns) / SECOND,
                  "suspects", "nic_errors", "nics", "pairs");
    for (size_t i = 0; i < COUNT_OF(of_the_run); i++)
        json_object_set(report, of_the_run[i], json_object_get(self->started, of_the_run[i]));
    ARRAY_EACH(rail, self->rails.all)
        add_rail(self, rail, report);
    if (stopped)
        json_set_text(report, "stopped", stopped);
    if (stopped && job_lost_host(self->job))
        add_node_suspect(report, job_lost_host(self->job), "lost", "", phrase("%.300s", stopped));
    add_nic_errors(json_object_get(self->started, "hosts"), nic_errors,
                   json_object_get(report, "nic_errors"));
    json_t *cover =
        suspects_cover(json_object_get(report, "suspects"), self->is_one_node ? NULL : self->ends);
    char *exclude = hostlist_write(cover);
    json_set_text(report, "exclude", exclude);
    free(exclude);
    json_decref(cover);
    return report;
}
