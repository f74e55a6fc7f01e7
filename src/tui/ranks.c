/* The table of ranks. Where it is too wide, the columns after the state take turns. */
#include "view.h"

#include <string.h>

enum format {
    FORMAT_RANK,
    FORMAT_CASE,
    FORMAT_TEXT,
    FORMAT_STATE,
    FORMAT_AGE,
    FORMAT_COUNT,
};

static const struct column {
    const char *title;
    int width; /* at least; negative aligns to the left */
    enum row_field field;
    enum format format;
} columns[] = {
    {"RANK", 4, ROW_RANK, FORMAT_RANK},
    {"CASE", 4, ROW_CASE, FORMAT_CASE},
    {"HOST", -4, ROW_HOST, FORMAT_TEXT},
    {"STATE", -8, ROW_STATE, FORMAT_STATE},
    {"CALL", -12, ROW_CALL, FORMAT_TEXT},
    {"AGE", 5, ROW_CALL_MS, FORMAT_AGE},
    {"OP/s", 5, ROW_OPERATIONS_PER_S, FORMAT_COUNT},
    {"B/s", 5, ROW_BYTES_PER_S, FORMAT_COUNT},
    {"PEND", 5, ROW_PENDING, FORMAT_COUNT},
    {"ERR", 5, ROW_ERRORS, FORMAT_COUNT},
    {"CANCEL", 6, ROW_CANCELS, FORMAT_COUNT},
    {"RETRY", 5, ROW_RETRIES, FORMAT_COUNT},
    {"DROP", 5, ROW_DROPPED, FORMAT_COUNT},
    {"RESENT", 6, ROW_RESENT, FORMAT_COUNT},
    {"REG", 5, ROW_REGISTRATIONS, FORMAT_COUNT},
    {"HITS", 5, ROW_CACHE_HITS, FORMAT_COUNT},
    {"PINNED", 6, ROW_PINNED, FORMAT_COUNT},
};

enum {
    COLUMN_COUNT = COUNT_OF(columns),
    FIXED_COLUMNS = 4,
    WIDEST_MPI_CALL = 14,
    WIDEST_HOST = 16,
    WIDEST_PRINTED_HOST = 32,
};

#define MORE_COLUMNS "c>"

static struct phrase cell_text(const struct snapshot *snapshot, const struct column *column,
                               const json_t *row)
{
    const json_t *value = json_array_get(row, column->field);
    switch (column->format) {
    case FORMAT_RANK:
        return rank_label(snapshot, row_key(row));
    case FORMAT_CASE:
        return json_integer_value(value) < 0 ? phrase("probe")
                                             : phrase("%.0f", json_number_value(value) + 1);
    case FORMAT_AGE:
        return json_is_number(value) ? figure_age(json_number_value(value)) : (struct phrase){""};
    case FORMAT_COUNT:
        return figure_of(value);
    default:
        return phrase("%s", row_text(row, column->field));
    }
}

static bool passes_filter(const struct view *view, const json_t *row)
{
    const struct pane *pane = &view->panes[SCREEN_RANKS];
    const struct snapshot_case *entry = snapshot_case(&view->snapshot, row_integer(row, ROW_CASE));
    if (!*pane->filter)
        return true;
    /* A number would otherwise be found in nearly every row. */
    if (!pane->filter[strspn(pane->filter, "0123456789:")])
        return text_starts_with(rank_label(&view->snapshot, row_key(row)).text, pane->filter) ||
               view_filter_admits(pane, row_text(row, ROW_HOST));
    return view_filter_admits(pane, row_text(row, ROW_HOST)) ||
           view_filter_admits(pane, row_text(row, ROW_STATE)) ||
           view_filter_admits(pane, row_text(row, ROW_CALL)) ||
           (entry && view_filter_admits(pane, entry->id));
}

/* Figures sort with the largest first, and states with the worst. */
static struct listed_rank list_rank(const struct column *column, const json_t *row)
{
    const json_t *value = json_array_get(row, column->field);
    struct listed_rank listed = {
        row, row_key(row),
        .sort_text = column->format == FORMAT_TEXT ? row_text(row, column->field) : ""};
    if (column->format == FORMAT_STATE)
        listed.sort_number = row_state(row);
    if (column->format == FORMAT_AGE || column->format == FORMAT_COUNT)
        listed.sort_number = json_is_number(value) ? -json_number_value(value) : 1;
    return listed;
}

