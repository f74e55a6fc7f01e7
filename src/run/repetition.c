#include "repetition.h"

#include "fabdiag/results/speed.h"
#include "fabdiag/util/memory.h"
#include "fabdiag/util/text.h"

#include <string.h>

enum {
    FEWEST_ROUNDS_FOR_NOISE = 3
};

/* The round whose verdict weighs most speaks for the case. */
static const int weights[VERDICT_FATAL + 1] = {
    [VERDICT_PASS] = 1, [VERDICT_KNOWN] = 2, [VERDICT_FAIL] = 3};

bool repetition_is_worth_another(const struct result *result, bool fails_fast)
{
    return !result->disturbed && !(fails_fast && result->verdict == VERDICT_FAIL) &&
           (result->verdict != VERDICT_SKIP || result->flaky.is_true);
}

static void add_observed(json_t *all, const struct result *result)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(result->observed, key, value) {
        char *words = text_copy(json_string_value(value));
        for (char *rest = words, *word; (word = strsep(&rest, ","));)
            json_add_text(json_child_array(all, key), word);
        free(words);
    }
}

struct sample {
    double cost;
    json_t *measures;
};

static int by_cost(const void *left, const void *right)
{
    return COMPARE(((const struct sample *)left)->cost, ((const struct sample *)right)->cost);
}

/* The step's measures become those of its median round. Its noise is half the distance between the
 * fastest and the slowest, less a fifth of the rounds at each end, as a share of that median. */
static void merge_speed(json_t *by_step, const char *id, const json_t *rounds)
{
    ARRAY(struct sample) samples = {0};
    RESULT_EACH(round, rounds) {
        json_t *json = json_object_get(round.measures, id);
        struct measures measures = measures_decode(json);
        if (speed_of(&measures).cost > 0)
            ARRAY_PUSH(samples, (struct sample){speed_of(&measures).cost, json});
    }
    if (samples.count) {
        qsort(samples.items, samples.count, sizeof *samples.items, by_cost);
        struct sample median = samples.items[samples.count / 2];
        size_t trimmed = samples.count / 5;
        double range =
            samples.items[samples.count - 1 - trimmed].cost - samples.items[trimmed].cost;
        json_t *measures = json_copy(median.measures);
        if (samples.count >= FEWEST_ROUNDS_FOR_NOISE)
            json_set_real(measures, "noise", range / 2 / median.cost);
        json_object_set_new(by_step, id, measures);
    }
    free(samples.items);
}

static void add_totals(struct result *merged, const json_t *rounds)
{
    json_t *observed = json_object();
    int64_t starved = 0;
    merged->runs = (int64_t)json_array_size(rounds);
    merged->failures = 0;
    merged->seconds.value = 0;
    RESULT_EACH(round, rounds) {
        merged->failures += result_has_failed(&round);
        merged->seconds.value += round.seconds.value;
        merged->disturbed = round.disturbed ? round.disturbed : merged->disturbed;
        starved += round.oversubscribed.is_true;
        add_observed(observed, &round);
    }
    merged->oversubscribed.is_true = 2 * starved >= merged->runs;
    const char *key = NULL;
    json_t *words = NULL;
    json_object_foreach(observed, key, words)
        json_object_set_new(merged->observed, key, json_join_sorted(words));
    json_decref(observed);
}

json_t *repetition_merge(const json_t *rounds)
{
    struct result deciding = result_decode(json_array_get(rounds, 0));
    if (json_array_size(rounds) == 1)
        return json_incref(deciding.json);
    RESULT_EACH(round, rounds)
        if (weights[round.verdict] > weights[deciding.verdict])
            deciding = round;
    struct result merged = result_decode(json_deep_copy(deciding.json));
    add_totals(&merged, rounds);
    const char *id = NULL;
    json_t *unused = NULL;
    json_object_foreach(deciding.measures, id, unused)
        merge_speed(merged.measures, id, rounds);
    json_t *json = result_encode(&merged);
    json_decref(merged.json);
    return json;
}
