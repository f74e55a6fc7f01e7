/* One conclusion from three reports. Trouble that a few nodes have is theirs, and trouble that most
 * have lies in a setting or in the provider, where excluding nodes would not help. */
#include "fabdiag/doctor/doctor.h"

#include "fabdiag/util/hostlist.h"
#include "fabdiag/util/memory.h"
#include "fabdiag/version.h"

#define EACH_ITEM(item, report, key) \
    for (size_t index = 0; ((item) = json_array_get(json_object_get(report, key), index)); index++)

static bool is_few(const json_t *hosts, const json_t *all)
{
    return json_array_size(hosts) && 2 * json_array_size(hosts) <= json_array_size(all);
}

static bool has_status(const json_t *check, const char *status)
{
    return text_equal(json_get_text(check, "status"), status);
}

static void add_suspect(json_t *suspects, const char *stage, const char *host, const char *reason)
{
    json_array_append_new(suspects, json_pack("{s[o]ssso}", "hosts", json_text(host), "stage",
                                              stage, "reason", json_text(reason)));
}

static void add_failed_nodes(const json_t *doctor, json_t *suspects)
{
    const json_t *check = NULL;
    EACH_ITEM(check, doctor, "checks")
    {
        const json_t *hosts = json_object_get(check, "hosts");
        for (size_t i = 0;
             has_status(check, "fail") && json_get_flag(check, "odd") && i < json_array_size(hosts);
             i++) {
            char *reason =
                text_format("on %s, %s", json_item_text(hosts, i), json_get_text(check, "message"));
            add_suspect(suspects, "doctor", json_item_text(hosts, i), reason);
            free(reason);
        }
    }
}

/* A provider's race strikes anywhere, so a node is blamed only for failing again and again. */
static void add_failing_nodes(const json_t *smoke, json_t *suspects)
{
    json_t *failures = json_object();
    const json_t *result = NULL;
    EACH_ITEM(result, smoke, "cases")
    {
        const json_t *hosts = json_object_get(result, "failed_hosts");
        for (size_t i = 0;
             text_equal(json_get_text(result, "verdict"), "fail") &&
             is_few(hosts, json_object_get(result, "hosts")) && i < json_array_size(hosts);
             i++) {
            const char *host = json_item_text(hosts, i);
            json_add_integer(failures, host, 1);
            if (json_get_integer(failures, host) == 2)
                add_suspect(suspects, "smoke", host,
                            phrase("%s fails scenarios that other nodes pass, such as %s", host,
                                   json_get_text(result, "id"))
                                .text);
        }
    }
    json_decref(failures);
}

static json_t *list_suspects(const struct triage *triage)
{
    json_t *suspects = json_array();
    json_t *suspect = NULL;
    add_failed_nodes(triage->doctor, suspects);
    EACH_ITEM(suspect, triage->links, "suspects")
    {
        json_t *copy = json_copy(suspect);
        json_set_text(copy, "stage", "links");
        json_array_append_new(suspects, copy);
    }
    add_failing_nodes(triage->smoke, suspects);
    if (triage->lost_host && !json_object_get(triage->links, "stopped"))
        add_suspect(suspects, "job", triage->lost_host, triage->stopped);
    return suspects;
}

/* `links` has chosen the fewest nodes that cover its own suspects. */
json_t *triage_hosts_to_exclude(const struct triage *triage)
{
    json_t *blamed = json_object();
    json_t *suspects = list_suspects(triage);
    const json_t *suspect = NULL;
    for (size_t i = 0; (suspect = json_array_get(suspects, i)); i++)
        if (!text_equal(json_get_text(suspect, "stage"), "links"))
            json_object_set_new(blamed, json_item_text(json_object_get(suspect, "hosts"), 0),
                                json_true());
    struct phrase host;
    for (uint64_t i = 0; *(host = hostlist_item(json_get_text(triage->links, "exclude"), i)).text;
         i++)
        json_object_set_new(blamed, host.text, json_true());
    json_t *hosts = json_array();
    json_t *each = NULL;
    EACH_ITEM(each, triage->doctor, "hosts")
    if (json_object_get(blamed, json_string_value(each)))
        json_array_append(hosts, each);
    if (!triage->doctor && triage->lost_host)
        json_add_text(hosts, triage->lost_host);
    json_decref(suspects);
    json_decref(blamed);
    return hosts;
}

/* The first, since the checks are in the order of cause and effect. */
static const json_t *find_check(const json_t *doctor, const char *status, bool is_odd)
{
    const json_t *check = NULL;
    EACH_ITEM(check, doctor, "checks")
    if (has_status(check, status) && json_get_flag(check, "odd") == is_odd)
        break;
    return check;
}

static const json_t *find_failed_case(const json_t *smoke)
{
    const json_t *result = NULL;
    EACH_ITEM(result, smoke, "cases")
    if (text_equal(json_get_text(result, "verdict"), "fail"))
        break;
    return result;
}

