/* Whether a speed has changed by more than noise explains. */
#include "changes.h"

#include "fabdiag/results/speed.h"
#include "fabdiag/util/memory.h"

/* Where nothing was repeated, what one run is taken to differ from the next by. */
#define ASSUMED_NOISE 0.2
#define ASSUMED_NOISE_IF_BRIEF 1.0
#define BRIEF_S 0.02

static int by_value(const void *left, const void *right)
{
    return COMPARE(*(const double *)left, *(const double *)right);
}

double speeds_least_noise(const json_t *results)
{
    ARRAY(double) noises = {0};
    const char *id = NULL;
    json_t *json = NULL;
    const json_t *cases = results_decode(results).cases;
    RESULT_EACH(result, cases)
        json_object_foreach(result.measures, id, json)
            if (measures_decode(json).noise.is_given)
                ARRAY_PUSH(noises, measures_decode(json).noise.value);
    if (!noises.count)
        return 0;
    qsort(noises.items, noises.count, sizeof *noises.items, by_value);
    double ninth_decile = noises.items[(noises.count - 1) * 9 / 10];
    free(noises.items);
    return ninth_decile;
}

static double noise_of(const struct measures *measures, double least)
{
    if (measures->noise.is_given)
        return LARGER(measures->noise.value, least);
    bool is_brief = measures->seconds.is_given && measures->seconds.value < BRIEF_S;
    return is_brief ? ASSUMED_NOISE_IF_BRIEF : ASSUMED_NOISE;
}

/* How much further apart the ranks' CPUs may have been in one measurement than in another. */
static double machine_factor(const struct measures *slower, const struct measures *faster)
{
    double least = faster->crossing_min_ns.value;
    return least > 0 ? LARGER(slower->crossing_max_ns.value / least, 1) : 1;
}

void speeds_compare(struct comparison *self, const struct result *result, const char *id,
                    const struct measures *old, const struct measures *new)
{
    struct speed before = speed_of(old);
    struct speed after = speed_of(new);
    if (!before.kind || before.kind != after.kind)
        return;
    self->speeds_compared++;
    self->speeds_without_noise += !old->noise.is_given || !new->noise.is_given;
    double slowdown = after.cost / before.cost;
    double noise = noise_of(old, self->old_least_noise) + noise_of(new, self->new_least_noise);
    double limit = (1 + self->request.tolerance + 2 * noise) *
                   (slowdown > 1 ? machine_factor(new, old) : machine_factor(old, new));
    if (slowdown <= limit && 1 / slowdown <= limit)
        return;
    /* Ranks that were short of CPUs have measured the machine's load. */
    bool was_starved = result->oversubscribed.is_true;
    json_t *change = changes_add(self, slowdown > 1 ? CHANGE_SLOWER : CHANGE_FASTER, result->json,
                                 slowdown > 1 && !was_starved ? JUDGED_WORSE : JUDGED_NO_WORSE,
                                 speed_text(before.kind, before.value).text,
                                 speed_text(after.kind, after.value).text);
    json_set_text(change, "name", id);
    json_set_real(change, "factor", LARGER(slowdown, 1 / slowdown));
    json_set_real(change, "limit", limit);
    json_set_text(change, "message",
                  phrase("%.2f times, where noise explains %.2f%s", LARGER(slowdown, 1 / slowdown),
                         limit, was_starved ? "; but the ranks were short of CPUs" : "")
                      .text);
}
