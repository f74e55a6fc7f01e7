#include "changes.h"

#include "fabdiag/protocol/speed.h"
#include "fabdiag/util/memory.h"

/* Where nothing was repeated, what one run is taken to differ from the next by. */
#define ASSUMED_NOISE 0.2
#define ASSUMED_NOISE_IF_BRIEF 1.0
#define BRIEF_S 0.02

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
    return json_is_integer(size) ? phrase("%lld bytes", (long long)json_integer_value(size))
                                 : phrase("none");
}

static double noise_of(const json_t *measures)
{
    if (json_is_number(json_object_get(measures, "noise")))
        return json_get_real(measures, "noise");
    bool is_brief =
        json_object_get(measures, "seconds") && json_get_real(measures, "seconds") < BRIEF_S;
    return is_brief ? ASSUMED_NOISE_IF_BRIEF : ASSUMED_NOISE;
}

static void compare_speeds(struct comparison *self, const json_t *result, const char *id,
                           const json_t *old, const json_t *new)
{
    struct speed before = speed_of(old);
    struct speed after = speed_of(new);
    if (!text_equal(before.key, after.key))
        return;
    self->speeds_compared++;
    self->speeds_without_noise += !json_object_get(old, "noise") || !json_object_get(new, "noise");
    double limit = 1 + self->request.tolerance + 2 * (noise_of(old) + noise_of(new));
    double slowdown = after.cost / before.cost;
    if (slowdown <= limit && 1 / slowdown <= limit)
        return;
    /* Ranks that were short of CPUs have measured the machine's load. */
    bool was_starved = json_get_flag(result, "oversubscribed");
    json_t *change = changes_add(
        self, slowdown > 1 ? "slower" : "faster", result, slowdown > 1 && !was_starved,
        speed_text(before.key, before.value).text, speed_text(after.key, after.value).text);
    json_set_text(change, "name", id);
    json_set_real(change, "factor", LARGER(slowdown, 1 / slowdown));
    json_set_real(change, "limit", limit);
    json_set_text(change, "message",
                  phrase("%.2f times, where noise explains %.2f%s", LARGER(slowdown, 1 / slowdown),
                         limit, was_starved ? "; but the ranks were short of CPUs" : "")
                      .text);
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
        compare_speeds(self, new, id, before, after);
    }
}

void changes_of_case(struct comparison *self, const json_t *old, const json_t *new)
{
    compare_verdicts(self, old, new);
    if (!has_verdict(old, "pass") || !has_verdict(new, "pass") || is_unreliable(old) ||
        is_unreliable(new))
        return;
    compare_maps(self, "observed", new, json_object_get(old, "observed"),
                 json_object_get(new, "observed"));
    compare_measures(self, old, new);
}