static int compare_ranks(const void *left, const void *right, void *backwards)
{
    const struct listed_rank *a = left;
    const struct listed_rank *b = right;
    int order = a->sort_number != b->sort_number   ? COMPARE(a->sort_number, b->sort_number)
                : !*a->sort_text != !*b->sort_text ? COMPARE(!*a->sort_text, !*b->sort_text)
                                                   : strverscmp(a->sort_text, b->sort_text);
    order = order ? order : rank_key_compare(a->key, b->key);
    return *(const bool *)backwards ? -order : order;
}

void ranks_arrange(struct view *view)
{
    const json_t *rows = snapshot_rows(&view->snapshot);
    struct pane *pane = &view->panes[SCREEN_RANKS];
    view->ranks.count = 0;
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (passes_filter(view, json_array_get(rows, i)))
            ARRAY_PUSH(view->ranks,
                       list_rank(&columns[view->sort_column], json_array_get(rows, i)));
    pane->length = (int)view->ranks.count;
    if (!view->ranks.count)
        return;
    qsort_r(view->ranks.items, view->ranks.count, sizeof *view->ranks.items, compare_ranks,
            &view->sorts_backwards);
    pane->cursor = SMALLER(pane->cursor, pane->length - 1);
    for (int i = 0; pane->was_moved && i < pane->length; i++)
        if (!rank_key_compare(view->ranks.items[i].key, view->selected_rank))
            pane->cursor = i;
    view->selected_rank = view->ranks.items[pane->cursor].key;
}

void ranks_sort_by_next(struct view *view, int step)
{
    do
        view->sort_column = (view->sort_column + step + COLUMN_COUNT) % COLUMN_COUNT;
    while (columns[view->sort_column].format == FORMAT_CASE);
    if (view->sort_column < view->first_column ||
        (view->next_column && view->sort_column >= view->next_column))
        view->first_column = view->sort_column;
    view->panes[SCREEN_RANKS].was_moved = false;
    view->panes[SCREEN_RANKS].cursor = 0;
    view_say(view, phrase("sorted by %s", columns[view->sort_column].title).text);
}

/* Each column's width, which is 0 if it is not shown. */
struct layout {
    int widths[COLUMN_COUNT];
};

static int width_needed(const struct view *view, const struct sheet *sheet,
                        const struct column *column)
{
    int width = abs(column->width);
    bool differs = false;
    if (column->field == ROW_CALL && view_is_of_program(view))
        return WIDEST_MPI_CALL;
    if (column->format == FORMAT_COUNT || column->format == FORMAT_AGE || column->field == ROW_CALL)
        return width;
    for (int i = sheet->scroll; i < SMALLER(sheet->scroll + sheet->height, (int)view->ranks.count);
         i++)
        width = LARGER(
            width,
            canvas_measure(sheet->canvas,
                           cell_text(&view->snapshot, column, view->ranks.items[i].row).text));
    ARRAY_EACH(rank, view->ranks)
        differs |= rank->key.case_number != view_current_case(view);
    return column->format == FORMAT_CASE && !differs
               ? 0
               : SMALLER(width, view->is_plain ? WIDEST_PRINTED_HOST : WIDEST_HOST);
}

static struct layout lay_out(struct view *view, const struct sheet *sheet)
{
    struct layout layout;
    int needed = 1;
    for (int i = 0; i < COLUMN_COUNT; i++) {
        layout.widths[i] = width_needed(view, sheet, &columns[i]);
        needed += layout.widths[i] + (layout.widths[i] > 0);
    }
    view->next_column = 0;
    view->first_column = needed <= sheet->canvas->width || view->first_column <= FIXED_COLUMNS
                             ? 0
                             : view->first_column;
    int room =
        sheet->canvas->width - 1 - (needed <= sheet->canvas->width ? 0 : (int)strlen(MORE_COLUMNS));
    for (int i = 0; i < COLUMN_COUNT; i++) {
        if (i >= FIXED_COLUMNS && i > view->first_column && layout.widths[i] >= room &&
            !view->next_column)
            view->next_column = i;
        if (i >= FIXED_COLUMNS && (i < view->first_column || view->next_column))
            layout.widths[i] = 0;
        room -= layout.widths[i] + (layout.widths[i] > 0);
    }
    return layout;
}

