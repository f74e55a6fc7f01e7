#include "fabdiag/protocol/link_grid.h"

#include "fabdiag/util/memory.h"

#include <string.h>

enum {
    WIDEST_LABEL = 14,
    FIGURE_WIDTH = 7,
};

const struct heat_look heat_looks[HEAT_COUNT] = {
    [HEAT_UNKNOWN] = {' ', "not measured"},    [HEAT_USUAL] = {'.', "usual"},
    [HEAT_LOWER] = {':', "below 70%"},         [HEAT_LOW] = {'o', "below 40%"},
    [HEAT_LOWEST] = {'#', "below 10%"},        [HEAT_FAILING] = {'F', "failing"},
    [HEAT_UNREACHABLE] = {'X', "unreachable"}, [HEAT_CORRUPT] = {'C', "corrupt"},
};

static const char *const rate_keys[] = {"forward_bytes_per_s", "backward_bytes_per_s"};

/* What was seen alone says more than what was seen in a crowd. */
static const json_t *last_reading(const json_t *pair)
{
    return json_object_get(pair, "retest") ? json_object_get(pair, "retest") : pair;
}

static double rate_of(const json_t *reading, int source)
{
    return json_get_real(json_object_get(reading, "measures"), rate_keys[source]);
}

static int ascending(const void *left, const void *right)
{
    return COMPARE(*(const double *)left, *(const double *)right);
}

/* The report's own, once it is finished. */
static double find_median(const json_t *report, const char *nic)
{
    const json_t *nics = json_object_get(report, "nics");
    const json_t *pairs = json_object_get(report, "pairs");
    for (size_t i = 0; i < json_array_size(nics); i++)
        if (text_equal(json_get_text(json_array_get(nics, i), "name"), nic))
            return json_get_real(json_array_get(nics, i), "median_bytes_per_s");
    ARRAY(double) rates = {0};
    for (size_t i = 0; i < json_array_size(pairs); i++)
        if (text_equal(json_get_text(json_array_get(pairs, i), "nic"), nic) &&
            rate_of(json_array_get(pairs, i), 0) > 0)
            ARRAY_PUSH(rates, rate_of(json_array_get(pairs, i), 0));
    if (rates.count)
        qsort(rates.items, rates.count, sizeof *rates.items, ascending);
    double median = rates.count ? rates.items[rates.count / 2] : 0;
    free(rates.items);
    return median;
}

static struct link_cell cell_of(const json_t *reading, int source, double median)
{
    double rate = rate_of(reading, source);
    for (enum link_heat heat = HEAT_FAILING; heat < HEAT_COUNT; heat++)
        if (text_equal(json_get_text(reading, "status"), heat_looks[heat].meaning))
            return (struct link_cell){heat, 0};
    if (rate <= 0)
        return (struct link_cell){HEAT_UNKNOWN, 0};
    return (struct link_cell){
        HEAT_USUAL + (rate < 0.7 * median) + (rate < 0.4 * median) + (rate < 0.1 * median), rate};
}

static void add_pair(struct link_grid *grid, const json_t *pair, const json_t *places)
{
    const json_t *hosts = json_object_get(pair, "hosts");
    for (int source = 0; source < 2; source++) {
        const json_t *from = json_object_get(places, json_item_text(hosts, source));
        const json_t *to = json_object_get(places, json_item_text(hosts, !source));
        if (!from || !to)
            continue;
        struct link_cell *cell =
            &grid->cells[json_integer_value(from) * grid->side + json_integer_value(to)];
        struct link_cell next = cell_of(last_reading(pair), source, grid->median);
        if (next.heat > cell->heat ||
            (next.heat == cell->heat && next.bytes_per_s < cell->bytes_per_s))
            *cell = next;
    }
}

struct link_grid link_grid_make(const json_t *report, const char *nic, size_t largest_side)
{
    const json_t *pairs = json_object_get(report, "pairs");
    struct link_grid grid = {json_object_get(report, "hosts"), nic,
                             .median = find_median(report, nic)};
    size_t count = json_array_size(grid.hosts);
    grid.hosts_per_cell = count ? (count - 1) / LARGER(largest_side, 1) + 1 : 1;
    grid.side = (count + grid.hosts_per_cell - 1) / grid.hosts_per_cell;
    grid.cells = allocate(grid.side * grid.side, sizeof *grid.cells);
    json_t *places = json_object();
    for (size_t i = 0; i < count; i++)
        json_set_integer(places, json_item_text(grid.hosts, i), (int64_t)(i / grid.hosts_per_cell));
    for (size_t i = 0; i < json_array_size(pairs); i++)
        if (text_equal(json_get_text(json_array_get(pairs, i), "nic"), nic))
            add_pair(&grid, json_array_get(pairs, i), places);
    json_decref(places);
    return grid;
}

