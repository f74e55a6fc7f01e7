/* One conclusion from three reports. Trouble that a few nodes have is theirs, and trouble that most
 * have lies in a setting or in the provider, where excluding nodes would not help. */
#include "fabdiag/doctor/doctor.h"

#include "fabdiag/results/results.h"
#include "fabdiag/util/hostlist.h"

/* Takes over the reason. */
static void blame_node(struct conclusion *self, enum suspect_stage stage, const char *host,
                       char *reason)
{
    ARRAY_PUSH(self->suspects.all,
               (struct suspect){stage, json_pack("[o]", json_text(host)), .reason = reason});
}

static void blame_by_checks(struct conclusion *self, const struct doctor_report *doctor)
{
    ARRAY_EACH(check, doctor->checks) {
        for (size_t i = 0;
             check->health == HEALTH_FAIL && check->is_odd && i < json_array_size(check->hosts);
             i++) {
            const char *host = json_item_text(check->hosts, i);
            blame_node(self, FOUND_BY_DOCTOR, host, text_format("on %s, %s", host, check->message));
        }
    }
}

static void blame_by_links(struct conclusion *self, const struct links_report *links)
{
    ARRAY_EACH(suspect, links->suspects.all)
        ARRAY_PUSH(self->suspects.all,
                   (struct suspect){FOUND_BY_LINKS, json_incref(suspect->hosts),
                                    text_copy(suspect->reason), suspect->kind, suspect->nic});
}

/* A provider's race strikes anywhere, so a node is blamed only for failing again and again. */
static void blame_by_smoke(struct conclusion *self, const struct results *smoke)
{
    json_t *failures = json_object();
    RESULT_EACH(result, smoke->cases) {
        size_t count = json_array_size(result.failed_hosts);
        if (result.verdict != VERDICT_FAIL || 2 * count > json_array_size(result.hosts))
            continue;
        for (size_t i = 0; i < count; i++) {
            const char *host = json_item_text(result.failed_hosts, i);
            json_add_integer(failures, host, 1);
            if (json_get_integer(failures, host) == 2)
                blame_node(self, FOUND_BY_SMOKE, host,
                           text_format("%s fails scenarios that other nodes pass, such as %s", host,
                                       result.id));
        }
    }
    json_decref(failures);
}

/* `links` has chosen the fewest nodes that cover its own suspects. */
static void choose_excluded(struct conclusion *self, const struct triage *triage)
{
    json_t *blamed = json_object();
    ARRAY_EACH(suspect, self->suspects.all)
        if (suspect->stage != FOUND_BY_LINKS)
            json_object_set_new(blamed, json_item_text(suspect->hosts, 0), json_true());
    for (size_t i = 0; triage->links && i < json_array_size(triage->links->excluded); i++)
        json_object_set_new(blamed, json_item_text(triage->links->excluded, i), json_true());
    self->excluded = json_array();
    for (size_t i = 0; triage->doctor && i < json_array_size(triage->doctor->hosts); i++)
        if (json_object_get(blamed, json_item_text(triage->doctor->hosts, i)))
            json_array_append(self->excluded, json_array_get(triage->doctor->hosts, i));
    if (!triage->doctor && triage->lost_host)
        json_add_text(self->excluded, triage->lost_host);
    self->exclude = hostlist_write(self->excluded);
    json_decref(blamed);
}

/* The first, which is likeliest to be the cause of the others. */
static const struct check_result *find_check(const struct doctor_report *doctor, enum health health,
                                             bool is_odd)
{
    for (size_t i = 0; doctor && i < doctor->checks.count; i++)
        if (doctor->checks.items[i].health == health && doctor->checks.items[i].is_odd == is_odd)
            return &doctor->checks.items[i];
    return NULL;
}

static struct result find_failed_case(const struct results *smoke)
{
    RESULT_EACH(result, smoke->cases)
        if (result.verdict == VERDICT_FAIL)
            return result;
    return result_decode(NULL);
}

/* Takes over the texts. */
static void conclude(struct conclusion *self, enum triage_verdict verdict, char *text, char *advice)
{
    self->verdict = verdict;
    self->text = text;
    self->advice = advice;
}

