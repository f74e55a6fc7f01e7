/* The lines at the top of every screen. */
#include "view.h"

#include "fabdiag/util/clock.h"
#include "fabdiag/util/sockets.h"

#include <math.h>

enum {
    LABEL_WIDTH = 6,
    RATE_WIDTH = 12,
    GRAPH_ROWS = 2,
    EIGHTHS = 8,
};

enum style verdict_style(enum verdict verdict)
{
    static const enum style styles[] = {[VERDICT_NONE] = STYLE_PLAIN,
                                        [VERDICT_PASS] = STYLE_GOOD,
                                        [VERDICT_FAIL] = STYLE_BAD,
                                        [VERDICT_SKIP] = STYLE_LABEL,
                                        [VERDICT_KNOWN] = STYLE_WARNING};
    return styles[verdict];
}

struct status {
    enum style style;
    struct phrase text;
};

static struct status status_of_run(const struct view *view)
{
    const struct snapshot *snapshot = &view->snapshot;
    const struct feed *feed = view->feed;
    if (snapshot->ending && *results_decode(snapshot->ending).stopped)
        return (struct status){STYLE_ALARM, {"STOPPED"}};
    if (snapshot->ending)
        return (struct status){snapshot->tallies[VERDICT_FAIL] ? STYLE_BAD : STYLE_GOOD,
                               {"FINISHED"}};
    if (feed->replay ? replay_is_at_end(feed->replay) : !feed_is_live(feed))
        return (struct status){STYLE_ALARM, phrase(feed->replay ? "CUT SHORT" : "CONNECTION LOST")};
    if (view_is_silent(view))
        return (struct status){
            STYLE_ALARM,
            phrase("SILENT FOR %s SINCE",
                   figure_age((double)(clock_now_ns() - feed->heard_ns) / MILLISECOND).text)};
    return snapshot->is_held ? (struct status){STYLE_SELECTED, {"HELD"}}
                             : (struct status){STYLE_GOOD, {"running"}};
}

static struct phrase clock_text(const struct view *view)
{
    const struct replay *replay = view->feed->replay;
    struct phrase now = figure_clock(view->snapshot.seconds);
    if (!replay || view->is_plain)
        return now;
    return phrase("%s/%s %s", now.text, figure_clock(replay_length(replay)).text,
                  replay->is_paused ? "paused" : phrase("replay x%g", replay->speed).text);
}

static void draw_title(const struct view *view, struct pen pen)
{
    const struct snapshot *snapshot = &view->snapshot;
    const struct snapshot_case *current = snapshot_case(snapshot, view_current_case(view));
    const json_t *hosts = results_decode(snapshot->run).hosts;
    struct status status = status_of_run(view);
    pen_write_last(&pen, STYLE_BOLD, clock_text(view).text);
    pen_write_last(&pen, status.style, status.text.text);
    pen_write(&pen, STYLE_BOLD, "fabdiag ");
    if (current && !*current->provider)
        pen_write(&pen, STYLE_PLAIN, "without libfabric");
    else if (current)
        pen_field(&pen, STYLE_PLAIN, -pen.limit,
                  phrase("%s, libfabric %s, on %s", current->provider,
                         results_decode(snapshot->run).libfabric,
                         json_array_size(hosts) == 1
                             ? json_item_text(hosts, 0)
                             : phrase("%zu hosts", json_array_size(hosts)).text)
                      .text);
}

/* From the pace so far, and from the steps in progress that have a duration. */
static struct phrase time_left(const struct snapshot *snapshot)
{
    double timed = 0;
    ARRAY_EACH(number, snapshot->running)
        timed =
            LARGER(timed, json_get_real(snapshot_sampled_now(snapshot, *number), "left_ms") / 1000);
    double paced = snapshot->ended ? snapshot->last_end_seconds * (double)snapshot->cases.count /
                                             (double)snapshot->ended -
                                         snapshot->seconds
                                   : 0;
    if (snapshot->ending)
        return (struct phrase){""};
    if (timed <= 0 && paced <= 0)
        return phrase("? left");
    return phrase("%s%s left", paced > timed ? "~" : "",
                  figure_clock(ceil(LARGER(timed, paced))).text);
}

static void draw_progress(const struct snapshot *snapshot, struct pen pen)
{
    for (int verdict = VERDICT_KNOWN; verdict >= VERDICT_PASS; verdict--)
        pen_write_last(&pen, snapshot->tallies[verdict] ? verdict_style(verdict) : STYLE_FAINT,
                       phrase(" %zu %s", snapshot->tallies[verdict], verdict_names[verdict]).text);
    pen_write_last(
        &pen, STYLE_PLAIN,
        phrase("] %zu/%zu %11s", snapshot->ended, snapshot->cases.count, time_left(snapshot).text)
            .text);
    pen.limit++;
    pen_field(&pen, STYLE_LABEL, -LABEL_WIDTH, "Cases");
    pen_write(&pen, STYLE_PLAIN, "[");
    int start = pen.column;
    size_t width = LARGER(pen.limit - start, 0);
    size_t done = 0;
    for (enum verdict verdict = VERDICT_PASS; verdict <= VERDICT_KNOWN && snapshot->cases.count;
         verdict++) {
        done += snapshot->tallies[verdict];
        pen_repeat(&pen, verdict_style(verdict),
                   start + (int)(done * width / snapshot->cases.count) - pen.column, L'|', '|');
    }
}

