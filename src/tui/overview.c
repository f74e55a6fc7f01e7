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
    static const enum style styles[] = {STYLE_GOOD, STYLE_BAD, STYLE_LABEL, STYLE_WARNING,
                                        STYLE_PLAIN};
    return styles[verdict];
}

struct status {
    enum style style;
    struct phrase text;
};

static struct status status_of_run(const struct view *view)
{
    const struct model *model = &view->model;
    const struct feed *feed = view->feed;
    if (model->ending && *json_get_text(model->ending, "stopped"))
        return (struct status){STYLE_ALARM, {"STOPPED"}};
    if (model->ending)
        return (struct status){model->tallies[VERDICT_FAIL] ? STYLE_BAD : STYLE_GOOD, {"FINISHED"}};
    if (feed->replay ? replay_is_at_end(feed->replay) : !feed_is_live(feed))
        return (struct status){STYLE_ALARM, phrase(feed->replay ? "CUT SHORT" : "CONNECTION LOST")};
    if (view_is_silent(view))
        return (struct status){
            STYLE_ALARM,
            phrase("SILENT FOR %s SINCE",
                   figure_age((double)(clock_now_ns() - feed->heard_ns) / MILLISECOND).text)};
    return model->is_held ? (struct status){STYLE_SELECTED, {"HELD"}}
                          : (struct status){STYLE_GOOD, {"running"}};
}

static struct phrase clock_text(const struct view *view)
{
    const struct replay *replay = view->feed->replay;
    struct phrase now = figure_clock(view->model.seconds);
    if (!replay || view->is_plain)
        return now;
    return phrase("%s/%s %s", now.text, figure_clock(replay_length(replay)).text,
                  replay->is_paused ? "paused" : phrase("replay x%g", replay->speed).text);
}

static void draw_title(const struct view *view, struct pen pen)
{
    const struct model *model = &view->model;
    const struct model_case *current = model_case(model, view_current_case(view));
    const json_t *hosts = json_object_get(model->run, "hosts");
    struct status status = status_of_run(view);
    pen_write_last(&pen, STYLE_BOLD, clock_text(view).text);
    pen_write_last(&pen, status.style, status.text.text);
    pen_write(&pen, STYLE_BOLD, "fabdiag ");
    if (current)
        pen_field(&pen, STYLE_PLAIN, -pen.limit,
                  phrase("%s, libfabric %s, on %s", json_get_text(current->plan, "provider"),
                         json_get_text(model->run, "libfabric"),
                         json_array_size(hosts) == 1
                             ? json_item_text(hosts, 0)
                             : phrase("%zu hosts", json_array_size(hosts)).text)
                      .text);
}

/* From the pace so far, and from the steps in progress that have a duration. */
static struct phrase time_left(const struct model *model)
{
    double timed = 0;
    ARRAY_EACH(number, model->running)
        timed = LARGER(timed, json_get_real(model_sampled_now(model, *number), "left_ms") / 1000);
    double paced =
        model->ended ? model->last_end_seconds * (double)model->cases.count / (double)model->ended -
                           model->seconds
                     : 0;
    if (model->ending)
        return (struct phrase){""};
    if (timed <= 0 && paced <= 0)
        return phrase("? left");
    return phrase("%s%s left", paced > timed ? "~" : "",
                  figure_clock(ceil(LARGER(timed, paced))).text);
}

static void draw_progress(const struct model *model, struct pen pen)
{
    for (int verdict = VERDICT_COUNT - 1; verdict >= 0; verdict--)
        pen_write_last(&pen, model->tallies[verdict] ? verdict_style(verdict) : STYLE_FAINT,
                       phrase(" %zu %s", model->tallies[verdict], verdict_names[verdict]).text);
    pen_write_last(
        &pen, STYLE_PLAIN,
        phrase("] %zu/%zu %11s", model->ended, model->cases.count, time_left(model).text).text);
    pen.limit++;
    pen_field(&pen, STYLE_LABEL, -LABEL_WIDTH, "Cases");
    pen_write(&pen, STYLE_PLAIN, "[");
    int start = pen.column;
    size_t width = LARGER(pen.limit - start, 0);
    size_t done = 0;
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT && model->cases.count; verdict++) {
        done += model->tallies[verdict];
        pen_repeat(&pen, verdict_style(verdict),
                   start + (int)(done * width / model->cases.count) - pen.column, L'|', '|');
    }
}

