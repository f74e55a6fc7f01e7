#include "fabdiag/results/link_grid.h"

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

/* What was seen alone says more than what was seen among the others. */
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

static struct link_grid start_grid(const json_t *hosts, const char *nic, double median,
                                   size_t largest_side)
{
    size_t count = json_array_size(hosts);
    size_t each = count ? (count - 1) / LARGER(largest_side, 1) + 1 : 1;
    size_t side = (count + each - 1) / each;
    return (struct link_grid){hosts, nic,    each,
                              side,  median, allocate(side * side, sizeof(struct link_cell))};
}

static struct link_cell cell_of(enum link_fault fault, double rate, double median)
{
    if (fault >= FAULT_FAILING)
        return (struct link_cell){HEAT_FAILING + (fault - FAULT_FAILING), 0};
    if (rate <= 0)
        return (struct link_cell){HEAT_UNKNOWN, 0};
    return (struct link_cell){
        HEAT_USUAL + (rate < 0.7 * median) + (rate < 0.4 * median) + (rate < 0.1 * median), rate};
}

static void add_pair(struct link_grid *grid, const uint32_t ends[2], enum link_fault fault,
                     const double rates[2])
{
    for (int source = 0; source < 2; source++) {
        struct link_cell *cell = &grid->cells[ends[source] / grid->hosts_per_cell * grid->side +
                                              ends[!source] / grid->hosts_per_cell];
        struct link_cell next = cell_of(fault, rates[source], grid->median);
        if (next.heat > cell->heat ||
            (next.heat == cell->heat && next.bytes_per_s < cell->bytes_per_s))
            *cell = next;
    }
}

struct link_grid link_grid_of_rail(const struct rail *rail, size_t largest_side)
{
    struct link_grid grid =
        start_grid(rail->ends, rail->name, rail->norms.median_bytes_per_s, largest_side);
    ARRAY_EACH(pair, rail->pairs) {
        if (pair->retest.fault != FAULT_UNMEASURED)
            add_pair(&grid, pair->ends, pair->retest.fault, pair->retest.bytes_per_s);
        else
            add_pair(&grid, pair->ends,
                     pair->standing == STANDING_DOUBTED ? FAULT_NONE : pair->fault,
                     pair->first.bytes_per_s);
    }
    return grid;
}

static void decode_pair(struct link_grid *grid, const json_t *pair, const json_t *places)
{
    const json_t *reading = last_reading(pair);
    uint32_t ends[2];
    for (int side = 0; side < 2; side++) {
        const json_t *place =
            json_object_get(places, json_item_text(json_object_get(pair, "hosts"), side));
        if (!place)
            return;
        ends[side] = (uint32_t)json_integer_value(place);
    }
    enum link_fault fault = FAULT_CORRUPT;
    while (fault > FAULT_NONE &&
           !text_equal(json_get_text(reading, "status"), link_fault_names[fault]))
        fault--;
    add_pair(grid, ends, fault, (double[]){rate_of(reading, 0), rate_of(reading, 1)});
}

struct link_grid link_grid_make(const json_t *report, const char *nic, size_t largest_side)
{
    const json_t *pairs = json_object_get(report, "pairs");
    struct link_grid grid =
        start_grid(json_object_get(report, "hosts"), nic, find_median(report, nic), largest_side);
    json_t *places = json_object();
    for (size_t i = 0; i < json_array_size(grid.hosts); i++)
        json_set_integer(places, json_item_text(grid.hosts, i), (int64_t)i);
    for (size_t i = 0; i < json_array_size(pairs); i++)
        if (text_equal(json_get_text(json_array_get(pairs, i), "nic"), nic))
            decode_pair(&grid, json_array_get(pairs, i), places);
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