static void draw_cell(struct pen *pen, const struct layout *layout, int index, enum style style,
                      const char *text)
{
    if (layout->widths[index])
        pen_field(pen, style,
                  columns[index].width < 0 ? -layout->widths[index] : layout->widths[index], text);
}

static void draw_titles(const struct view *view, const struct layout *layout, struct pen pen)
{
    pen_write(&pen, STYLE_HEADING, " ");
    for (int i = 0; i < COLUMN_COUNT; i++) {
        bool sorts = i == view->sort_column && !view->is_plain;
        draw_cell(&pen, layout, i, sorts ? STYLE_SELECTED : STYLE_HEADING, columns[i].title);
        if (sorts && layout->widths[i])
            pen_repeat(&pen, STYLE_SELECTED, 1, view->sorts_backwards ? L'\u25b3' : L'\u25bd',
                       view->sorts_backwards ? '+' : '-');
        else if (layout->widths[i])
            pen_write(&pen, STYLE_HEADING, " ");
    }
    pen_field(&pen, STYLE_HEADING, pen.limit - pen.column,
              view->first_column || view->next_column ? MORE_COLUMNS : "");
}

static enum style cell_style(const struct column *column, const json_t *row)
{
    bool counts_mishaps =
        column->field == ROW_ERRORS || column->field == ROW_DROPPED || column->field == ROW_RESENT;
    if (column->format == FORMAT_STATE || state_is_trouble(row_state(row)))
        return state_style(row_state(row));
    if (column->format == FORMAT_COUNT && !row_integer(row, column->field))
        return STYLE_FAINT;
    return counts_mishaps ? STYLE_WARNING : STYLE_PLAIN;
}

static void draw_row(const struct view *view, const struct layout *layout, struct pen pen,
                     const json_t *row, bool is_selected)
{
    enum style gap = is_selected ? STYLE_SELECTED : STYLE_PLAIN;
    bool is_troubled = state_is_trouble(row_state(row));
    pen_write(&pen, is_troubled ? STYLE_ALARM : gap, is_troubled ? "!" : " ");
    for (int i = 0; i < COLUMN_COUNT; i++) {
        enum style style = is_troubled && columns[i].format == FORMAT_STATE ? STYLE_ALARM
                           : is_selected                                    ? gap
                                         : cell_style(&columns[i], row);
        draw_cell(&pen, layout, i, style, cell_text(&view->snapshot, &columns[i], row).text);
        pen_write(&pen, gap, layout->widths[i] ? " " : "");
    }
    pen_fill(&pen, gap);
}

void ranks_draw(struct view *view, struct sheet *sheet)
{
    const struct pane *pane = &view->panes[SCREEN_RANKS];
    struct sheet titles = sheet_cut_top(sheet, 1);
    trouble_draw(view, sheet);
    sheet_reveal(sheet, pane->cursor, pane->length);
    struct layout layout = lay_out(view, sheet);
    draw_titles(view, &layout, sheet_pen(&titles));
    sheet->lines = sheet->scroll;
    for (int i = sheet->scroll; i < SMALLER(sheet->scroll + sheet->height, pane->length); i++)
        draw_row(view, &layout, sheet_pen(sheet), view->ranks.items[i].row,
                 i == pane->cursor && !view->is_plain);
    double unlisted = snapshot_total(&view->snapshot, "ranks") -
                      (double)json_array_size(snapshot_rows(&view->snapshot));
    if (unlisted > 0)
        sheet_line(sheet, STYLE_FAINT,
                   phrase(" and %.0f more, beyond the parameter view.ranks", unlisted).text);
    else if (pane->length && *results_decode(view->snapshot.ending).stopped)
        sheet_line(sheet, STYLE_FAINT, " as they were last seen, before the run stopped");
    else if (!pane->length)
        sheet_line(sheet, STYLE_FAINT,
                   *pane->filter ? " no rank matches the filter" : " no rank is running");
}
