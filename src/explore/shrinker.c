#include "shrinker.h"

#include "edits.h"
#include "fabdiag/util/clock.h"
#include "oracle.h"
#include "symptom.h"

#include <inttypes.h>
#include <math.h>

enum {
    MOST_TRIES = 12
};

struct shrink_state {
    const struct shrinker *shrinker;
    struct failing_plan *best;
    uint64_t cost;
    unsigned tries; /* that an edit gets to fail in */
    int64_t end_ns;
    json_t *tried; /* a set of texts */
    ARRAY(struct failing_plan) queued;
    bool has_improved;
};

static struct phrase name_of(const struct failing_plan *failing)
{
    return phrase("explore/%" PRIu64 "/%zu-steps", failing->number,
                  script_length(&failing->script));
}

static void queue_runs(const struct failing_plan *failing, struct runner *runner, unsigned times,
                       int64_t deadline_ns)
{
    for (unsigned i = 0; i < times; i++)
        runner_add(runner, name_of(failing).text, script_text(&failing->script, deadline_ns));
}

static unsigned count_failures(struct failing_plan *failing, const json_t *results, size_t first,
                               unsigned times)
{
    unsigned failures = 0;
    for (size_t i = first; i < first + times; i++) {
        struct result result = result_decode(json_array_get(results, i));
        if (!text_equal(symptom_of(&result).text, failing->symptom.text))
            continue;
        failures++;
        json_decref(failing->result.json);
        failing->result = result;
        json_incref(result.json);
    }
    return failures;
}

unsigned rerun_failing(struct failing_plan *failing, struct runner *runner, unsigned times,
                       int64_t deadline_ns)
{
    queue_runs(failing, runner, times, deadline_ns);
    json_t *results = runner_run(runner);
    unsigned failures = count_failures(failing, results, 0, times);
    json_decref(results);
    return failures;
}

static bool is_over(const struct shrink_state *state)
{
    return state->shrinker->runner->has_stopped || clock_now_ns() > state->end_ns;
}

/* An edit that fails just once may have turned a sure failure into a rare one. */
static bool adopt_if_steady(struct shrink_state *state, struct failing_plan *edited)
{
    const struct shrinker *shrinker = state->shrinker;
    unsigned times = 2 * state->tries;
    if (rerun_failing(edited, shrinker->runner, times, shrinker->deadline_ns) < 2)
        return false;
    json_decref(state->best->result.json);
    *state->best = *edited;
    edited->result.json = NULL;
    state->cost = plan_cost(&edited->plan, &edited->script);
    return true;
}

/* Those that were not judged may be offered again, to whatever has been adopted instead. */
static void run_queued(struct shrink_state *state)
{
    const struct shrinker *shrinker = state->shrinker;
    ARRAY_EACH(edited, state->queued)
        queue_runs(edited, shrinker->runner, state->tries, shrinker->deadline_ns);
    json_t *results = runner_run(shrinker->runner);
    for (size_t i = 0; i < state->queued.count; i++) {
        struct failing_plan *edited = &state->queued.items[i];
        bool has_failed = count_failures(edited, results, i * state->tries, state->tries);
        if (has_failed && state->has_improved) {
            char *text = script_text(&edited->script, 0);
            json_object_del(state->tried, text);
            free(text);
        } else if (has_failed) {
            state->has_improved = adopt_if_steady(state, edited);
        }
        json_decref(edited->result.json);
    }
    json_decref(results);
    state->queued.count = 0;
    if (runner_is_note_due(shrinker->runner))
        runner_say(shrinker->runner, "shrinking scenario %" PRIu64 ": %zu steps",
                   state->best->number, script_length(&state->best->script));
}

static bool is_new(struct shrink_state *state, const struct script *script)
{
    char *text = script_text(script, 0);
    bool is_new = !json_object_get(state->tried, text);
    json_object_set_new(state->tried, text, json_true());
    free(text);
    return is_new;
}

static bool offer(void *context, struct plan *plan)
{
    struct shrink_state *state = context;
    const struct shrinker *shrinker = state->shrinker;
    ARRAY_RESERVE(state->queued, state->queued.count + 1);
    struct failing_plan *edited = &state->queued.items[state->queued.count];
    if (!oracle_write_script(plan, shrinker->limits, shrinker->avoided, &edited->script) ||
        plan_cost(plan, &edited->script) >= state->cost || !is_new(state, &edited->script))
        return true;
    edited->number = state->best->number;
    edited->plan = *plan;
    edited->symptom = state->best->symptom;
    edited->result.json = NULL;
    if (++state->queued.count * state->tries >= shrinker->width)
        run_queued(state);
    return !state->has_improved && !is_over(state);
}

/* True if it got anywhere. */
static bool exhaust(struct shrink_state *state, edit_family *family)
{
    uint64_t cost = state->cost;
    do {
        struct plan plan = state->best->plan;
        state->has_improved = false;
        if (family(&plan, (struct edit_sink){offer, state}) && state->queued.count)
            run_queued(state);
    } while (state->has_improved && !is_over(state));
    return state->cost < cost;
}

bool shrinker_shrink(const struct shrinker *shrinker, struct failing_plan *failing, double share)
{
    static edit_family *const families[] = {edit_cut_runs,  edit_setup,     edit_cut_pairs,
                                            edit_all_alike, edit_one_value, edit_merge};
    struct shrink_state state = {shrinker,
                                 failing,
                                 plan_cost(&failing->plan, &failing->script),
                                 share > 0.9 ? 1 : (unsigned)SMALLER(ceil(2 / share), MOST_TRIES),
                                 clock_now_ns() + shrinker->time_limit_ns,
                                 .tried = json_object()};
    for (bool goes_on = true; goes_on;) {
        goes_on = false;
        for (size_t i = 0; i < COUNT_OF(families) && !is_over(&state); i++)
            goes_on |= exhaust(&state, families[i]);
    }
    json_decref(state.tried);
    free(state.queued.items);
    return !is_over(&state);
}
