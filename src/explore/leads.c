/* What becomes of a scenario that has failed or been skipped: it is a duplicate, a new finding, or
 * just slower than the short deadline. */
#include "expedition.h"

#include <inttypes.h>

enum {
    FIRST_RUNS = 4,
    RARE_RUNS = 28,
    RATE_RUNS = 20,
    /* A finding may cost one run in so many. A rare one thus rules out nothing. */
    RUNS_FOR_EACH_DUPLICATE = 200,
    /* After so many, a symptom is taken for one that has been seen, whatever the plan. */
    MOST_FRUITLESS_INQUESTS = 5,
};

static struct explore_entry *entry_of(const struct expedition *self, const struct lead *lead)
{
    return &self->report->entries.items[lead->entry];
}

bool leads_rule_out(const struct expedition *self, struct traits traits)
{
    ARRAY_EACH(lead, self->leads)
        if ((entry_of(self, lead)->class == ENTRY_UNSUPPORTED ||
             entry_of(self, lead)->seen >
                 1 + self->report->summary.passed / RUNS_FOR_EACH_DUPLICATE) &&
            triggers_match(&lead->triggers, traits))
            return true;
    return false;
}

static struct lead *find_lead(const struct expedition *self, const struct suspect *suspect,
                              bool any_plan)
{
    ARRAY_EACH(lead, self->leads)
        if (text_equal(lead->symptom.text, suspect->symptom.text) &&
            (any_plan || triggers_match(&lead->triggers, suspect->script.traits)))
            return lead;
    return NULL;
}

static bool fold(struct expedition *self, struct lead *lead)
{
    if (lead)
        entry_of(self, lead)->seen++;
    return lead != NULL;
}

static void add_lead(struct expedition *self, const struct suspect *suspect,
                     struct explore_entry entry)
{
    struct lead lead = {suspect->symptom, .entry = self->report->entries.count};
    ARRAY_PUSH(lead.triggers.sets, suspect->script.traits);
    ARRAY_PUSH(self->leads, lead);
    entry.message = text_copy(suspect->result.message);
    entry.traits = traits_to_json(suspect->script.traits);
    entry.seen = 1;
    if (entry.class == ENTRY_FINDING)
        findings_write(self, suspect, &entry);
    ARRAY_PUSH(self->report->entries, entry);
}

static bool depends_on_deadline(const struct suspect *suspect)
{
    const struct result *result = &suspect->result;
    return result->kind == FAILURE_TIMEOUT || result->kind == FAILURE_HANG ||
           text_equal(result->got, "FI_ENOMSG");
}

static double measure_share(struct expedition *self, struct suspect *suspect)
{
    int64_t deadline_ns = self->shrinker.deadline_ns;
    unsigned failures = suspect_retry(suspect, &self->lab, FIRST_RUNS, deadline_ns);
    if (failures > 1 || (!failures && depends_on_deadline(suspect)))
        return (double)failures / FIRST_RUNS;
    failures += suspect_retry(suspect, &self->lab, RARE_RUNS, deadline_ns);
    return (double)failures / (FIRST_RUNS + RARE_RUNS);
}

/* With full deadlines, one that fails now and then gets as many runs as should show it thrice. */
static void gather_evidence(struct expedition *self, struct suspect *suspect,
                            struct explore_entry *entry)
{
    unsigned quick = suspect_retry(suspect, &self->lab, RATE_RUNS, self->shrinker.deadline_ns);
    unsigned times = quick == RATE_RUNS ? 1 : 3 * RATE_RUNS / LARGER(quick, 3);
    unsigned full = suspect_retry(suspect, &self->lab, times, 0);
    if (self->lab.has_stopped)
        return;
    entry->runs = RATE_RUNS + times;
    entry->failures = quick + full;
    entry->is_confirmed = full > 0;
}

static void conclude(struct expedition *self, struct suspect *suspect, struct explore_entry entry)
{
    if (suspect->result.verdict == VERDICT_SKIP) {
        lab_say(&self->lab, "leaving out what is skipped: %s", suspect->result.message);
        add_lead(self, suspect, (struct explore_entry){.class = ENTRY_UNSUPPORTED});
        return;
    }
    gather_evidence(self, suspect, &entry);
    bool is_steady = entry.is_confirmed && 2 * entry.failures > entry.runs;
    json_add_integer(self->fruitless, suspect->symptom.text, !is_steady);
    if (entry.is_confirmed || !depends_on_deadline(suspect) || self->lab.has_stopped) {
        add_lead(self, suspect, entry);
    } else {
        lab_say(&self->lab, "scenario %" PRIu64 " is only slow: it passes with full deadlines",
                suspect->number);
        add_lead(self, suspect, (struct explore_entry){.class = ENTRY_SLOW});
    }
}

/* Two shrunk plans that fail alike are one finding if one only adds to the other. */
static struct lead *find_relative(const struct expedition *self, const struct suspect *suspect)
{
    /* These come and go with the waits that shrinking leaves. */
    struct traits incidental = TRAITS(TRAIT_LEFT_PENDING, TRAIT_SEND_OVERTAKING);
    struct traits own = traits_without(suspect->script.traits, incidental);
    ARRAY_EACH(lead, self->leads) {
        struct traits other = traits_without(lead->triggers.sets.items[0], incidental);
        if (text_equal(lead->symptom.text, suspect->symptom.text) &&
            (traits_include(own, other) || traits_include(other, own)))
            return lead;
    }
    return NULL;
}

/* One that is not fully shrunk has traits to spare, so only its symptom counts. */
static bool fold_shrunk(struct expedition *self, const struct suspect *suspect, bool is_least)
{
    struct lead *lead = find_relative(self, suspect);
    lead = lead || is_least ? lead : find_lead(self, suspect, true);
    if (lead)
        ARRAY_PUSH(lead->triggers.sets, suspect->script.traits);
    json_add_integer(self->fruitless, suspect->symptom.text, lead != NULL);
    return fold(self, lead);
}

void leads_follow(struct expedition *self, struct suspect *suspect)
{
    bool is_worn =
        json_get_integer(self->fruitless, suspect->symptom.text) >= MOST_FRUITLESS_INQUESTS;
    if (fold(self, find_lead(self, suspect, false)) ||
        (is_worn && fold(self, find_lead(self, suspect, true))))
        return;
    size_t drawn_steps = script_length(&suspect->script);
    double share = measure_share(self, suspect);
    if (share == 0 && depends_on_deadline(suspect) && !self->lab.has_stopped) {
        self->report->summary.late_once++;
        return;
    }
    if (suspect->result.kind != FAILURE_NONE)
        lab_say(&self->lab, "scenario %" PRIu64 ", of %zu steps, has failed (%s); shrinking it",
                suspect->number, drawn_steps, suspect->result.kind_name);
    bool is_least = share > 0 && shrinker_shrink(&self->shrinker, suspect, share);
    if (!fold_shrunk(self, suspect, is_least))
        conclude(self, suspect,
                 (struct explore_entry){ENTRY_FINDING, .drawn_steps = drawn_steps,
                                        .is_fully_shrunk = is_least});
}
