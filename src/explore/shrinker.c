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

struct course {
    const struct shrinker *shrinker;
    struct suspect *best;
    uint64_t cost;
    unsigned tries; /* that an edit gets to fail in */
    int64_t end_ns;
    json_t *tried; /* a set of texts */
    ARRAY(struct suspect) queued;
    bool has_improved;
};

static struct phrase name_of(const struct suspect *suspect)
{
    return phrase("explore/%" PRIu64 "/%zu-steps", suspect->number,
                  script_length(&suspect->script));
}

static void queue_runs(const struct suspect *suspect, struct lab *lab, unsigned times,
                       int64_t deadline_ns)
{
    for (unsigned i = 0; i < times; i++)
        lab_add(lab, name_of(suspect).text, script_text(&suspect->script, deadline_ns));
}

static unsigned count_failures(struct suspect *suspect, const json_t *results, size_t first,
                               unsigned times)
{
    unsigned failures = 0;
    for (size_t i = first; i < first + times; i++) {
        struct result result = result_decode(json_array_get(results, i));
        if (!text_equal(symptom_of(&result).text, suspect->symptom.text))
            continue;
        failures++;
        json_decref(suspect->result.json);
        suspect->result = result;
        json_incref(result.json);
    }
    return failures;
}

unsigned suspect_retry(struct suspect *suspect, struct lab *lab, unsigned times,
                       int64_t deadline_ns)
{
    queue_runs(suspect, lab, times, deadline_ns);
    json_t *results = lab_run(lab);
    unsigned failures = count_failures(suspect, results, 0, times);
    json_decref(results);
    return failures;
}

static bool is_over(const struct course *course)
{
    return course->shrinker->lab->has_stopped || clock_now_ns() > course->end_ns;
}

/* An edit that fails just once may have turned a sure failure into a rare one. */
static bool adopt_if_steady(struct course *course, struct suspect *edited)
{
    const struct shrinker *shrinker = course->shrinker;
    unsigned times = 2 * course->tries;
    if (suspect_retry(edited, shrinker->lab, times, shrinker->deadline_ns) < 2)
        return false;
    json_decref(course->best->result.json);
    *course->best = *edited;
    edited->result.json = NULL;
    course->cost = plan_cost(&edited->plan, &edited->script);
    return true;
}

/* Those that were not judged may be offered again, to whatever has been adopted instead. */
static void run_queued(struct course *course)
{
    const struct shrinker *shrinker = course->shrinker;
    ARRAY_EACH(edited, course->queued)
        queue_runs(edited, shrinker->lab, course->tries, shrinker->deadline_ns);
    json_t *results = lab_run(shrinker->lab);
    for (size_t i = 0; i < course->queued.count; i++) {
        struct suspect *edited = &course->queued.items[i];
        bool has_failed = count_failures(edited, results, i * course->tries, course->tries);
        if (has_failed && course->has_improved) {
            char *text = script_text(&edited->script, 0);
            json_object_del(course->tried, text);
            free(text);
        } else if (has_failed) {
            course->has_improved = adopt_if_steady(course, edited);
        }
        json_decref(edited->result.json);
    }
    json_decref(results);
    course->queued.count = 0;
    if (lab_is_note_due(shrinker->lab))
        lab_say(shrinker->lab, "shrinking scenario %" PRIu64 ": %zu steps", course->best->number,
                script_length(&course->best->script));
}

static bool is_new(struct course *course, const struct script *script)
{
    char *text = script_text(script, 0);
    bool is_new = !json_object_get(course->tried, text);
    json_object_set_new(course->tried, text, json_true());
    free(text);
    return is_new;
}

static bool offer(void *context, struct plan *plan)
{
    struct course *course = context;
    const struct shrinker *shrinker = course->shrinker;
    ARRAY_RESERVE(course->queued, course->queued.count + 1);
    struct suspect *edited = &course->queued.items[course->queued.count];
    if (!oracle_write_script(plan, shrinker->limits, shrinker->avoided, &edited->script) ||
        plan_cost(plan, &edited->script) >= course->cost || !is_new(course, &edited->script))
        return true;
    edited->number = course->best->number;
    edited->plan = *plan;
    edited->symptom = course->best->symptom;
    edited->result.json = NULL;
    if (++course->queued.count * course->tries >= shrinker->width)
        run_queued(course);
    return !course->has_improved && !is_over(course);
}

/* True if it got anywhere. */
static bool exhaust(struct course *course, edit_family *family)
{
    uint64_t cost = course->cost;
    do {
        struct plan plan = course->best->plan;
        course->has_improved = false;
        if (family(&plan, (struct edit_sink){offer, course}) && course->queued.count)
            run_queued(course);
    } while (course->has_improved && !is_over(course));
    return course->cost < cost;
}

bool shrinker_shrink(const struct shrinker *shrinker, struct suspect *suspect, double share)
{
    static edit_family *const families[] = {edit_cut_runs,  edit_setup,     edit_cut_pairs,
                                            edit_all_alike, edit_one_value, edit_merge};
    struct course course = {shrinker,
                            suspect,
                            plan_cost(&suspect->plan, &suspect->script),
                            share > 0.9 ? 1 : (unsigned)SMALLER(ceil(2 / share), MOST_TRIES),
                            clock_now_ns() + shrinker->patience_ns,
                            .tried = json_object()};
    for (bool goes_on = true; goes_on;) {
        goes_on = false;
        for (size_t i = 0; i < COUNT_OF(families) && !is_over(&course); i++)
            goes_on |= exhaust(&course, families[i]);
    }
    json_decref(course.tried);
    free(course.queued.items);
    return !is_over(&course);
}
