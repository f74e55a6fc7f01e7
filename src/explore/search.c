/* The search: draws scenarios, and runs them in batches until the time is up. */
#include "expedition.h"

#include "fabdiag/util/clock.h"
#include "symptom.h"

#include <inttypes.h>

/* The end of a batch leaves CPUs idle, but failures are not looked into before it. */
#define BATCH_NS (3 * SECOND)

enum {
    LARGEST_BATCH = 4096,
    MOST_PASSED_OVER_IN_A_ROW = 2000,
};

struct draw {
    uint64_t number;
    bool stalls;
    char *text;
};

struct batch {
    ARRAY(struct draw) draws;
    size_t size;
    size_t passed_over_in_a_row;
};

static bool draw(const struct expedition *self, uint64_t number, struct suspect *suspect)
{
    struct generator generator = {self->request->seed, self->focus, &self->limits, &self->known};
    suspect->number = number;
    return generator_draw(&generator, number, &suspect->plan, &suspect->script);
}

static void fill(struct expedition *self, struct batch *batch, struct suspect *scratch)
{
    batch->draws.count = 0;
    while (batch->draws.count < batch->size &&
           self->report->summary.drawn < self->request->most_scenarios &&
           batch->passed_over_in_a_row < MOST_PASSED_OVER_IN_A_ROW) {
        if (!draw(self, ++self->report->summary.drawn, scratch) ||
            leads_rule_out(self, scratch->script.traits)) {
            self->report->summary.passed_over++;
            batch->passed_over_in_a_row++;
            continue;
        }
        batch->passed_over_in_a_row = 0;
        ARRAY_PUSH(batch->draws,
                   (struct draw){scratch->number, traits_have(scratch->script.traits, TRAIT_STALL),
                                 script_text(&scratch->script, self->shrinker.deadline_ns)});
    }
}

/* Those that stall then sleep while the others run. */
static int stalls_first(const void *left, const void *right)
{
    const struct draw *a = left;
    const struct draw *b = right;
    return a->stalls != b->stalls ? COMPARE(b->stalls, a->stalls) : COMPARE(a->number, b->number);
}

static json_t *run_batch(struct lab *lab, struct batch *batch)
{
    qsort(batch->draws.items, batch->draws.count, sizeof *batch->draws.items, stalls_first);
    ARRAY_EACH(each, batch->draws)
        lab_add(lab, phrase("explore/%" PRIu64, each->number).text, each->text);
    return lab_run(lab);
}

static void count(struct explore_summary *summary, const json_t *results)
{
    for (size_t i = 0; i < json_array_size(results); i++) {
        enum verdict verdict = result_decode(json_array_get(results, i)).verdict;
        summary->passed += verdict == VERDICT_PASS;
        summary->failed += verdict == VERDICT_FAIL;
        summary->skipped += verdict == VERDICT_SKIP;
    }
}

static bool goes_on(const struct expedition *self)
{
    return !self->lab.has_stopped &&
           !(self->request->stops_at_first && explore_report_count_findings(self->report));
}

static void follow_up(struct expedition *self, const struct batch *batch, const json_t *results,
                      struct suspect *suspect)
{
    int64_t start = clock_now_ns();
    for (size_t i = 0; i < json_array_size(results) && goes_on(self); i++) {
        suspect->result = result_decode(json_array_get(results, i));
        suspect->symptom = symptom_of(&suspect->result);
        if (!*suspect->symptom.text || !draw(self, batch->draws.items[i].number, suspect))
            continue;
        json_incref(suspect->result.json);
        leads_follow(self, suspect);
        json_decref(suspect->result.json);
    }
    self->report->shrink_ns += clock_now_ns() - start;
}

static void tell_progress(struct expedition *self)
{
    size_t findings = explore_report_count_findings(self->report);
    lab_say(&self->lab,
            "searched for %.0f s: %" PRIu64 " passed, %" PRIu64 " failed, %zu finding%s",
            (double)self->report->search_ns / SECOND, self->report->summary.passed,
            self->report->summary.failed, findings, findings == 1 ? "" : "s");
}

void search_run(struct expedition *self)
{
    struct suspect *scratch = NEW(struct suspect);
    struct batch batch = {.size = self->shrinker.width};
    while (self->report->search_ns < self->request->duration_ns && goes_on(self)) {
        int64_t start = clock_now_ns();
        fill(self, &batch, scratch);
        if (!batch.draws.count)
            break;
        json_t *results = run_batch(&self->lab, &batch);
        int64_t time_ns = clock_now_ns() - start;
        self->report->search_ns += time_ns;
        int64_t next_ns = SMALLER(BATCH_NS, self->request->duration_ns - self->report->search_ns);
        double fitting = (double)batch.draws.count * (double)next_ns / (double)(time_ns + 1);
        batch.size = (size_t)LARGER(SMALLER(fitting, LARGEST_BATCH), (double)self->shrinker.width);
        count(&self->report->summary, results);
        follow_up(self, &batch, results, scratch);
        json_decref(results);
        if (lab_is_note_due(&self->lab) && self->report->search_ns < self->request->duration_ns &&
            goes_on(self))
            tell_progress(self);
    }
    tell_progress(self);
    self->report->is_exhausted = batch.passed_over_in_a_row >= MOST_PASSED_OVER_IN_A_ROW;
    free(batch.draws.items);
    free(scratch);
}
