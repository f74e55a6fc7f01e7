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
    const json_t *result = NULL;
    const char *id = NULL;
    json_t *measures = NULL;
    for (size_t i = 0; (result = json_array_get(json_object_get(results, "cases"), i)); i++)
        json_object_foreach(json_object_get(result, "measures"), id, measures)
            if (json_object_get(measures, "noise"))
                ARRAY_PUSH(noises, json_get_real(measures, "noise"));
    if (!noises.count)
        return 0;
    qsort(noises.items, noises.count, sizeof *noises.items, by_value);
    double ninth_decile = noises.items[(noises.count - 1) * 9 / 10];
    free(noises.items);
    return ninth_decile;
}

static double noise_of(const json_t *measures, double least)
{
    if (json_is_number(json_object_get(measures, "noise")))
        return LARGER(json_get_real(measures, "noise"), least);
    bool is_brief =
        json_object_get(measures, "seconds") && json_get_real(measures, "seconds") < BRIEF_S;
    return is_brief ? ASSUMED_NOISE_IF_BRIEF : ASSUMED_NOISE;
}

/* How much further apart the ranks' CPUs may have been in one measurement than in another. */
static double machine_factor(const json_t *slower, const json_t *faster)
{
    double least = json_get_real(faster, "crossing_min_ns");
    return least > 0 ? LARGER(json_get_real(slower, "crossing_max_ns") / least, 1) : 1;
}

void speeds_compare(struct comparison *self, const json_t *result, const char *id,
                    const json_t *old, const json_t *new)
{
    struct speed before = speed_of(old);
    struct speed after = speed_of(new);
    if (!text_equal(before.key, after.key))
        return;
    self->speeds_compared++;
    self->speeds_without_noise += !json_object_get(old, "noise") || !json_object_get(new, "noise");
    double slowdown = after.cost / before.cost;
    double noise = noise_of(old, self->old_least_noise) + noise_of(new, self->new_least_noise);
    double limit = (1 + self->request.tolerance + 2 * noise) *
                   (slowdown > 1 ? machine_factor(new, old) : machine_factor(old, new));
    if (slowdown <= limit && 1 / slowdown <= limit)
        return;
    /* Ranks that were short of CPUs have measured the machine's load. */
    bool was_starved = json_get_flag(result, "oversubscribed");
    json_t *change = changes_add(self, slowdown > 1 ? "slower" : "faster", result,
                                 slowdown > 1 && !was_starved ? JUDGED_WORSE : JUDGED_NO_WORSE,
                                 speed_text(before.key, before.value).text,
                                 speed_text(after.key, after.value).text);
    json_set_text(change, "name", id);
    json_set_real(change, "factor", LARGER(slowdown, 1 / slowdown));
    json_set_real(change, "limit", limit);
    json_set_text(change, "message",
                  phrase("%.2f times, where noise explains %.2f%s", LARGER(slowdown, 1 / slowdown),
                         limit, was_starved ? "; but the ranks were short of CPUs" : "")
                      .text);
}