static struct phrase place_in_case(const struct model *model, int64_t number)
{
    const struct model_case *entry = model_case(model, number);
    const json_t *state = model_sampled_now(model, number);
    const json_t *line = json_array_get(json_object_get(state, "lines"), 0);
    const json_t *next = json_array_get(json_object_get(state, "next_lines"), 0);
    if (entry->stage != CASE_RUNNING)
        return phrase("%s", json_get_text(entry->result, "verdict"));
    struct phrase text = next   ? phrase("before line %d", (int)json_integer_value(next))
                         : line ? phrase("line %d", (int)json_integer_value(line))
                                : phrase("%s", json_item_text(json_object_get(state, "stages"), 0));
    if (model->running.count > 1)
        text_append(text.text, sizeof text.text, " (+%zu running)", model->running.count - 1);
    return text;
}

static void draw_case(const struct view *view, struct pen pen)
{
    int64_t number = view_current_case(view);
    const struct model_case *entry = model_case(&view->model, number);
    const char *stopped = json_get_text(view->model.ending, "stopped");
    pen_field(&pen, STYLE_LABEL, -LABEL_WIDTH, *stopped ? "Why" : "Case");
    if (entry && !*stopped)
        pen_write_last(&pen, verdict_style(model_verdict(entry)),
                       place_in_case(&view->model, number).text);
    pen_field(&pen, *stopped ? STYLE_BAD : STYLE_BOLD, -pen.limit,
              *stopped || !entry ? stopped : json_get_text(entry->plan, "id"));
}

/* One row of a bar chart, of which the last sample is on the right. */
static void draw_graph(const struct model *model, struct pen pen, int row)
{
    size_t count =
        SMALLER(model->throughput.count, (size_t)LARGER(pen.limit - RATE_WIDTH - pen.column, 0));
    size_t first = model->throughput.count - count;
    double peak = 0;
    for (size_t i = 0; i < count; i++)
        peak = LARGER(peak, model->throughput.items[first + i]);
    pen.column = LARGER(pen.column, pen.limit - RATE_WIDTH - (int)count);
    for (size_t i = 0; i < count; i++) {
        int height =
            peak > 0 ? (int)ceil(model->throughput.items[first + i] / peak * EIGHTHS * GRAPH_ROWS)
                     : 0;
        int eighths = SMALLER(LARGER(height - (GRAPH_ROWS - 1 - row) * EIGHTHS, 0), EIGHTHS);
        pen_repeat(&pen, STYLE_GOOD, 1, eighths ? L'\u2580' + eighths : L' ', " _..--==#"[eighths]);
    }
    pen_write(&pen, STYLE_FAINT,
              row ? phrase(" %s ranks", figure_count(model_total(model, "ranks")).text).text
                  : phrase(" peak %s", figure_count(peak).text).text);
}

static void draw_rate(const struct view *view, struct pen pen, int row)
{
    const struct model *model = &view->model;
    double rate = model->ending ? 0 : model_total(model, row ? "operations_per_s" : "bytes_per_s");
    pen_field(&pen, STYLE_LABEL, -LABEL_WIDTH, row ? "" : "Rate");
    pen_field(&pen, STYLE_BOLD, -RATE_WIDTH, text_rate(rate, row ? "op/s" : "B/s").text);
    if (!view->is_plain)
        draw_graph(model, pen, row);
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
    draw_progress(&view->model, sheet_pen(sheet));
    draw_case(view, sheet_pen(sheet));
    for (int row = 0; row < GRAPH_ROWS; row++)
        draw_rate(view, sheet_pen(sheet), row);
}
