/* How long each rank of a watched job has worked and waited, and what it has sent. */
#include "view.h"

#include "fabdiag/results/performance.h"

void waits_draw(struct view *view, struct sheet *sheet)
{
    struct performances ranks = {0};
    const json_t *row = NULL;
    for (size_t i = 0; (row = json_array_get(snapshot_rows(&view->snapshot), i)); i++)
        if (row_has(row, ROW_PERFORMANCE))
            ARRAY_PUSH(ranks.all, performance_decode(json_array_get(row, ROW_PERFORMANCE),
                                                     (int)row_integer(row, ROW_RANK),
                                                     row_text(row, ROW_HOST)));
    performances_sort(&ranks);
    const char *straggler = json_get_text(view->snapshot.sample, "straggler");
    if (*straggler)
        sheet_paragraph(sheet, 2, "!", STYLE_WARNING, straggler);
    if (ranks.all.count)
        sheet_line(sheet, STYLE_LABEL, performance_line(NULL).text);
    else
        sheet_line(sheet, STYLE_FAINT, " no rank is running");
    ARRAY_EACH(rank, ranks.all)
        sheet_line(sheet, STYLE_PLAIN, performance_line(rank).text);
    free(ranks.all.items);
}
