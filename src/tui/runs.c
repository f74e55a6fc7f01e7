/* The runs in progress, to choose one from. */
#include "view.h"

#include "fabdiag/protocol/run_file.h"

void runs_draw(struct view *view, struct sheet *sheet)
{
    struct pane *pane = &view->panes[SCREEN_RUNS];
    struct sheet titles = sheet_cut_top(sheet, 1);
    pane->length = (int)json_array_size(view->runs);
    pane->cursor = LARGER(SMALLER(pane->cursor, pane->length - 1), 0);
    sheet_line(&titles, STYLE_HEADING, run_file_line(NULL).text);
    sheet_reveal(sheet, pane->cursor, pane->length);
    for (int i = 0; i < pane->length; i++)
        sheet_line(sheet, i == pane->cursor ? STYLE_SELECTED : STYLE_PLAIN,
                   run_file_line(json_array_get(view->runs, i)).text);
    if (!pane->length)
        sheet_line(sheet, STYLE_FAINT, " no run is in progress");
}
