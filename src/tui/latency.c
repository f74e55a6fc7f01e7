/* A histogram of the current case's latencies, on a logarithmic scale, with percentiles. */
#include "view.h"

#include <math.h>

#define LONGEST_NS 1e15
/* A sample's buckets are about this far apart, so finer rows would show gaps that are not there. */
#define FINEST_RATIO 1.07

enum {
    MOST_ROWS = 64,
    TIME_WIDTH = 9,
};

static const struct kind {
    const char *key;
    const char *title;
} kinds[] = {
    {"pingpong_ns", "Half a round trip of pingpong"},
    {"completion_ns", "From posting a send, read or write to its completion"},
};

struct bucket {
    double time_ns;
    double count;
};

struct distribution {
    ARRAY(struct bucket) buckets; /* ascending */
    double count;
};

static int by_time(const void *left, const void *right)
{
    return COMPARE(((const struct bucket *)left)->time_ns, ((const struct bucket *)right)->time_ns);
}

static struct distribution read_distribution(json_t *counts)
{
    struct distribution all = {0};
    const char *time = NULL;
    json_t *count = NULL;
    json_object_foreach(counts, time, count) {
        struct bucket bucket = {fmin(fmax(strtod(time, NULL), 1), LONGEST_NS),
                                (double)json_integer_value(count)};
        if (bucket.count > 0)
            ARRAY_PUSH(all.buckets, bucket);
        all.count += LARGER(bucket.count, 0);
    }
    if (all.buckets.count)
        qsort(all.buckets.items, all.buckets.count, sizeof *all.buckets.items, by_time);
    return all;
}

static double percentile(const struct distribution *all, double percent)
{
    double below = 0;
    ARRAY_EACH(bucket, all->buckets) {
        below += bucket->count;
        if (below >= all->count * percent / 100)
            return bucket->time_ns;
    }
    return all->buckets.items[all->buckets.count - 1].time_ns;
}

static void draw_percentiles(const struct distribution *all, struct pen pen)
{
    static const struct {
        const char *name;
        double percent;
    } marks[] = {{"min", 0}, {"p50", 50}, {"p90", 90}, {"p99", 99}, {"p99.9", 99.9}, {"max", 100}};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        pen_write(&pen, STYLE_LABEL, marks[i].name);
        pen_write(
            &pen, STYLE_BOLD,
            phrase(" %s ", text_duration((int64_t)percentile(all, marks[i].percent)).text).text);
    }
}

static void draw_bars(const struct distribution *all, struct sheet *sheet, int most_rows)
{
    double lowest = percentile(all, 0);
    double span = log(percentile(all, 100) / lowest);
    double step = fmax(span / most_rows * 1.0001, log(FINEST_RATIO));
    double counts[MOST_ROWS] = {0};
    double peak = 0;
    ARRAY_EACH(bucket, all->buckets) {
        double *count = &counts[(int)(log(bucket->time_ns / lowest) / step)];
        *count += bucket->count;
        peak = LARGER(peak, *count);
    }
    double below = 0;
    for (int row = 0; row <= (int)(span / step); row++) {
        struct pen pen = sheet_pen(sheet);
        below += counts[row];
        pen_field(&pen, STYLE_LABEL, TIME_WIDTH,
                  text_duration((int64_t)(lowest * exp(step * row))).text);
        pen_write(
            &pen, STYLE_PLAIN,
            phrase(" %5s %6.2f%% ", figure_count(counts[row]).text, below / all->count * 100).text);
        pen_repeat(&pen, STYLE_GOOD, (int)ceil(counts[row] / peak * (pen.limit - pen.column)),
                   L'\u2587', '#');
    }
}

void latency_draw(struct view *view, struct sheet *sheet)
{
    const struct snapshot_case *entry = snapshot_case(&view->snapshot, view_current_case(view));
    const json_t *state = entry ? entry->sampled : NULL;
    size_t wanted = view->panes[SCREEN_LATENCY].shows_other;
    const struct kind *kind = &kinds[json_object_get(state, kinds[wanted].key) ? wanted : !wanted];
    struct distribution all = read_distribution(json_object_get(state, kind->key));
    if (!all.buckets.count) {
        sheet_line(sheet, STYLE_FAINT, " this case has timed no operation yet");
        return;
    }
    sheet_line(sheet, STYLE_BOLD,
               phrase("%s: %s timed", kind->title, figure_count(all.count).text).text);
    draw_percentiles(&all, sheet_pen(sheet));
    draw_bars(&all, sheet, SMALLER(LARGER(sheet->height - sheet->lines, 1), MOST_ROWS));
    free(all.buckets.items);
}
