/* What an `explore` run leaves: a scenario for each finding, and the report. */
#include "expedition.h"

#include "fabdiag/util/authorship.h"
#include "fabdiag/util/clock.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

/* With a dash for all but letters, digits and the `kept` signs. */
static struct phrase provider_name(const struct expedition *self, const char *kept)
{
    struct phrase name = phrase("%s", json_get_text(expedition_provider(self), "provider"));
    for (char *letter = name.text; *letter; letter++)
        *letter = isalnum((unsigned char)*letter) || strchr(kept, *letter) ? *letter : '-';
    return name;
}

/* It may replace an earlier finding, but steps aside for a file of the user's. */
static char *path_for(const struct expedition *self, const struct suspect *suspect)
{
    const char *folder = self->request->folder;
    char *stem =
        text_format("%s%s%s-%s-%" PRIu64 "-%" PRIu64, folder,
                    text_ends_with(folder, "/") ? "" : "/", provider_name(self, "_").text,
                    json_get_text(suspect->result, "kind"), self->request->seed, suspect->number);
    char *path = text_format("%s.yaml", stem);
    for (int copy = 2; authorship_is_users(path); copy++) {
        free(path);
        path = text_format("%s_%d.yaml", stem, copy);
    }
    free(stem);
    return path;
}

static struct phrase rate_text(struct evidence evidence)
{
    if (!evidence.runs)
        return phrase("the run was stopped before its rate was measured");
    return phrase("it failed in %u of %u runs%s", evidence.failures, evidence.runs,
                  evidence.is_confirmed ? ", with full deadlines too" : "");
}

static char *compose(const struct expedition *self, const struct suspect *suspect,
                     struct evidence evidence)
{
    json_t *traits = traits_to_json(suspect->script.traits);
    char *trigger = json_join(traits, " + ");
    /* As JSON in ASCII, no text of a provider's can end the comment. */
    char *message = allocated(json_dumps(json_object_get(suspect->result, "message"),
                                         JSON_ENCODE_ANY | JSON_ENSURE_ASCII));
    char *steps = script_text(&suspect->script, 0);
    char *text = text_format(
        "# %s by fabdiag explore from the %zu steps of scenario %" PRIu64 " of seed %" PRIu64 ".\n"
        "# On %s of libfabric %s (%s), %s.\n"
        "# Failure: %s\n"
        "# Traits: %s\n"
        "about: Every operation ends as the rules of libfabric allow, with the right data.\n"
        "tags: [explore]\n%s",
        evidence.is_least ? "Shrunk" : "Not fully shrunk", evidence.drawn_steps, suspect->number,
        self->request->seed, provider_name(self, "_;").text,
        json_get_text(self->lab.started, "libfabric"), json_get_text(suspect->result, "kind"),
        rate_text(evidence).text, message, *trigger ? trigger : "none", steps);
    free(message);
    free(trigger);
    free(steps);
    json_decref(traits);
    return text;
}

json_t *findings_write(struct expedition *self, const struct suspect *suspect,
                       struct evidence evidence)
{
    char *path = path_for(self, suspect);
    char *text = compose(self, suspect, evidence);
    size_t steps = script_length(&suspect->script);
    json_t *entry = json_pack(
        "{sOsIsIsIsisisbso}", "kind", json_object_get(suspect->result, "kind"), "number",
        (json_int_t)suspect->number, "steps", (json_int_t)steps, "drawn_steps",
        (json_int_t)evidence.drawn_steps, "runs", (int)evidence.runs, "failures",
        (int)evidence.failures, "confirmed", evidence.is_confirmed, "scenario", json_text(text));
    json_object_set_new(entry, "fully_shrunk", json_boolean(evidence.is_least));
    struct error error;
    if (authorship_write(path, text, &error)) {
        json_set_text(entry, "file", path);
        lab_say(&self->lab, "wrote %s: %zu steps; %s", path, steps, rate_text(evidence).text);
    } else {
        run_abort(self->lab.run, &error);
        self->lab.has_stopped = true;
    }
    free(text);
    free(path);
    return entry;
}

static void add_leads(const struct expedition *self, json_t *report)
{
    static const char *const keys[] = {
        [LEAD_FINDING] = "findings", [LEAD_UNSUPPORTED] = "unsupported", [LEAD_SLOW] = "slow"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        json_child_array(report, keys[i]);
    ARRAY_EACH(lead, self->leads) {
        json_set_integer(lead->entry, "seen", (int64_t)lead->seen);
        json_array_append(json_child_array(report, keys[lead->kind]), lead->entry);
    }
}

static json_t *tally_to_json(const struct tally *tally)
{
    return json_pack("{sIsIsIsIsIsI}", "drawn", (json_int_t)tally->drawn, "passed_over",
                     (json_int_t)tally->passed_over, "pass", (json_int_t)tally->passed, "fail",
                     (json_int_t)tally->failed, "skip", (json_int_t)tally->skipped, "late_once",
                     (json_int_t)tally->late_once);
}

json_t *findings_report(const struct expedition *self, const char *stopped)
{
    static const char *const copied[] = {"fabdiag", "libfabric", "library", "started",
                                         "hosts",   "tasks",     "command"};
    json_t *report = json_pack("{ss}", "format", EXPLORE_FORMAT);
    for (size_t i = 0; i < COUNT_OF(copied); i++)
        json_object_set(report, copied[i], json_object_get(self->lab.started, copied[i]));
    json_set_text(report, "provider", json_get_text(expedition_provider(self), "provider"));
    json_set_integer(report, "seed", (int64_t)self->request->seed);
    EACH_BIT(subject, self->request->focus)
        json_add_text(json_child_array(report, "focus"), subject_names[subject]);
    json_object_set_new(report, "rendezvous_threshold",
                        self->limits.threshold ? json_integer((json_int_t)self->limits.threshold)
                                               : json_null());
    json_object_set(report, "avoided", self->known_ids);
    json_set_real(report, "search_seconds", (double)self->search_ns / SECOND);
    json_set_real(report, "shrink_seconds", (double)self->shrink_ns / SECOND);
    json_object_set_new(report, "summary", tally_to_json(&self->tally));
    add_leads(self, report);
    json_object_set_new(report, "exhausted", json_boolean(self->is_exhausted));
    if (stopped)
        json_set_text(report, "stopped", stopped);
    return report;
}