size_t link_grid_room(size_t width)
{
    return width > WIDEST_LABEL + 2 ? width - WIDEST_LABEL - 2 : 1;
}

/* Names differ at the end of their first part, so that is what is kept. */
static struct phrase label_of(const struct link_grid *grid, size_t place, int width)
{
    const char *host = json_item_text(grid->hosts, place * grid->hosts_per_cell);
    int length = (int)strcspn(host, ".");
    int kept = SMALLER(length, width);
    return phrase("%*.*s", width, kept, host + length - kept);
}

static struct phrase cell_text(struct link_cell cell, int width)
{
    char mark = heat_looks[cell.heat].mark;
    double megabytes = cell.bytes_per_s / 1e6;
    if (width < FIGURE_WIDTH)
        return phrase("%*c", width, mark);
    if (cell.bytes_per_s <= 0)
        return phrase("%*c ", width - 1, mark);
    return phrase("%*.*f%c", width - 1, megabytes < 99.95, megabytes,
                  cell.heat == HEAT_USUAL ? ' ' : mark);
}

static void write_legend(const struct link_grid *grid, struct grid_pen pen)
{
    for (enum link_heat heat = HEAT_USUAL; heat < HEAT_COUNT; heat++) {
        size_t at = 0;
        while (at < grid->side * grid->side && grid->cells[at].heat != heat)
            at++;
        if (at < grid->side * grid->side && heat != HEAT_USUAL)
            pen.write(pen.context, heat,
                      phrase("  %c %s", heat_looks[heat].mark, heat_looks[heat].meaning).text);
    }
    pen.write(pen.context, HEAT_UNKNOWN, "\n");
}

void link_grid_write(const struct link_grid *grid, struct grid_pen pen)
{
    int label_width = 1;
    for (size_t row = 0; row < grid->side; row++)
        label_width =
            LARGER(label_width,
                   (int)strcspn(json_item_text(grid->hosts, row * grid->hosts_per_cell), "."));
    label_width = SMALLER(label_width, WIDEST_LABEL);
    size_t each = (pen.width - SMALLER(pen.width, (size_t)label_width + 1)) / LARGER(grid->side, 1);
    int width = each >= FIGURE_WIDTH ? FIGURE_WIDTH : each >= 2 ? 2 : 1;
    pen.write(pen.context, HEAT_UNKNOWN,
              phrase("%s: %s from row to column%s; median %s", grid->nic,
                     width == FIGURE_WIDTH ? "MB/s" : "rate",
                     grid->hosts_per_cell > 1
                         ? phrase(", the worst of each %zu nodes", grid->hosts_per_cell).text
                         : "",
                     grid->median > 0 ? text_rate(grid->median, "B/s").text : "unknown")
                  .text);
    pen.write(pen.context, HEAT_UNKNOWN, "\n");
    for (size_t column = 0; width == FIGURE_WIDTH && column < grid->side; column++)
        pen.write(pen.context, HEAT_UNKNOWN,
                  phrase("%*s%s", column ? 1 : label_width + 1, "",
                         label_of(grid, column, width - 1).text)
                      .text);
    if (width == FIGURE_WIDTH)
        pen.write(pen.context, HEAT_UNKNOWN, "\n");
    for (size_t row = 0; row < grid->side; row++) {
        pen.write(pen.context, HEAT_UNKNOWN,
                  phrase("%s ", label_of(grid, row, label_width).text).text);
        for (const struct link_cell *cell = &grid->cells[row * grid->side];
             cell < &grid->cells[(row + 1) * grid->side]; cell++)
            pen.write(pen.context, cell->heat, cell_text(*cell, width).text);
        pen.write(pen.context, HEAT_UNKNOWN, "\n");
    }
    write_legend(grid, pen);
}
