/* The text of the current case's scenario, with the steps in progress marked. */
#include "view.h"

#include <string.h>

enum {
    MARGIN = 11
};

struct mark {
    const char *word;
    enum style style;
};

static bool has_line(const json_t *state, const char *key, int line)
{
    const json_t *lines = json_object_get(state, key);
    for (size_t i = 0; i < json_array_size(lines); i++)
        if (json_integer_value(json_array_get(lines, i)) == line)
            return true;
    return false;
}

static struct mark mark_of(const struct snapshot_case *entry, const json_t *state,
                           int64_t failed_line, int line)
{
    if (line == failed_line)
        return (struct mark){"FAIL>", STYLE_ALARM};
    if (entry->stage == CASE_RUNNING && has_line(state, "next_lines", line))
        return (struct mark){"next>", STYLE_SELECTED};
    if (entry->stage == CASE_RUNNING && has_line(state, "lines", line))
        return (struct mark){"now>", STYLE_HEADING};
    return (struct mark){"", STYLE_PLAIN};
}

/* Scrolls to a step when it becomes the current one, and leaves the rest to the person. */
static void follow(struct view *view, const struct sheet *sheet, int line, int row)
{
    struct pane *pane = &view->panes[SCREEN_SCENARIO];
    if (view->marked_line != line &&
        (row < pane->scroll || row >= pane->scroll + sheet->height - 1))
        pane->scroll = LARGER(row - sheet->height / 3, 0);
    view->marked_line = line;
}

void scenario_draw(struct view *view, struct sheet *sheet)
{
    int64_t number =
        view->panes[SCREEN_SCENARIO].shows_other ? view->selected_case : view_current_case(view);
    const struct snapshot_case *entry = snapshot_case(&view->snapshot, number);
    if (!entry || !json_is_string(entry->source)) {
        sheet_line(sheet, STYLE_FAINT, " the case has not started");
        return;
    }
    struct pen title = canvas_pen(sheet->canvas, sheet_cut_top(sheet, 1).top, 0);
    pen_field(&title, STYLE_HEADING, -title.limit,
              phrase(" %s, in %s", entry->id, json_get_text(entry->start, "file")).text);
    const json_t *state = snapshot_sampled_now(&view->snapshot, number);
    char *copy = text_copy(json_string_value(entry->source));
    int64_t failed_line = result_decode(entry->result).line;
    int line = 1;
    int first_marked = (int)SMALLER(LARGER(json_get_integer(entry->start, "line"), 1), INT32_MAX);
    int first_row = -1;
    bool has_mark = false;
    for (char *rest = copy, *text; (text = strsep(&rest, "\n")) && (rest || *text); line++) {
        struct mark mark = mark_of(entry, state, failed_line, line);
        if (!has_mark && (*mark.word || line == first_marked)) {
            first_marked = line;
            first_row = sheet->lines;
        }
        has_mark |= *mark.word != '\0';
        text[strcspn(text, "\r")] = '\0';
        sheet_paragraph(sheet, MARGIN, phrase("%5s %3d", mark.word, line).text,
                        !*mark.word && text[strspn(text, " ")] == '#' ? STYLE_FAINT : mark.style,
                        text);
    }
    follow(view, sheet, first_marked, first_row);
    free(copy);
}
