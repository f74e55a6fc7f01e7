#include "fabdiag/results/explore.h"

#include "fabdiag/util/clock.h"

size_t explore_report_count_findings(const struct explore_report *report)
{
    size_t findings = 0;
    ARRAY_EACH(entry, report->entries)
        findings += entry->class == ENTRY_FINDING;
    return findings;
}

static json_t *encode_finding(const struct explore_entry *entry)
{
    json_t *json =
        json_pack("{sssIsIsIsisisbsosb}", "kind", failure_kind_names[entry->kind], "number",
                  (json_int_t)entry->number, "steps", (json_int_t)entry->steps, "drawn_steps",
                  (json_int_t)entry->drawn_steps, "runs", (int)entry->runs, "failures",
                  (int)entry->failures, "confirmed", entry->is_confirmed, "scenario",
                  json_text(entry->scenario), "fully_shrunk", entry->is_fully_shrunk);
    if (entry->file)
        json_set_text(json, "file", entry->file);
    return json;
}

static void add_entries(const struct explore_report *report, json_t *json)
{
    static const char *const keys[] = {
        [ENTRY_FINDING] = "findings", [ENTRY_UNSUPPORTED] = "unsupported", [ENTRY_SLOW] = "slow"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        json_child_array(json, keys[i]);
    ARRAY_EACH(entry, report->entries) {
        json_t *item = entry->class == ENTRY_FINDING ? encode_finding(entry) : json_object();
        json_set_text(item, "message", entry->message);
        json_object_set(item, "traits", entry->traits);
        json_set_integer(item, "seen", (int64_t)entry->seen);
        json_array_append_new(json_child_array(json, keys[entry->class]), item);
    }
}

static json_t *encode_summary(const struct explore_summary *summary)
{
    return json_pack("{sIsIsIsIsIsI}", "drawn", (json_int_t)summary->drawn, "passed_over",
                     (json_int_t)summary->passed_over, "pass", (json_int_t)summary->passed, "fail",
                     (json_int_t)summary->failed, "skip", (json_int_t)summary->skipped, "late_once",
                     (json_int_t)summary->late_once);
}

json_t *explore_report_encode(const struct explore_report *report)
{
    static const char *const copied[] = {"fabdiag", "libfabric", "library", "started",
                                         "hosts",   "tasks",     "command"};
    json_t *json = json_pack("{ss}", "format", "fabdiag-explore/1");
    for (size_t i = 0; i < COUNT_OF(copied); i++)
        json_object_set(json, copied[i], json_object_get(report->started, copied[i]));
    json_set_text(json, "provider", report->provider.text);
    json_set_integer(json, "seed", (int64_t)report->seed);
    json_object_set(json, "focus", report->focus);
    json_object_set_new(json, "rendezvous_threshold",
                        report->rendezvous_threshold
                            ? json_integer((json_int_t)report->rendezvous_threshold)
                            : json_null());
    json_object_set(json, "avoided", report->avoided);
    json_set_real(json, "search_seconds", (double)report->search_ns / SECOND);
    json_set_real(json, "shrink_seconds", (double)report->shrink_ns / SECOND);
    json_object_set_new(json, "summary", encode_summary(&report->summary));
    add_entries(report, json);
    json_object_set_new(json, "exhausted", json_boolean(report->is_exhausted));
    if (report->stopped)
        json_set_text(json, "stopped", report->stopped);
    json_set_text(json, "report_command", report->report_command);
    return json;
}

void explore_report_clear(struct explore_report *report)
{
    ARRAY_EACH(entry, report->entries) {
        free(entry->message);
        free(entry->scenario);
        free(entry->file);
        json_decref(entry->traits);
    }
    free(report->entries.items);
    free(report->stopped);
    free(report->report_command);
    json_decref(report->started);
    json_decref(report->focus);
    json_decref(report->avoided);
}
