#include "changes.h"

#include "fabdiag/results/results.h"
#include "fabdiag/util/text.h"

json_t *changes_add(struct comparison *self, const char *kind, const json_t *result,
                    enum judgement judgement, const char *old, const char *new)
{
    json_t *change =
        json_pack("{sssbsO*sO*soso}", "kind", kind, "regression", judgement == JUDGED_WORSE, "id",
                  json_object_get(result, "id"), "provider", json_object_get(result, "provider"),
                  "old", json_text(old), "new", json_text(new));
    if (judgement == NOT_JUDGED)
        json_object_set_new(change, "unchecked", json_true());
    json_array_append_new(self->changes, change);
    return change;
}

static bool has_verdict(const json_t *result, const char *verdict)
{
    return text_equal(json_get_text(result, "verdict"), verdict);
}

static bool has_failed(const json_t *result)
{
    return has_verdict(result, "fail") || has_verdict(result, "known");
}

static bool is_disturbed(const json_t *result)
{
    return json_object_get(result, "disturbed") != NULL;
}

/* Timing decided it, or somebody's hand. */
static bool is_unreliable(const json_t *result)
{
    return json_get_flag(result, "flaky") || is_disturbed(result);
}

/* Earlier releases wrote no stage. */
static bool fails_alike(const json_t *old, const json_t *new)
{
    const char *stages[] = {json_get_text(old, "stage"), json_get_text(new, "stage")};
    return text_equal(json_get_text(old, "kind"), json_get_text(new, "kind")) &&
           (!*stages[0] || !*stages[1] || text_equal(stages[0], stages[1]));
}

/* Under --strict, a known defect has the verdict "fail" too. */
static bool is_explained(const json_t *result)
{
    return has_verdict(result, "known") || json_object_get(result, "defect");
}

static enum judgement judge_without_old(const struct compare_request *request, bool may_have_passed,
                                        const json_t *new)
{
    if (has_verdict(new, "fail"))
        return request->old_is_baseline ? JUDGED_WORSE : NOT_JUDGED;
    return may_have_passed ? NOT_JUDGED : JUDGED_NO_WORSE;
}

static bool is_worse(const json_t *old, const json_t *new)
{
    if (has_verdict(old, "pass"))
        return true;
    if (has_verdict(old, "skip") || has_verdict(new, "skip"))
        return has_verdict(new, "fail");
    return !fails_alike(old, new) || (is_explained(old) && !is_explained(new));
}

enum judgement changes_judge(const struct compare_request *request, const json_t *old,
                             const json_t *new)
{
    if (has_verdict(new, "pass"))
        return JUDGED_NO_WORSE;
    if (is_disturbed(new))
        return NOT_JUDGED;
    if (json_get_flag(new, "flaky"))
        return JUDGED_NO_WORSE;
    if (!old || (is_disturbed(old) && !has_verdict(old, "pass")))
        return judge_without_old(request, old || results_count_unreached(request->old), new);
    return is_worse(old, new) ? JUDGED_WORSE : JUDGED_NO_WORSE;
}

static struct phrase verdict_text(const json_t *result)
{
    const char *kind = json_get_text(result, "kind");
    const char *stage = json_get_text(result, "stage");
    int64_t failures = json_get_integer(result, "failures");
    return phrase(
        "%s%s%s%s", result ? json_get_text(result, "verdict") : "not run",
        *kind ? phrase(" (%.20s%s%.20s)", kind, *stage ? " in " : "", stage).text : "",
        failures
            ? phrase(" in %d of %d runs", (int)failures, (int)json_get_integer(result, "runs")).text
            : "",
        is_disturbed(result) ? ", disturbed by hand" : "");
}

static bool is_worth_listing(const json_t *old, const json_t *new)
{
    if (!old)
        return has_verdict(new, "fail");
    return !has_verdict(old, json_get_text(new, "verdict")) || !fails_alike(old, new);
}

static const char *kind_of_verdicts(const json_t *old, const json_t *new, enum judgement judgement)
{
    if (judgement == JUDGED_NO_WORSE && (is_unreliable(old) || is_unreliable(new)))
        return "flaky";
    if (has_failed(new))
        return has_failed(old) ? "failure" : "failing";
    return has_verdict(new, "skip") ? "skipped" : has_failed(old) ? "fixed" : "passing";
}

static void compare_verdicts(struct comparison *self, const json_t *old, const json_t *new)
{
    enum judgement judgement = changes_judge(&self->request, old, new);
    if (judgement == JUDGED_NO_WORSE && !is_worth_listing(old, new))
        return;
    json_t *change = changes_add(self, kind_of_verdicts(old, new, judgement), new, judgement,
                                 verdict_text(old).text, verdict_text(new).text);
    if (!has_verdict(new, "pass"))
        json_object_set(change, "message", json_object_get(new, "message"));
    json_object_set(change, "defect",
                    json_object_get(has_verdict(new, "pass") ? old : new, "defect"));
}

static void compare_maps(struct comparison *self, const char *kind, const json_t *result,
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
    compare_maps(self, "setting", result, old, new);
}

static struct phrase threshold_text(const json_t *size)
{
    return json_is_number(size) ? phrase("%.0f bytes", json_number_value(size)) : phrase("none");
}

static void compare_measures(struct comparison *self, const json_t *old, const json_t *new)
{
    const char *id = NULL;
    json_t *after = NULL;
    json_object_foreach(json_object_get(new, "measures"), id, after) {
        const json_t *before = json_object_get(json_object_get(old, "measures"), id);
        struct phrase sizes[] = {threshold_text(json_object_get(before, "size")),
                                 threshold_text(json_object_get(after, "size"))};
        if (before && !text_equal(sizes[0].text, sizes[1].text))
            json_set_text(
                changes_add(self, "threshold", new, JUDGED_NO_WORSE, sizes[0].text, sizes[1].text),
                "name", id);
        speeds_compare(self, new, id, before, after);
    }
}

void changes_of_missing_case(struct comparison *self, const json_t *old)
{
    if (has_verdict(old, "pass"))
        changes_add(self, "missing", old, NOT_JUDGED, verdict_text(old).text,
                    verdict_text(NULL).text);
}

void changes_of_case(struct comparison *self, const json_t *old, const json_t *new)
{
    self->cases_compared += old && !has_verdict(new, "skip");
    compare_verdicts(self, old, new);
    if (!has_verdict(old, "pass") || !has_verdict(new, "pass") || is_unreliable(old) ||
        is_unreliable(new))
        return;
    compare_maps(self, "observed", new, json_object_get(old, "observed"),
                 json_object_get(new, "observed"));
    compare_measures(self, old, new);
}
