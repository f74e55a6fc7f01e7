#include "fabdiag/results/checks.h"

#include "fabdiag/version.h"

const char *const health_names[HEALTH_COUNT] = {"skip", "ok", "warn", "fail"};

json_t *doctor_report_encode(const struct doctor_report *report)
{
    json_t *checks = json_array();
    json_t *groups = json_array();
    ARRAY_EACH(check, report->checks)
        json_array_append_new(checks, json_pack("{sssssososOsb}", "id", check->id, "status",
                                                health_names[check->health], "message",
                                                json_text(check->message), "advice",
                                                json_text(check->advice), "hosts", check->hosts,
                                                "odd", check->is_odd));
    ARRAY_EACH(group, report->groups)
        json_array_append_new(groups,
                              json_pack("{sOsO}", "hosts", group->hosts, "odd_in", group->odd_in));
    const int *counts = report->counts;
    return json_pack("{sssssOsOsosos{sisisisi}sf}", "format", "fabdiag-doctor/1", "fabdiag",
                     FABDIAG_VERSION, "providers", report->providers, "hosts", report->hosts,
                     "checks", checks, "groups", groups, "summary", "ok", counts[HEALTH_OK], "warn",
                     counts[HEALTH_WARN], "fail", counts[HEALTH_FAIL], "skip", counts[HEALTH_SKIP],
                     "seconds", report->seconds);
}

void doctor_report_free(struct doctor_report *report)
{
    if (!report)
        return;
    ARRAY_EACH(check, report->checks) {
        free(check->message);
        free(check->advice);
        json_decref(check->hosts);
    }
    ARRAY_EACH(group, report->groups) {
        json_decref(group->hosts);
        json_decref(group->odd_in);
    }
    free(report->checks.items);
    free(report->groups.items);
    json_decref(report->providers);
    json_decref(report->hosts);
    free(report);
}
