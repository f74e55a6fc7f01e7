/* What becomes of a scenario that has failed or been skipped: it is a duplicate, a new finding, or
 * just slower than the short deadline. */
#include "search.h"

#include <inttypes.h>

enum {
    FIRST_RUNS = 4,
    RARE_RUNS = 28,
    RATE_RUNS = 20,
    /* Plans like a finding are passed over once its duplicates exceed one run in so many. */
    RUNS_FOR_EACH_DUPLICATE = 200,
    /* After so many, a symptom is taken for one that has been seen, whatever the plan. */
    MOST_UNPRODUCTIVE_SHRINKS = 5,
};

static struct explore_entry *entry_of(const struct search *self, const struct candidate *candidate)
{
    return &self->report->entries.items[candidate->entry];
}

bool candidates_rule_out(const struct search *self, struct traits traits)
{
    ARRAY_EACH(candidate, self->candidates)
        if ((entry_of(self, candidate)->class == ENTRY_UNSUPPORTED ||
             entry_of(self, candidate)->seen >
                 1 + self->report->summary.passed / RUNS_FOR_EACH_DUPLICATE) &&
            triggers_match(&candidate->triggers, traits))
            return true;
    return false;
}

static struct candidate *find_candidate(const struct search *self,
                                        const struct failing_plan *failing, bool any_plan)
{
    ARRAY_EACH(candidate, self->candidates)
        if (text_equal(candidate->symptom.text, failing->symptom.text) &&
            (any_plan || triggers_match(&candidate->triggers, failing->script.traits)))
            return candidate;
    return NULL;
}

static bool count_duplicate(struct search *self, struct candidate *candidate)
{
    if (candidate)
        entry_of(self, candidate)->seen++;
    return candidate != NULL;
}

static void add_candidate(struct search *self, const struct failing_plan *failing,
                          struct explore_entry entry)
{
    struct candidate candidate = {failing->symptom, .entry = self->report->entries.count};
    ARRAY_PUSH(candidate.triggers.sets, failing->script.traits);
    ARRAY_PUSH(self->candidates, candidate);
    entry.message = text_copy(failing->result.message);
    entry.traits = traits_to_json(failing->script.traits);
    entry.seen = 1;
    if (entry.class == ENTRY_FINDING)
        findings_write(self, failing, &entry);
    ARRAY_PUSH(self->report->entries, entry);
}

static bool depends_on_deadline(const struct failing_plan *failing)
{
    const struct result *result = &failing->result;
    return result->kind == FAILURE_TIMEOUT || result->kind == FAILURE_HANG ||
           text_equal(result->got, "FI_ENOMSG");
}

static double measure_share(struct search *self, struct failing_plan *failing)
{
    int64_t deadline_ns = self->shrinker.deadline_ns;
    unsigned failures = rerun_failing(failing, &self->runner, FIRST_RUNS, deadline_ns);
    if (failures > 1 || (!failures && depends_on_deadline(failing)))
        return (double)failures / FIRST_RUNS;
    failures += rerun_failing(failing, &self->runner, RARE_RUNS, deadline_ns);
    return (double)failures / (FIRST_RUNS + RARE_RUNS);
}

/* With full deadlines, one that fails now and then gets as many runs as should show it three times.
 */
static void measure_rate(struct search *self, struct failing_plan *failing,
                         struct explore_entry *entry)
{
    unsigned quick = rerun_failing(failing, &self->runner, RATE_RUNS, self->shrinker.deadline_ns);
    unsigned times = quick == RATE_RUNS ? 1 : 3 * RATE_RUNS / LARGER(quick, 3);
    unsigned full = rerun_failing(failing, &self->runner, times, 0);
    if (self->runner.has_stopped)
        return;
    entry->runs = RATE_RUNS + times;
    entry->failures = quick + full;
    entry->is_confirmed = full > 0;
}

static void conclude(struct search *self, struct failing_plan *failing, struct explore_entry entry)
{
    if (failing->result.verdict == VERDICT_SKIP) {
        runner_say(&self->runner, "leaving out what is skipped: %s", failing->result.message);
        add_candidate(self, failing, (struct explore_entry){.class = ENTRY_UNSUPPORTED});
        return;
    }
    measure_rate(self, failing, &entry);
    bool is_steady = entry.is_confirmed && 2 * entry.failures > entry.runs;
    json_add_integer(self->unproductive, failing->symptom.text, !is_steady);
    if (entry.is_confirmed || !depends_on_deadline(failing) || self->runner.has_stopped) {
        add_candidate(self, failing, entry);
    } else {
        runner_say(&self->runner,
                   "scenario %" PRIu64 " is only slow: it passes with full deadlines",
                   failing->number);
        add_candidate(self, failing, (struct explore_entry){.class = ENTRY_SLOW});
    }
}

/* Two shrunk plans that fail alike are one finding if one only adds to the other. */
static struct candidate *find_similar(const struct search *self, const struct failing_plan *failing)
{
    /* These come and go with the waits that shrinking leaves. */
    struct traits incidental = TRAITS(TRAIT_LEFT_PENDING, TRAIT_SEND_OVERTAKING);
    struct traits own = traits_without(failing->script.traits, incidental);
    ARRAY_EACH(candidate, self->candidates) {
        struct traits other = traits_without(candidate->triggers.sets.items[0], incidental);
        if (text_equal(candidate->symptom.text, failing->symptom.text) &&
            (traits_include(own, other) || traits_include(other, own)))
            return candidate;
    }
    return NULL;
}

/* One that is not fully shrunk has traits to spare, so only its symptom counts. */
static bool count_if_shrunk_duplicate(struct search *self, const struct failing_plan *failing,
                                      bool is_fully_shrunk)
{
    struct candidate *candidate = find_similar(self, failing);
    candidate = candidate || is_fully_shrunk ? candidate : find_candidate(self, failing, true);
    if (candidate)
        ARRAY_PUSH(candidate->triggers.sets, failing->script.traits);
    json_add_integer(self->unproductive, failing->symptom.text, candidate != NULL);
    return count_duplicate(self, candidate);
}

void candidates_examine(struct search *self, struct failing_plan *failing)
{
    bool is_often_shrunk =
        json_get_integer(self->unproductive, failing->symptom.text) >= MOST_UNPRODUCTIVE_SHRINKS;
    if (count_duplicate(self, find_candidate(self, failing, false)) ||
        (is_often_shrunk && count_duplicate(self, find_candidate(self, failing, true))))
        return;
    size_t drawn_steps = script_length(&failing->script);
    double share = measure_share(self, failing);
    if (share == 0 && depends_on_deadline(failing) && !self->runner.has_stopped) {
        self->report->summary.late_once++;
        return;
    }
    if (failing->result.kind != FAILURE_NONE)
        runner_say(&self->runner,
                   "scenario %" PRIu64 ", of %zu steps, has failed (%s); shrinking it",
                   failing->number, drawn_steps, failing->result.kind_name);
    bool is_fully_shrunk = share > 0 && shrinker_shrink(&self->shrinker, failing, share);
    if (!count_if_shrunk_duplicate(self, failing, is_fully_shrunk))
        conclude(self, failing,
                 (struct explore_entry){ENTRY_FINDING, .drawn_steps = drawn_steps,
                                        .is_fully_shrunk = is_fully_shrunk});
}
