/* Completing the report, once the pairs have been measured. */
#include "session.h"

#include "fabdiag/host/domain.h"
#include "fabdiag/util/clock.h"
#include "fabdiag/util/hostlist.h"

#include <string.h>

/* Takes over the reason. */
static void blame_node(struct links_report *report, const char *host, enum link_fault kind,
                       const char *nic, char *reason)
{
    ARRAY_PUSH(report->suspects.all,
               (struct suspect){FOUND_BY_LINKS, json_pack("[s]", host), reason, kind, nic});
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
static void blame_absent_nics(const struct links_session *self, const struct rail *rail)
{
    size_t count = json_array_size(rail->ends);
    size_t present = 0;
    for (size_t end = 0; end < count; end++)
        present += rail->domains[end] != NULL;
    bool is_expected = json_array_size(self->request->nics) || 2 * present > count ||
                       rail == self->report->rails.all.items;
    for (size_t end = 0; end < count; end++)
        if (!rail->domains[end] &&
            (is_expected || has_nic_for(json_array_get(self->hardware, end), rail->name)))
            blame_node(self->report, json_item_text(rail->ends, end), FAULT_ABSENT, rail->name,
                       text_format("%s has no %s for %s, unlike %zu of the %zu nodes",
                                   json_item_text(rail->ends, end), rail->name,
                                   json_item_text(self->report->run.providers, 0), present, count));
}

static void add_nic_errors(struct links_report *report, json_t *answers)
{
    const char *nic = NULL;
    const char *counter = NULL;
    json_t *counters = NULL;
    json_t *rise = NULL;
    json_array_append(report->sources, answers);
    for (size_t i = 0; i < json_array_size(answers); i++)
        json_object_foreach(json_array_get(answers, i), nic, counters)
            json_object_foreach(counters, counter, rise)
                ARRAY_PUSH(report->nic_errors,
                           (struct nic_error){json_item_text(report->run.hosts, i), nic, counter,
                                              json_integer_value(rise)});
}

void links_report_finish(const struct links_session *self, json_t *nic_errors, const char *stopped)
{
    struct links_report *report = self->report;
    report->seconds = (double)(clock_now_ns() - self->start_ns) / SECOND;
    report->stopped = stopped ? text_copy(stopped) : NULL;
    ARRAY_EACH(rail, report->rails.all) {
        blame_absent_nics(self, rail);
        rail_blame(rail, &report->suspects);
    }
    if (stopped && job_lost_host(self->job))
        blame_node(report, job_lost_host(self->job), FAULT_LOST, "",
                   text_format("%.300s", stopped));
    add_nic_errors(report, nic_errors);
    report->excluded =
        suspects_cover(&report->suspects, report->is_one_node ? NULL : report->hosts);
    report->exclude = hostlist_write(report->excluded);
    report->json = links_report_encode(report);
}
