#include "repetition.h"

#include "fabdiag/results/speed.h"
#include "fabdiag/util/memory.h"
#include "fabdiag/util/text.h"

#include <string.h>

enum {
    FEWEST_ROUNDS_FOR_NOISE = 3
};

/* From the least to the most telling. */
static const char *const verdicts[] = {"skip", "pass", "known", "fail", NULL};

static int weight_of(const json_t *result)
{
    return text_index(verdicts, json_get_text(result, "verdict"));
}

bool repetition_is_worth_another(const json_t *result, bool fails_fast)
{
    const char *verdict = json_get_text(result, "verdict");
    return !json_object_get(result, "disturbed") && !(fails_fast && text_equal(verdict, "fail")) &&
           (!text_equal(verdict, "skip") || json_get_flag(result, "flaky"));
}

static void add_observed(json_t *all, const json_t *result)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(json_object_get(result, "observed"), key, value) {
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
static void merge_speed(json_t *merged, const char *id, const json_t *rounds)
{
    ARRAY(struct sample) samples = {0};
    for (size_t i = 0; i < json_array_size(rounds); i++) {
        json_t *measures =
            json_object_get(json_object_get(json_array_get(rounds, i), "measures"), id);
        if (speed_of(measures).cost > 0)
            ARRAY_PUSH(samples, (struct sample){speed_of(measures).cost, measures});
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
        json_object_set_new(json_object_get(merged, "measures"), id, measures);
    }
    free(samples.items);
}

static void add_totals(json_t *merged, const json_t *rounds)
{
    json_t *observed = json_object();
    const json_t *round = NULL;
    int64_t failures = 0;
    size_t starved = 0;
    double seconds = 0;
    for (size_t i = 0; (round = json_array_get(rounds, i)); i++) {
        failures += weight_of(round) >= text_index(verdicts, "known");
        starved += json_get_flag(round, "oversubscribed");
        seconds += json_get_real(round, "seconds");
        add_observed(observed, round);
    }
    json_set_integer(merged, "runs", (int64_t)json_array_size(rounds));
    json_set_integer(merged, "failures", failures);
    json_set_real(merged, "seconds", seconds);
    if (json_object_get(merged, "oversubscribed"))
        json_object_set_new(merged, "oversubscribed",
                            json_boolean(2 * starved >= json_array_size(rounds)));
    const char *key = NULL;
    json_t *words = NULL;
    json_object_foreach(observed, key, words)
        json_object_set_new(json_object_get(merged, "observed"), key, json_join_sorted(words));
    json_decref(observed);
}

json_t *repetition_merge(const json_t *rounds)
{
    json_t *deciding = json_array_get(rounds, 0);
    if (json_array_size(rounds) == 1)
        return json_incref(deciding);
    for (size_t i = 1; i < json_array_size(rounds); i++)
        if (weight_of(json_array_get(rounds, i)) > weight_of(deciding))
            deciding = json_array_get(rounds, i);
    json_t *merged = json_deep_copy(deciding);
    json_object_set(
        merged, "disturbed",
        json_object_get(json_array_get(rounds, json_array_size(rounds) - 1), "disturbed"));
    add_totals(merged, rounds);
    const char *id = NULL;
    json_t *unused = NULL;
    json_object_foreach(json_object_get(deciding, "measures"), id, unused)
        merge_speed(merged, id, rounds);
    return merged;
}
