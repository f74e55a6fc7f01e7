/* The search: draws scenarios, and runs them in rounds until the time is up. */
#include "search.h"

#include "fabdiag/util/clock.h"
#include "symptom.h"

#include <inttypes.h>

/* The end of a round leaves CPUs idle, but failures are not looked into before it. */
#define ROUND_NS (3 * SECOND)

enum {
    LARGEST_ROUND = 4096,
    MOST_PASSED_OVER_IN_A_ROW = 2000,
};

struct draw {
    uint64_t number;
    bool stalls;
    char *text;
};

struct search_round {
    ARRAY(struct draw) draws;
    size_t size;
    size_t passed_over_in_a_row;
};

static bool draw(const struct search *self, uint64_t number, struct failing_plan *failing)
{
    struct generator generator = {self->request->seed, self->focus, &self->limits, &self->known};
    failing->number = number;
    return generator_draw(&generator, number, &failing->plan, &failing->script);
}

static void fill(struct search *self, struct search_round *round, struct failing_plan *scratch)
{
    round->draws.count = 0;
    while (round->draws.count < round->size &&
           self->report->summary.drawn < self->request->most_scenarios &&
           round->passed_over_in_a_row < MOST_PASSED_OVER_IN_A_ROW) {
        if (!draw(self, ++self->report->summary.drawn, scratch) ||
            candidates_rule_out(self, scratch->script.traits)) {
            self->report->summary.passed_over++;
            round->passed_over_in_a_row++;
            continue;
        }
        round->passed_over_in_a_row = 0;
        ARRAY_PUSH(round->draws,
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

static json_t *run_round(struct runner *runner, struct search_round *round)
{
    qsort(round->draws.items, round->draws.count, sizeof *round->draws.items, stalls_first);
    ARRAY_EACH(each, round->draws)
        runner_add(runner, phrase("explore/%" PRIu64, each->number).text, each->text);
    return runner_run(runner);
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

static bool goes_on(const struct search *self)
{
    return !self->runner.has_stopped &&
           !(self->request->stops_at_first && explore_report_count_findings(self->report));
}

static void follow_up(struct search *self, const struct search_round *round, const json_t *results,
                      struct failing_plan *failing)
{
    int64_t start = clock_now_ns();
    for (size_t i = 0; i < json_array_size(results) && goes_on(self); i++) {
        failing->result = result_decode(json_array_get(results, i));
        failing->symptom = symptom_of(&failing->result);
        if (!*failing->symptom.text || !draw(self, round->draws.items[i].number, failing))
            continue;
        json_incref(failing->result.json);
        candidates_examine(self, failing);
        json_decref(failing->result.json);
    }
    self->report->shrink_ns += clock_now_ns() - start;
}

static void tell_progress(struct search *self)
{
    size_t findings = explore_report_count_findings(self->report);
    runner_say(&self->runner,
               "searched for %.0f s: %" PRIu64 " passed, %" PRIu64 " failed, %zu finding%s",
               (double)self->report->search_ns / SECOND, self->report->summary.passed,
               self->report->summary.failed, findings, findings == 1 ? "" : "s");
}

void search_run(struct search *self)
{
    struct failing_plan *scratch = NEW(struct failing_plan);
    struct search_round round = {.size = self->shrinker.width};
    while (self->report->search_ns < self->request->duration_ns && goes_on(self)) {
        int64_t start = clock_now_ns();
        fill(self, &round, scratch);
        if (!round.draws.count)
            break;
        json_t *results = run_round(&self->runner, &round);
        int64_t time_ns = clock_now_ns() - start;
        self->report->search_ns += time_ns;
        int64_t next_ns = SMALLER(ROUND_NS, self->request->duration_ns - self->report->search_ns);
        double fitting = (double)round.draws.count * (double)next_ns / (double)(time_ns + 1);
        round.size = (size_t)LARGER(SMALLER(fitting, LARGEST_ROUND), (double)self->shrinker.width);
        count(&self->report->summary, results);
        follow_up(self, &round, results, scratch);
        json_decref(results);
        if (runner_is_note_due(&self->runner) &&
            self->report->search_ns < self->request->duration_ns && goes_on(self))
            tell_progress(self);
    }
    tell_progress(self);
    self->report->is_exhausted = round.passed_over_in_a_row >= MOST_PASSED_OVER_IN_A_ROW;
    free(round.draws.items);
    free(scratch);
}
