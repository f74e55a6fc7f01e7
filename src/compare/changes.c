#include "changes.h"

#include "fabdiag/util/text.h"

json_t *changes_add(struct comparison *self, const char *kind, const json_t *result,
                    bool is_regression, const char *old, const char *new)
{
    json_t *change =
        json_pack("{sssbsO*sO*soso}", "kind", kind, "regression", is_regression, "id",
                  json_object_get(result, "id"), "provider", json_object_get(result, "provider"),
                  "old", json_text(old), "new", json_text(new));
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

/* Timing decided it, or somebody's hand. */
static bool is_unreliable(const json_t *result)
{
    return json_get_flag(result, "flaky") || json_object_get(result, "disturbed");
}

bool changes_is_regression(const json_t *old, const json_t *new, bool old_is_baseline)
{
    if (is_unreliable(new) || has_verdict(new, "pass"))
        return false;
    return old ? has_verdict(old, "pass") && !is_unreliable(old)
               : old_is_baseline && has_verdict(new, "fail");
}

static struct phrase verdict_text(const json_t *result)
{
    const char *kind = json_get_text(result, "kind");
    int64_t failures = json_get_integer(result, "failures");
    return phrase(
        "%s%s%s", result ? json_get_text(result, "verdict") : "not run",
        *kind ? phrase(" (%.20s)", kind).text : "",
        failures
            ? phrase(" in %d of %d runs", (int)failures, (int)json_get_integer(result, "runs")).text
            : "");
}

/* NULL if there is nothing to say. */
static const char *kind_of_verdicts(const json_t *old, const json_t *new)
{
    if (old && text_equal(json_get_text(old, "verdict"), json_get_text(new, "verdict")) &&
        text_equal(json_get_text(old, "kind"), json_get_text(new, "kind")))
        return NULL;
    if (!old)
        return has_verdict(new, "fail") ? "failing" : NULL;
    if (is_unreliable(old) || is_unreliable(new))
        return "flaky";
    if (has_failed(new))
        return has_failed(old) ? "failure" : "failing";
    return has_verdict(new, "skip") ? "skipped" : has_failed(old) ? "fixed" : "passing";
}

static void compare_verdicts(struct comparison *self, const json_t *old, const json_t *new)
{
    const char *kind = kind_of_verdicts(old, new);
    if (!kind)
        return;
    json_t *change =
        changes_add(self, kind, new, changes_is_regression(old, new, self->request.old_is_baseline),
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
            json_set_text(changes_add(self, kind, result, false, before, after), "name", name);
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
            json_set_text(changes_add(self, "threshold", new, false, sizes[0].text, sizes[1].text),
                          "name", id);
        speeds_compare(self, new, id, before, after);
    }
}

void changes_of_case(struct comparison *self, const json_t *old, const json_t *new)
{
    self->cases_compared += old && !(has_verdict(old, "skip") && has_verdict(new, "skip"));
    compare_verdicts(self, old, new);
    if (!has_verdict(old, "pass") || !has_verdict(new, "pass") || is_unreliable(old) ||
        is_unreliable(new))
        return;
    compare_maps(self, "observed", new, json_object_get(old, "observed"),
                 json_object_get(new, "observed"));
    compare_measures(self, old, new);
}
