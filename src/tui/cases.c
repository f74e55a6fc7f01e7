/* The list of cases. */
#include "view.h"

#include <inttypes.h>

enum {
    STATUS_WIDTH = 9,
    NARROWEST_ID = 50,
};

static const char *progress_text(const struct snapshot *snapshot, const struct snapshot_case *entry)
{
    if (entry->stage == CASE_ENDED)
        return entry->verdict ? verdict_names[entry->verdict]
                              : result_decode(entry->result).verdict_name;
    return snapshot->ending               ? "not run"
           : entry->stage == CASE_RUNNING ? "running"
           : entry->stage == CASE_STOPPED ? "done"
                                          : "";
}

static bool passes_filter(const struct snapshot *snapshot, const struct pane *pane,
                          const struct snapshot_case *entry)
{
    if (text_equal(pane->filter, progress_text(snapshot, entry)))
        return true;
    return !verdict_parse(pane->filter) &&
           (view_filter_admits(pane, entry->id) || view_filter_admits(pane, entry->provider));
}

void cases_arrange(struct view *view)
{
    const struct snapshot *snapshot = &view->snapshot;
    struct pane *pane = &view->panes[SCREEN_CASES];
    view->cases.count = 0;
    ARRAY_EACH(entry, snapshot->cases)
        if (passes_filter(snapshot, pane, entry))
            ARRAY_PUSH(view->cases, entry - snapshot->cases.items);
    pane->length = (int)view->cases.count;
    if (!pane->length)
        return;
    int64_t wanted = pane->was_moved ? view->selected_case : view_current_case(view);
    pane->cursor = 0;
    while (pane->cursor + 1 < pane->length && view->cases.items[pane->cursor] < wanted)
        pane->cursor++;
    view->selected_case = view->cases.items[pane->cursor];
}

struct entry_text {
    struct phrase number;
    struct phrase status;
    struct phrase time;
    const char *provider;
    const char *id;
    const char *remark;
};

static void draw_entry(const struct view *view, struct pen pen, const struct entry_text *text,
                       enum style style, enum style status_style)
{
    int number_width =
        LARGER(canvas_measure(pen.canvas, phrase(" %zu", view->snapshot.cases.count).text), 3);
    pen_field(&pen, style, number_width, text->number.text);
    pen_write(&pen, style, " ");
    pen_field(&pen, status_style, -STATUS_WIDTH, text->status.text);
    pen_write(&pen, style, phrase("%5s ", text->time.text).text);
    if (json_array_size(results_decode(view->snapshot.run).providers) > 1)
        pen_write(&pen, style, phrase("%-11s ", text->provider).text);
    pen_field(&pen, style, -LARGER(canvas_measure(pen.canvas, text->id), 1), text->id);
    pen_write(&pen, style, "  ");
    pen_field(&pen, style == STYLE_PLAIN ? STYLE_FAINT : style, -pen.limit, text->remark);
}

static struct entry_text describe(const struct snapshot *snapshot, int64_t number)
{
    const struct snapshot_case *entry = snapshot_case(snapshot, number);
    struct result result = result_decode(entry->result);
    double seconds = entry->stage == CASE_RUNNING ? snapshot->seconds - entry->started_seconds
                                                  : result.seconds.value;
    return (struct entry_text){
        phrase("%" PRId64, number + 1),
        phrase("%s%s", progress_text(snapshot, entry),
               json_array_size(result.disturbed) ? "*" : ""),
        entry->start && entry->stage != CASE_STOPPED ? figure_age(seconds * 1000)
                                                     : (struct phrase){""},
        entry->provider,
        entry->id,
        result.message,
    };
}

void cases_draw(struct view *view, struct sheet *sheet)
{
    const struct pane *pane = &view->panes[SCREEN_CASES];
    struct sheet titles = sheet_cut_top(sheet, 1);
    draw_entry(view, sheet_pen(&titles),
               &(struct entry_text){
                   {"#"}, {"VERDICT"}, {"TIME"}, "PROVIDER", "CASE", "(* disturbed by hand)"},
               STYLE_HEADING, STYLE_HEADING);
    sheet_reveal(sheet, pane->cursor, pane->length);
    sheet->lines = sheet->scroll;
    for (int i = sheet->scroll; i < SMALLER(sheet->scroll + sheet->height, pane->length); i++) {
        int64_t number = view->cases.items[i];
        struct entry_text text = describe(&view->snapshot, number);
        draw_entry(view, sheet_pen(sheet), &text, i == pane->cursor ? STYLE_SELECTED : STYLE_PLAIN,
                   i == pane->cursor
                       ? STYLE_SELECTED
                       : verdict_style(snapshot_case(&view->snapshot, number)->verdict));
    }
    if (!pane->length && *pane->filter)
        sheet_line(sheet, STYLE_FAINT, " no case matches the filter");
}
