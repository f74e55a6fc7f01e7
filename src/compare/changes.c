#include "changes.h"

#include "fabdiag/util/text.h"

#define NOT_RUN "not run"

json_t *changes_add(struct comparison *self, enum change_kind kind, const json_t *result,
                    enum judgement judgement, const char *old, const char *new)
{
    struct result of_case = result_decode(result);
    json_t *change = change_encode(&(struct change){kind,
                                                    {true, judgement == JUDGED_WORSE},
                                                    {judgement == NOT_JUDGED, true},
                                                    of_case.id,
                                                    of_case.provider,
                                                    old,
                                                    .new = new});
    json_array_append_new(self->changes, change);
    return change;
}

/* Timing decided it, or somebody's hand. */
static bool is_unreliable(const struct result *result)
{
    return result->flaky.is_true || result->disturbed;
}

/* By name, since a later release may have more kinds. Earlier ones wrote no stage. */
static bool fails_alike(const struct result *old, const struct result *new)
{
    return text_equal(old->kind_name, new->kind_name) &&
           (!*old->stage_name || !*new->stage_name || text_equal(old->stage_name, new->stage_name));
}

/* Under --strict, a known defect has the verdict "fail" too. */
static bool is_explained(const struct result *result)
{
    return result->verdict == VERDICT_KNOWN || *result->defect;
}

static enum judgement judge_without_old(const struct compare_request *request, bool may_have_passed,
                                        const struct result *new)
{
    if (new->verdict == VERDICT_FAIL)
        return request->old_is_baseline ? JUDGED_WORSE : NOT_JUDGED;
    return may_have_passed ? NOT_JUDGED : JUDGED_NO_WORSE;
}

static bool is_worse(const struct result *old, const struct result *new)
{
    if (old->verdict == VERDICT_PASS)
        return true;
    if (old->verdict == VERDICT_SKIP || new->verdict == VERDICT_SKIP)
        return new->verdict == VERDICT_FAIL;
    return !fails_alike(old, new) || (is_explained(old) && !is_explained(new));
}

enum judgement changes_judge(const struct compare_request *request, const struct result *old,
                             const struct result *new)
{
    if (new->verdict == VERDICT_PASS)
        return JUDGED_NO_WORSE;
    if (new->disturbed)
        return NOT_JUDGED;
    if (new->flaky.is_true)
        return JUDGED_NO_WORSE;
    if (!old->json || (old->disturbed && old->verdict != VERDICT_PASS))
        return judge_without_old(request, old->json || results_count_unreached(request->old), new);
    return is_worse(old, new) ? JUDGED_WORSE : JUDGED_NO_WORSE;
}

static struct phrase verdict_text(const struct result *result)
{
    const char *kind = result->kind_name;
    const char *stage = result->stage_name;
    int64_t failures = result->failures;
    return phrase("%s%s%s%s", result->json ? verdict_names[result->verdict] : NOT_RUN,
                  *kind ? phrase(" (%.20s%s%.20s)", kind, *stage ? " in " : "", stage).text : "",
                  failures > 0 ? phrase(" in %d of %d runs", (int)failures, (int)result->runs).text
                               : "",
                  result->disturbed ? ", disturbed by hand" : "");
}

static bool is_worth_listing(const struct result *old, const struct result *new)
{
    if (!old->json)
        return new->verdict == VERDICT_FAIL;
    return old->verdict != new->verdict || !fails_alike(old, new);
}

static enum change_kind kind_of_verdicts(const struct result *old, const struct result *new,
                                         enum judgement judgement)
{
    if (judgement == JUDGED_NO_WORSE && (is_unreliable(old) || is_unreliable(new)))
        return CHANGE_FLAKY;
    if (result_has_failed(new))
        return result_has_failed(old) ? CHANGE_FAILURE : CHANGE_FAILING;
    return new->verdict == VERDICT_SKIP ? CHANGE_SKIPPED
           : result_has_failed(old)     ? CHANGE_FIXED
                                        : CHANGE_PASSING;
}

static void compare_verdicts(struct comparison *self, const struct result *old,
                             const struct result *new)
{
    enum judgement judgement = changes_judge(&self->request, old, new);
    if (judgement == JUDGED_NO_WORSE && !is_worth_listing(old, new))
        return;
    json_t *change = changes_add(self, kind_of_verdicts(old, new, judgement), new->json, judgement,
                                 verdict_text(old).text, verdict_text(new).text);
    if (new->verdict != VERDICT_PASS)
        json_object_set(change, "message", json_object_get(new->json, "message"));
    json_object_set(change, "defect",
                    json_object_get((new->verdict == VERDICT_PASS ? old : new)->json, "defect"));
}

static void compare_maps(struct comparison *self, enum change_kind kind, const json_t *result,
                         json_t *old, json_t *new)
{
    json_t *names = json_object();
    json_object_update(names, old);
    json_object_update(names, new);
    const char *name = NULL;
    json_t *unused = NULL;
    json_object_foreach(names, name, unused) {
        const char *before = json_object_get(old, name) ? json_get_text(old, name) : "(none)";
        const char *after = json_object_get(new, name) ? json_get_text(new, name) : "(none)";
        if (!text_equal(before, after))
            json_set_text(changes_add(self, kind, result, JUDGED_NO_WORSE, before, after), "name",
                          name);
    }
    json_decref(names);
}

void changes_of_settings(struct comparison *self, const json_t *result, json_t *old, json_t *new)
{
    compare_maps(self, CHANGE_SETTING, result, old, new);
}

static struct phrase threshold_text(const json_t *size)
{
    return json_is_number(size) ? phrase("%.0f bytes", json_number_value(size)) : phrase("none");
}

static void compare_measures(struct comparison *self, const struct result *old,
                             const struct result *new)
{
    const char *id = NULL;
    json_t *json = NULL;
    json_object_foreach(new->measures, id, json) {
        struct measures before = measures_decode(json_object_get(old->measures, id));
        struct measures after = measures_decode(json);
        struct phrase sizes[] = {threshold_text(before.size), threshold_text(after.size)};
        if (json_object_get(old->measures, id) && !text_equal(sizes[0].text, sizes[1].text))
            json_set_text(changes_add(self, CHANGE_THRESHOLD, new->json, JUDGED_NO_WORSE,
                                      sizes[0].text, sizes[1].text),
                          "name", id);
        speeds_compare(self, new, id, &before, &after);
    }
}

void changes_of_missing_case(struct comparison *self, struct result old)
{
    if (old.verdict == VERDICT_PASS)
        changes_add(self, CHANGE_MISSING, old.json, NOT_JUDGED, verdict_text(&old).text, NOT_RUN);
}

void changes_of_case(struct comparison *self, struct result old, struct result new)
{
    self->cases_compared += old.json && new.verdict != VERDICT_SKIP;
    compare_verdicts(self, &old, &new);
    if (old.verdict != VERDICT_PASS || new.verdict != VERDICT_PASS || is_unreliable(&old) ||
        is_unreliable(&new))
        return;
    compare_maps(self, CHANGE_OBSERVED, new.json, old.observed, new.observed);
    compare_measures(self, &old, &new);
}