/* Nodes that lack the same NIC are one finding. */
static char *describe_suspects(const struct suspect_list *suspects)
{
    const struct suspect *first = suspects->all.items;
    json_t *alike = json_array();
    ARRAY_EACH(suspect, suspects->all)
        if (suspect == first || (first->kind == FAULT_ABSENT && suspect->kind == FAULT_ABSENT &&
                                 text_equal(suspect->nic, first->nic)))
            json_array_append_new(alike, json_text(json_item_text(suspect->hosts, 0)));
    size_t others = suspects->all.count - json_array_size(alike);
    char *text = text_format(
        "%s%s",
        json_array_size(alike) == 1 ? first->reason
                                    : phrase("%.100s have no %s, unlike other nodes",
                                             hostlist_phrase(alike).text, first->nic)
                                          .text,
        others ? phrase(" (and %zu more finding%s)", others, others == 1 ? "" : "s").text : "");
    json_decref(alike);
    return text;
}

static void conclude_on_suspects(struct conclusion *self)
{
    conclude(self, *self->exclude ? TRIAGE_NODES : TRIAGE_FABRIC,
             describe_suspects(&self->suspects),
             *self->exclude
                 ? text_format("Run your job with --exclude=%s", self->exclude)
                 : text_copy("Excluding nodes will not help. If that NIC is not meant to join "
                             "these nodes, name the right one with -d."));
}

static void conclude_on_health(struct conclusion *self, const struct doctor_report *doctor)
{
    const struct check_result *odd = find_check(doctor, HEALTH_WARN, true);
    const struct check_result *warning = odd ? odd : find_check(doctor, HEALTH_WARN, false);
    if (warning)
        conclude(
            self, TRIAGE_HEALTHY,
            text_format("nothing is broken, but on %s, %s%s", hostlist_phrase(warning->hosts).text,
                        warning->message,
                        doctor->counts[HEALTH_WARN] > 1 ? " (see the other warnings too)" : ""),
            text_copy(warning->advice));
    else
        conclude(
            self, TRIAGE_HEALTHY, text_copy("no fault was found in these nodes or their fabric"),
            text_copy(
                "If a job still fails here, 'fabdiag run' tries the provider's harder cases."));
}

/* Nothing has failed, which is good news only if it was all tried. */
static void conclude_without_fault(struct conclusion *self, const struct triage *triage,
                                   const struct results *smoke)
{
    const struct link_pair *pair = triage->links ? links_find_unmeasured(triage->links) : NULL;
    struct result first = result_decode(json_array_get(smoke->cases, 0));
    json_t *hosts = pair ? link_pair_hosts(triage->links->hosts, pair) : NULL;
    if (pair)
        conclude(self, TRIAGE_UNFINISHED,
                 text_format("the link of %s could not be measured", hostlist_phrase(hosts).text),
                 text_copy("'fabdiag links' says why."));
    else if (first.json && !smoke->summary.of[VERDICT_PASS])
        conclude(self, TRIAGE_UNFINISHED,
                 text_format("no smoke scenario has passed; %s: %s", first.id, first.message),
                 text_copy("Name the provider that your job uses with -p."));
    else
        conclude_on_health(self, triage->doctor);
    json_decref(hosts);
}

static void draw_conclusion(struct conclusion *self, const struct triage *triage,
                            const struct results *smoke)
{
    const struct check_result *check = find_check(triage->doctor, HEALTH_FAIL, false);
    struct result failure = find_failed_case(smoke);
    if (check)
        conclude(self, TRIAGE_SETTING,
                 text_format("on %s, %s", hostlist_phrase(check->hosts).text, check->message),
                 text_copy(check->advice));
    else if (self->suspects.all.count)
        conclude_on_suspects(self);
    else if (failure.json)
        conclude(
            self, TRIAGE_PROVIDER,
            text_format("%s fails %d of the smoke scenarios, first %s: %s", failure.provider,
                        (int)smoke->summary.of[VERDICT_FAIL], failure.id, failure.message),
            text_format(
                "Try without your FI_* variables, or with another libfabric. To see it in full: %s",
                failure.rerun));
    else if (triage->stopped)
        conclude(self, TRIAGE_UNFINISHED,
                 text_format("the triage did not finish: %s", triage->stopped),
                 text_copy("Run it again."));
    else
        conclude_without_fault(self, triage, smoke);
}

struct conclusion triage_conclude(const struct triage *triage)
{
    struct conclusion self = {0};
    struct results smoke = results_decode(triage->smoke);
    if (triage->doctor)
        blame_by_checks(&self, triage->doctor);
    if (triage->links)
        blame_by_links(&self, triage->links);
    blame_by_smoke(&self, &smoke);
    if (triage->lost_host && !(triage->links && triage->links->stopped))
        blame_node(&self, FOUND_BY_JOB, triage->lost_host, text_copy(triage->stopped));
    choose_excluded(&self, triage);
    draw_conclusion(&self, triage, &smoke);
    return self;
}
