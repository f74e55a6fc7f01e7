/* Earlier results that a run in progress is held against. */
#include "changes.h"

#include "fabdiag/util/memory.h"
#include "fabdiag/util/text.h"
#include "pairing.h"

struct baseline {
    json_t *results;
    const char *name;
    struct omissions omissions;
    json_t *index;
    json_t *pairs; /* NULL until the run's providers are known */
};

struct baseline *baseline_create(json_t *results, const char *name, struct omissions omissions)
{
    struct baseline *baseline = NEW(struct baseline);
    *baseline = (struct baseline){results, name, omissions, pairing_index(results), NULL};
    return baseline;
}

void baseline_free(struct baseline *baseline)
{
    if (!baseline)
        return;
    json_decref(baseline->results);
    json_decref(baseline->index);
    json_decref(baseline->pairs);
    free(baseline);
}

void baseline_mark(struct baseline *baseline, const json_t *providers, json_t *result)
{
    if (!baseline->pairs) {
        json_t *index = json_object();
        json_t *entry = NULL;
        for (size_t i = 0; (entry = json_array_get(providers, i)); i++)
            json_object_set(index, json_get_text(entry, "provider"), entry);
        baseline->pairs = pairing_make(baseline->index, index);
        json_decref(index);
    }
    struct result new = result_decode(result);
    const json_t *partner =
        json_object_get(baseline->index, json_get_text(baseline->pairs, new.provider));
    struct result old = result_decode(json_object_get(json_object_get(partner, "cases"), new.id));
    enum judgement judgement = changes_judge(
        &(struct compare_request){baseline->results, .old_is_baseline = true}, &old, &new);
    new.baseline = old.verdict;
    new.excused = (struct optional_flag){judgement == JUDGED_WORSE || new.verdict == VERDICT_FAIL,
                                         judgement == JUDGED_NO_WORSE};
    json_t *marked = result_encode(&new);
    json_object_update(result, marked);
    json_decref(marked);
}

json_t *baseline_compare(const struct baseline *baseline, const json_t *results, double tolerance)
{
    return compare_results((struct compare_request){baseline->results, results, baseline->name,
                                                    "this run", tolerance, true,
                                                    baseline->omissions});
}
