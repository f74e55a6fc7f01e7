/* The heat map of a `links` run: node to node, as the rounds come in, and then its suspects. */
#include "view.h"

#include "fabdiag/results/link_grid.h"

enum {
    LINES_AROUND_GRID = 3
};

struct writer {
    struct sheet *sheet;
    struct pen pen;
    bool has_pen;
};

static void write_cell(void *context, enum link_heat heat, const char *text)
{
    static const enum style styles[HEAT_COUNT] = {STYLE_PLAIN,   STYLE_GOOD, STYLE_WARNING,
                                                  STYLE_WARNING, STYLE_BAD,  STYLE_ALARM,
                                                  STYLE_ALARM,   STYLE_ALARM};
    struct writer *writer = context;
    if (!writer->has_pen)
        writer->pen = sheet_pen(writer->sheet);
    writer->has_pen = !text_equal(text, "\n");
    if (writer->has_pen)
        pen_write(&writer->pen, styles[heat], text);
}

static bool has_measured_all(const json_t *report)
{
    const json_t *pairs = json_object_get(report, "pairs");
    for (size_t i = 0; i < json_array_size(pairs); i++)
        if (text_equal(json_get_text(json_array_get(pairs, i), "status"), "unmeasured"))
            return false;
    return json_array_size(pairs) && !json_object_get(report, "stopped");
}

void link_map_draw(struct view *view, struct sheet *sheet)
{
    const json_t *report = view->snapshot.links;
    const json_t *item = NULL;
    json_t *nics = json_array();
    for (size_t i = 0; (item = json_array_get(json_object_get(report, "suspects"), i)); i++)
        sheet_paragraph(sheet, 2, "!", STYLE_BAD, json_get_text(item, "reason"));
    if (json_object_get(report, "suspects") && !sheet->lines)
        sheet_line(sheet, has_measured_all(report) ? STYLE_GOOD : STYLE_BAD,
                   has_measured_all(report)
                       ? "No suspect was found."
                       : "No suspect so far, but not every pair was measured.");
    for (size_t i = 0; (item = json_array_get(json_object_get(report, "pairs"), i)); i++)
        json_add_text(nics, json_get_text(item, "nic"));
    if (!json_array_size(nics))
        sheet_line(sheet, STYLE_FAINT, " the first round has not ended yet");
    size_t width = (size_t)sheet->canvas->width;
    size_t side =
        SMALLER(link_grid_room(width), (size_t)LARGER(sheet->height - LINES_AROUND_GRID, 1));
    for (size_t i = 0; i < json_array_size(nics); i++) {
        struct link_grid grid = link_grid_make(report, json_item_text(nics, i), side);
        link_grid_write(&grid,
                        (struct grid_pen){write_cell, &(struct writer){.sheet = sheet}, width});
        free(grid.cells);
    }
    json_decref(nics);
}
