/* link_grid.h - the heat map of a `links` report, for every place that draws one.
 * Where the nodes outnumber the rows or columns, a cell is the worst of several pairs. */
#ifndef FABDIAG_RESULTS_LINK_GRID_H
#define FABDIAG_RESULTS_LINK_GRID_H

#include "fabdiag/results/links.h"
#include "fabdiag/util/text.h"

/* From nothing, through the rate as a share of the median, to failures. */
enum link_heat {
    HEAT_UNKNOWN,
    HEAT_USUAL,
    HEAT_LOWER,
    HEAT_LOW,
    HEAT_LOWEST,
    HEAT_FAILING,
    HEAT_UNREACHABLE,
    HEAT_CORRUPT,
    HEAT_COUNT,
};

struct heat_look {
    char mark;
    const char *meaning;
};

extern const struct heat_look heat_looks[HEAT_COUNT];

struct link_cell {
    enum link_heat heat;
    double bytes_per_s;
};

struct link_grid {
    const json_t *hosts;
    const char *nic;
    size_t hosts_per_cell;
    size_t side;
    double median;
    struct link_cell *cells; /* row by row, from each to each; release with free */
};

struct link_grid link_grid_of_rail(const struct rail *rail, size_t largest_side);
/* From the JSON of a view's events or a recording, in which nothing is taken for granted. It needs
 * only "hosts" and "pairs". */
struct link_grid link_grid_make(const json_t *report, const char *nic, size_t largest_side);

struct grid_pen {
    /* "\n" ends a line, and comes by itself. */
    void (*write)(void *context, enum link_heat heat, const char *text);
    void *context;
    size_t width;
};

/* With figures if they fit, and otherwise with marks. */
void link_grid_write(const struct link_grid *grid, struct grid_pen pen);
/* The largest side that link_grid_write can show in so many columns. */
size_t link_grid_room(size_t width);

#endif
