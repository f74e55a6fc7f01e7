/* What one triage has found beside its scenarios, and an earlier one has not. */
#include "changes.h"

#include "fabdiag/results/results.h"
#include "fabdiag/util/hostlist.h"

static bool is_same_suspect(const json_t *one, const json_t *other)
{
    const json_t *hosts = json_object_get(one, "hosts");
    const json_t *others = json_object_get(other, "hosts");
    bool is_same = json_array_size(hosts) == json_array_size(others) &&
                   text_equal(json_get_text(one, "stage"), json_get_text(other, "stage")) &&
                   text_equal(json_get_text(one, "kind"), json_get_text(other, "kind")) &&
                   text_equal(json_get_text(one, "nic"), json_get_text(other, "nic"));
    for (size_t i = 0; i < json_array_size(hosts); i++)
        is_same &= json_has_text(others, json_item_text(hosts, i));
    return is_same;
}

static bool has_suspect(const json_t *triage, const json_t *suspect)
{
    const json_t *suspects = json_object_get(triage, "suspects");
    for (size_t i = 0; i < json_array_size(suspects); i++)
        if (is_same_suspect(json_array_get(suspects, i), suspect))
            return true;
    return false;
}

/* The results of a plain run do not tell whether the trouble was there already. */
static json_t *add_finding(struct comparison *self, enum change_kind kind, const json_t *old,
                           const char *before, const char *after)
{
    bool has_looked = results_are_triage(old);
    return changes_add(self, kind, NULL, has_looked ? JUDGED_WORSE : NOT_JUDGED,
                       has_looked ? before : "not run", after);
}

/* Those of the doctor's stage are listed with their checks. */
static void compare_suspects(struct comparison *self, const json_t *old, const json_t *new)
{
    const json_t *suspect = NULL;
    for (size_t i = 0; (suspect = json_array_get(json_object_get(new, "suspects"), i)); i++) {
        if (text_equal(json_get_text(suspect, "stage"), "doctor") || has_suspect(old, suspect))
            continue;
        const json_t *hosts = json_object_get(suspect, "hosts");
        const char *kind = json_get_text(suspect, "kind");
        json_t *change = add_finding(self, CHANGE_SUSPECT, old, "not so", *kind ? kind : "suspect");
        json_set_text(change, "name",
                      json_array_size(hosts) ? hostlist_phrase(hosts).text : "all nodes");
        json_object_set(change, "message", json_object_get(suspect, "reason"));
    }
}

static const json_t *find_failed_check(const json_t *triage, size_t *next)
{
    const json_t *checks = json_object_get(json_object_get(triage, "doctor"), "checks");
    const json_t *check = NULL;
    while ((check = json_array_get(checks, (*next)++)))
        if (text_equal(json_get_text(check, "status"), "fail"))
            break;
    return check;
}

static bool has_failed_check(const json_t *triage, const char *id, const char *host)
{
    const json_t *check = NULL;
    for (size_t next = 0; (check = find_failed_check(triage, &next));)
        if (text_equal(json_get_text(check, "id"), id) &&
            json_has_text(json_object_get(check, "hosts"), host))
            return true;
    return false;
}

static void compare_checks(struct comparison *self, const json_t *old, const json_t *new)
{
    const json_t *check = NULL;
    for (size_t next = 0; (check = find_failed_check(new, &next));) {
        const char *id = json_get_text(check, "id");
        const json_t *hosts = json_object_get(check, "hosts");
        json_t *fresh = json_array();
        for (size_t i = 0; i < json_array_size(hosts); i++)
            if (!has_failed_check(old, id, json_item_text(hosts, i)))
                json_array_append(fresh, json_array_get(hosts, i));
        if (json_array_size(fresh)) {
            json_t *change = add_finding(self, CHANGE_CHECK, old, "no failure", "fail");
            json_set_text(change, "name",
                          phrase("%.50s on %.200s", id, hostlist_phrase(fresh).text).text);
            json_object_set(change, "message", json_object_get(check, "message"));
        }
        json_decref(fresh);
    }
}

static void add_missing(struct comparison *self, const char *name, const char *before,
                        const char *after)
{
    json_set_text(changes_add(self, CHANGE_MISSING, NULL, NOT_JUDGED, before, after), "name", name);
}

static bool has_measured(const json_t *links, const char *name)
{
    const json_t *nic = NULL;
    for (size_t i = 0; (nic = json_array_get(json_object_get(links, "nics"), i)); i++)
        if (text_equal(json_get_text(nic, "name"), name))
            return json_get_integer(nic, "pairs") > 0;
    return false;
}

/* A NIC that is down on every node is simply not there, so it has no suspect. */
static void compare_links(struct comparison *self, const json_t *old, const json_t *new)
{
    if (json_is_object(old) && !json_is_object(new)) {
        add_missing(self, "links", "measured", "not run");
        return;
    }
    const json_t *nic = NULL;
    for (size_t i = 0; (nic = json_array_get(json_object_get(old, "nics"), i)); i++) {
        const char *name = json_get_text(nic, "name");
        if (has_measured(old, name) && !has_measured(new, name))
            add_missing(self, phrase("links on %s", name).text, "measured", "not measured");
    }
}

void triages_compare(struct comparison *self, const json_t *old, const json_t *new)
{
    compare_checks(self, old, new);
    compare_suspects(self, old, new);
    compare_links(self, json_object_get(old, "links"), json_object_get(new, "links"));
    if (text_equal(json_get_text(new, "verdict"), "unfinished"))
        add_missing(self, "triage",
                    results_are_triage(old) ? json_get_text(old, "verdict") : "not run",
                    "unfinished");
}