/* Takes over the texts. */
static void conclude(json_t *report, const char *verdict, char *conclusion, char *advice)
{
    json_set_text(report, "verdict", verdict);
    json_set_text(report, "conclusion", conclusion);
    json_set_text(report, "advice", advice);
    free(conclusion);
    free(advice);
}

static void conclude_on_suspects(json_t *report)
{
    const json_t *suspects = json_object_get(report, "suspects");
    const char *exclude = json_get_text(report, "exclude");
    size_t others = json_array_size(suspects) - 1;
    conclude(
        report, *exclude ? "nodes" : "fabric",
        text_format(
            "%s%s", json_get_text(json_array_get(suspects, 0), "reason"),
            others ? phrase(" (and %zu more finding%s)", others, others == 1 ? "" : "s").text : ""),
        *exclude ? text_format("Run your job with --exclude=%s", exclude)
                 : text_copy("Excluding nodes will not help. If that NIC is not meant to join "
                             "these nodes, name the right one with -d."));
}

static void conclude_on_health(const struct triage *triage, json_t *report)
{
    const json_t *odd = find_check(triage->doctor, "warn", true);
    const json_t *warning = odd ? odd : find_check(triage->doctor, "warn", false);
    int64_t warnings = json_get_integer(json_object_get(triage->doctor, "summary"), "warn");
    if (warning)
        conclude(report, "healthy",
                 text_format("nothing is broken, but on %s, %s%s",
                             hostlist_phrase(json_object_get(warning, "hosts")).text,
                             json_get_text(warning, "message"),
                             warnings > 1 ? " (see the other warnings too)" : ""),
                 text_copy(json_get_text(warning, "advice")));
    else
        conclude(
            report, "healthy", text_copy("no fault was found in these nodes or their fabric"),
            text_copy(
                "If a job still fails here, 'fabdiag run' tries the provider's harder cases."));
}

static const json_t *find_unmeasured_pair(const json_t *links)
{
    const json_t *pair = NULL;
    EACH_ITEM(pair, links, "pairs")
    if (has_status(pair, "unmeasured"))
        break;
    return pair;
}

/* Nothing has failed, which is good news only if it was all tried. */
static void conclude_without_fault(const struct triage *triage, json_t *report)
{
    const json_t *pair = find_unmeasured_pair(triage->links);
    const json_t *first = json_array_get(json_object_get(triage->smoke, "cases"), 0);
    if (pair)
        conclude(report, "unfinished",
                 text_format("the link of %s could not be measured",
                             hostlist_phrase(json_object_get(pair, "hosts")).text),
                 text_copy("'fabdiag links' says why."));
    else if (first && !json_get_integer(json_object_get(triage->smoke, "summary"), "pass"))
        conclude(report, "unfinished",
                 text_format("no smoke scenario has passed; %s: %s", json_get_text(first, "id"),
                             json_get_text(first, "message")),
                 text_copy("Name the provider that your job uses with -p."));
    else
        conclude_on_health(triage, report);
}

static void draw_conclusion(const struct triage *triage, json_t *report)
{
    const json_t *check = find_check(triage->doctor, "fail", false);
    const json_t *failure = find_failed_case(triage->smoke);
    const json_t *summary = json_object_get(triage->smoke, "summary");
    if (check)
        conclude(report, "setting",
                 text_format("on %s, %s", hostlist_phrase(json_object_get(check, "hosts")).text,
                             json_get_text(check, "message")),
                 text_copy(json_get_text(check, "advice")));
    else if (json_array_size(json_object_get(report, "suspects")))
        conclude_on_suspects(report);
    else if (failure)
        conclude(
            report, "provider",
            text_format("%s fails %d of the smoke scenarios, first %s: %s",
                        json_get_text(failure, "provider"), (int)json_get_integer(summary, "fail"),
                        json_get_text(failure, "id"), json_get_text(failure, "message")),
            text_format(
                "Try without your FI_* variables, or with another libfabric. To see it in full: %s",
                json_get_text(failure, "rerun")));
    else if (triage->stopped)
        conclude(report, "unfinished",
                 text_format("the triage did not finish: %s", triage->stopped),
                 text_copy("Run it again."));
    else
        conclude_without_fault(triage, report);
}

json_t *triage_conclude(const struct triage *triage)
{
    json_t *hosts = triage_hosts_to_exclude(triage);
    char *exclude = hostlist_write(hosts);
    json_t *report =
        json_pack("{sssssoso}", "format", "fabdiag-triage/1", "fabdiag", FABDIAG_VERSION,
                  "suspects", list_suspects(triage), "exclude", json_text(exclude));
    free(exclude);
    json_decref(hosts);
    draw_conclusion(triage, report);
    json_object_set(report, "doctor", triage->doctor ? triage->doctor : json_null());
    json_object_set(report, "links", triage->links ? triage->links : json_null());
    json_object_set(report, "smoke", triage->smoke ? triage->smoke : json_null());
    return report;
}
