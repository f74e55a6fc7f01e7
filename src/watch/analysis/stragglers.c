/* Ranks are compared by their work and not by their waits, since a rank that shares its CPU keeps
 * the others waiting too, through no fault of the program's. */
#include "fabdiag/watch/analysis/stragglers.h"

#include "fabdiag/util/clock.h"

/* Shared cores and caches can make equal work take nearly twice the CPU time. */
#define LEAST_RATIO 2.5
#define LEAST_EXCESS_S 0.2
#define LEAST_EXCESS_SHARE 0.05 /* of the time that the job has run */

enum {
    /* Ranks that sit out one long phase are not being held up again and again. */
    FEWEST_WAITS = 6
};

static int by_steady_work(const void *left, const void *right)
{
    return COMPARE(((const struct performance *)right)->steady_work_s,
                   ((const struct performance *)left)->steady_work_s);
}

static struct phrase seconds_text(double seconds)
{
    return text_duration((int64_t)(seconds * SECOND));
}

static bool holds_up(const struct performance *rank, const struct performance *typical)
{
    double excess_s = rank->steady_work_s - typical->steady_work_s;
    return rank->steady_work_s >= LEAST_RATIO * typical->steady_work_s &&
           excess_s >= LARGER(LEAST_EXCESS_S, LEAST_EXCESS_SHARE * rank->elapsed_s) &&
           typical->waited_s >= excess_s / 2 && typical->waits >= FEWEST_WAITS;
}

struct stragglers stragglers_find(struct performances *ranks)
{
    struct stragglers found = {0};
    size_t count = ranks->all.count;
    if (count < 2)
        return found;
    qsort(ranks->all.items, count, sizeof *ranks->all.items, by_steady_work);
    /* Stragglers are fewer than half, or one of two. */
    const struct performance *typical = &ranks->all.items[LARGER((count - 1) / 2, 1)];
    for (const struct performance *rank = ranks->all.items;
         rank < typical && holds_up(rank, typical); rank++)
        ARRAY_PUSH(
            found.all,
            (struct straggler){
                rank->rank,
                phrase("rank %d (%.64s) is a straggler: it has worked for %s, where a typical "
                       "rank has worked for %s and waited for %s",
                       rank->rank, rank->host, seconds_text(rank->worked_s).text,
                       seconds_text(typical->worked_s).text,
                       seconds_text(typical->waited_s).text)});
    return found;
}
