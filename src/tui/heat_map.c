/* Who sends how much to whom, in the current case. Its groups lie along the diagonal, and where the
 * ranks outnumber the rows or columns, a cell is the busiest link of several. */
#include "view.h"

#include <math.h>

enum {
    MOST_RANKS = 1 << 20,
    FIGURE_WIDTH = 7,
    LABEL_WIDTH = 8,
};

struct heat_map {
    const struct snapshot *snapshot;
    int64_t case_number;
    int64_t group_size;
    int64_t count; /* of ranks */
    int64_t ranks_per_row;
    int64_t ranks_per_column;
    int rows;
    int columns;
    int cell_width;
    double *cells;
    double peak;
};

static const json_t *row_in_case(const struct heat_map *map, size_t index)
{
    const json_t *row = json_array_get(snapshot_rows(map->snapshot), index);
    struct rank_key key = row_key(row);
    return key.case_number == map->case_number && (uint64_t)key.rank < MOST_RANKS &&
                   (uint64_t)key.group < MOST_RANKS
               ? row
               : NULL;
}

static void lay_out(struct heat_map *map, int width, int height)
{
    int64_t groups = 0;
    for (size_t i = 0; i < json_array_size(snapshot_rows(map->snapshot)); i++) {
        const json_t *row = row_in_case(map, i);
        map->group_size = row ? LARGER(map->group_size, row_key(row).rank + 1) : map->group_size;
        groups = row ? LARGER(groups, row_key(row).group + 1) : groups;
    }
    map->count = groups * map->group_size;
    if (!map->count)
        return;
    map->ranks_per_row = (map->count + height - 1) / height;
    map->ranks_per_column = (map->count + width - 1) / width;
    map->rows = (int)((map->count + map->ranks_per_row - 1) / map->ranks_per_row);
    map->columns = (int)((map->count + map->ranks_per_column - 1) / map->ranks_per_column);
    map->cell_width = SMALLER(width / map->columns, FIGURE_WIDTH + 1);
    map->cells = allocate((size_t)map->rows * map->columns, sizeof *map->cells);
}

static void add_links(struct heat_map *map, enum link_field measure)
{
    for (size_t i = 0; i < json_array_size(snapshot_rows(map->snapshot)); i++) {
        const json_t *row = row_in_case(map, i);
        const json_t *links = json_array_get(row, ROW_LINKS);
        int64_t base = row_key(row).group * map->group_size;
        for (size_t at = 0; at + LINK_FIELD_COUNT <= json_array_size(links);
             at += LINK_FIELD_COUNT) {
            int64_t from = json_integer_value(json_array_get(links, at + LINK_FROM));
            int64_t to = json_integer_value(json_array_get(links, at + LINK_TO));
            if (from < 0 || from >= map->group_size || to < 0 || to >= map->group_size)
                continue;
            double *cell = &map->cells[(base + from) / map->ranks_per_row * map->columns +
                                       (base + to) / map->ranks_per_column];
            *cell = LARGER(*cell, json_number_value(json_array_get(links, at + measure)));
            map->peak = LARGER(map->peak, *cell);
        }
    }
}

static struct phrase label_of(const struct heat_map *map, int64_t index)
{
    return rank_label(map->snapshot, (struct rank_key){map->case_number, index / map->group_size,
                                                       index % map->group_size});
}

static void draw_shade(struct pen *pen, int level, int width)
{
    pen_repeat(pen, STYLE_HEAT + level, width, L"\u2591\u2592\u2593\u2588"[level], "-+*#"[level]);
}

static void draw_cell(const struct heat_map *map, struct pen *pen, double value)
{
    int width = map->cell_width;
    if (value <= 0) {
        pen_field(pen, STYLE_FAINT, -width, ".");
        return;
    }
    int level = LARGER((int)ceil(value / map->peak * HEAT_LEVELS) - 1, 0);
    bool has_figure = width >= FIGURE_WIDTH;
    draw_shade(pen, level, has_figure ? width - FIGURE_WIDTH + 1 : width - (width > 2));
    pen_field(pen, STYLE_HEAT + level, has_figure ? 1 - FIGURE_WIDTH : width > 2,
              has_figure ? figure_count(value).text : "");
}

static void draw_grid(const struct heat_map *map, struct sheet *sheet)
{
    struct pen pen = sheet_pen(sheet);
    pen_write(&pen, STYLE_LABEL, "from\\to");
    for (int column = 0; column < map->columns; column++) {
        int place = LABEL_WIDTH + column * map->cell_width;
        if (place <= pen.column)
            continue;
        pen.column = place;
        struct phrase label = label_of(map, column * map->ranks_per_column);
        if (place + canvas_measure(pen.canvas, label.text) <= pen.limit)
            pen_write(&pen, STYLE_LABEL, label.text);
    }
    for (int row = 0; row < map->rows; row++) {
        pen = sheet_pen(sheet);
        pen_field(&pen, STYLE_LABEL, LABEL_WIDTH - 1, label_of(map, row * map->ranks_per_row).text);
        pen.column++;
        for (int column = 0; column < map->columns; column++)
            draw_cell(map, &pen, map->cells[row * map->columns + column]);
    }
}

static void draw_legend(const struct heat_map *map, struct pen pen, bool shows_totals)
{
    pen_write(&pen, STYLE_BOLD, shows_totals ? "Bytes in all, up to " : "Bytes a second, up to ");
    for (int level = 0; level < HEAT_LEVELS; level++) {
        draw_shade(&pen, level, 2);
        pen_write(&pen, STYLE_PLAIN,
                  phrase(" %s ", figure_count(map->peak * (level + 1) / HEAT_LEVELS).text).text);
    }
    if (map->ranks_per_row > 1 || map->ranks_per_column > 1)
        pen_write(
            &pen, STYLE_FAINT,
            phrase("(most of %dx%d)", (int)map->ranks_per_row, (int)map->ranks_per_column).text);
}

void heat_map_draw(struct view *view, struct sheet *sheet)
{
    if (view->snapshot.links) {
        link_map_draw(view, sheet);
        return;
    }
    struct heat_map map = {&view->snapshot, .case_number = view_current_case(view)};
    bool shows_totals = view->panes[SCREEN_HEAT_MAP].shows_other;
    lay_out(&map, LARGER(sheet->canvas->width - LABEL_WIDTH, 1), LARGER(sheet->height - 2, 1));
    if (!map.count) {
        sheet_line(sheet, STYLE_FAINT, " no rank is running");
        return;
    }
    if (!shows_totals)
        add_links(&map, LINK_BYTES_PER_S);
    shows_totals = map.peak <= 0;
    if (shows_totals)
        add_links(&map, LINK_BYTES);
    draw_legend(&map, sheet_pen(sheet), shows_totals);
    draw_grid(&map, sheet);
    free(map.cells);
}