static void draw_straggler(const struct snapshot *snapshot, struct pen pen)
{
    const char *straggler = json_get_text(snapshot->sample, "straggler");
    pen_field(&pen, STYLE_LABEL, -LABEL_WIDTH, "Pace");
    pen_field(&pen, *straggler ? STYLE_WARNING : STYLE_FAINT, -pen.limit,
              *straggler ? straggler : "no straggler so far");
}

static struct phrase place_in_case(const struct snapshot *snapshot, int64_t number)
{
    const struct snapshot_case *entry = snapshot_case(snapshot, number);
    const json_t *state = snapshot_sampled_now(snapshot, number);
    const json_t *line = json_array_get(json_object_get(state, "lines"), 0);
    const json_t *next = json_array_get(json_object_get(state, "next_lines"), 0);
    if (entry->stage != CASE_RUNNING)
        return phrase("%s", result_decode(entry->result).verdict_name);
    struct phrase text = next   ? phrase("before line %d", (int)json_integer_value(next))
                         : line ? phrase("line %d", (int)json_integer_value(line))
                                : phrase("%s", json_item_text(json_object_get(state, "stages"), 0));
    if (snapshot->running.count > 1)
        text_append(text.text, sizeof text.text, " (+%zu running)", snapshot->running.count - 1);
    return text;
}

static void draw_case(const struct view *view, struct pen pen)
{
    int64_t number = view_current_case(view);
    const struct snapshot_case *entry = snapshot_case(&view->snapshot, number);
    const char *stopped = results_decode(view->snapshot.ending).stopped;
    pen_field(&pen, STYLE_LABEL, -LABEL_WIDTH,
              *stopped                   ? "Why"
              : view_is_of_program(view) ? "Job"
                                         : "Case");
    if (entry && !*stopped)
        pen_write_last(&pen, verdict_style(entry->verdict),
                       place_in_case(&view->snapshot, number).text);
    pen_field(&pen, *stopped ? STYLE_BAD : STYLE_BOLD, -pen.limit,
              *stopped || !entry ? stopped : entry->id);
}

/* One row of a bar chart, of which the last sample is on the right. */
static void draw_graph(const struct snapshot *snapshot, struct pen pen, int row)
{
    size_t count =
        SMALLER(snapshot->throughput.count, (size_t)LARGER(pen.limit - RATE_WIDTH - pen.column, 0));
    size_t first = snapshot->throughput.count - count;
    double peak = 0;
    for (size_t i = 0; i < count; i++)
        peak = LARGER(peak, snapshot->throughput.items[first + i]);
    pen.column = LARGER(pen.column, pen.limit - RATE_WIDTH - (int)count);
    for (size_t i = 0; i < count; i++) {
        int height =
            peak > 0
                ? (int)ceil(snapshot->throughput.items[first + i] / peak * EIGHTHS * GRAPH_ROWS)
                : 0;
        int eighths = SMALLER(LARGER(height - (GRAPH_ROWS - 1 - row) * EIGHTHS, 0), EIGHTHS);
        pen_repeat(&pen, STYLE_GOOD, 1, eighths ? L'\u2580' + eighths : L' ', " _..--==#"[eighths]);
    }
    pen_write(&pen, STYLE_FAINT,
              row ? phrase(" %s ranks", figure_count(snapshot_total(snapshot, "ranks")).text).text
                  : phrase(" peak %s", figure_count(peak).text).text);
}

static void draw_rate(const struct view *view, struct pen pen, int row)
{
    const struct snapshot *snapshot = &view->snapshot;
    double rate =
        snapshot->ending ? 0 : snapshot_total(snapshot, row ? "operations_per_s" : "bytes_per_s");
    pen_field(&pen, STYLE_LABEL, -LABEL_WIDTH, row ? "" : "Rate");
    pen_field(&pen, STYLE_BOLD, -RATE_WIDTH, text_rate(rate, row ? "op/s" : "B/s").text);
    if (!view->is_plain)
        draw_graph(snapshot, pen, row);
}

static void draw_monitor_title(const struct view *view, struct pen pen)
{
    size_t runs = json_array_size(view->runs);
    char now[16];
    struct tm parts;
    strftime(now, sizeof now, "%T", localtime_r(&(time_t){time(NULL)}, &parts));
    pen_write_last(&pen, STYLE_BOLD, now);
    if (runs && view->screen != SCREEN_RUNS && !view->is_plain)
        pen_write_last(&pen, STYLE_WARNING,
                       phrase("%zu run%s in progress: press a", runs, runs == 1 ? "" : "s").text);
    else if (view->runs && !runs)
        pen_write_last(&pen, STYLE_PLAIN, "no run in progress");
    pen_write(&pen, STYLE_BOLD, "fabdiag ");
    pen_write(&pen, STYLE_PLAIN,
              view->options->pool ? "on every node of the job step"
                                  : phrase("on %s", host_name().text).text);
}

void overview_draw(const struct view *view, struct sheet *sheet)
{
    if (!view->feed) {
        draw_monitor_title(view, sheet_pen(sheet));
        return;
    }
    draw_title(view, sheet_pen(sheet));
    if (view_is_of_program(view))
        draw_straggler(&view->snapshot, sheet_pen(sheet));
    else
        draw_progress(&view->snapshot, sheet_pen(sheet));
    draw_case(view, sheet_pen(sheet));
    for (int row = 0; row < GRAPH_ROWS; row++)
        draw_rate(view, sheet_pen(sheet), row);
}
