/* A `links` report for a browser. */
#include "fabdiag/results/link_grid.h"
#include "fabdiag/util/memory.h"
#include "html.h"
#include "links_sentences.h"

enum {
    LARGEST_SIDE = 128,
    LARGEST_SIDE_WITH_FIGURES = 20,
    MOST_PAIRS_LISTED = 1000,
};

static const char style[] =
    ".verdict { padding: 0.3em 1em; border-left: 0.4em solid #2e7d32; background: #f4f4f4; "
    "font-weight: 600 }\n"
    ".verdict.bad { border-color: #c62828 }\n"
    ".map td, .map th { border: 1px solid #fff; text-align: right }\n"
    ".map.dense td { padding: 0; min-width: 8px; font-size: 0 }\n"
    ".map.dense th { font-size: 8px; line-height: 8px; padding: 0 0.5em }\n"
    ".legend span { padding: 0.1em 0.6em }\n"
    ".list tr { border-bottom: 1px solid #ddd }\n"
    ".h0 { background: #f4f4f4 } .h1 { background: #cfe6f5 } .h2 { background: #fdf0b0 }\n"
    ".h3 { background: #fbb65f } .h4 { background: #d84315; color: #fff }\n"
    ".h5 { background: #616161; color: #fff } .h6 { background: #000; color: #fff }\n"
    ".h7 { background: #8e24aa; color: #fff }\n";

static const char *host_at(const struct link_grid *grid, size_t place)
{
    return json_item_text(grid->hosts, place * grid->hosts_per_cell);
}

static void print_cell(FILE *stream, const struct link_grid *grid, size_t row, size_t column)
{
    struct link_cell cell = grid->cells[row * grid->side + column];
    double megabytes = cell.bytes_per_s / 1e6;
    fprintf(stream, "<td class=\"h%d\" title=\"", cell.heat);
    html_text(stream, phrase("%s to %s: %s", host_at(grid, row), host_at(grid, column),
                             megabytes > 0 ? text_rate(cell.bytes_per_s, "B/s").text
                                           : heat_looks[cell.heat].meaning)
                          .text);
    if (megabytes > 0)
        fprintf(stream, "\">%.*f</td>", megabytes < 99.95, megabytes);
    else
        fprintf(stream, "\">%c</td>", heat_looks[cell.heat].mark);
}

static void print_map(FILE *stream, const struct rail *rail)
{
    struct link_grid grid = link_grid_of_rail(rail, LARGEST_SIDE);
    bool is_dense = grid.side > LARGEST_SIDE_WITH_FIGURES;
    html_element(stream, "h2", rail->name);
    fprintf(stream, "<p class=\"legend\">%s from row to column%s, against the median:\n",
            is_dense ? "Rate" : "MB/s",
            grid.hosts_per_cell > 1
                ? phrase(" (the worst of each %zu nodes)", grid.hosts_per_cell).text
                : "");
    for (enum link_heat heat = HEAT_USUAL; heat < HEAT_COUNT; heat++)
        html_element(stream, phrase("span class=\"h%d\"", heat).text, heat_looks[heat].meaning);
    fprintf(stream, "</p>\n<table class=\"map%s\">\n", is_dense ? " dense" : "");
    for (size_t column = 0; !is_dense && column < grid.side; column++) {
        fputs(column ? "" : "<tr><td></td>", stream);
        html_element(stream, "th", host_at(&grid, column));
    }
    for (size_t row = 0; row < grid.side; row++) {
        fputs("<tr>", stream);
        html_element(stream, "th", host_at(&grid, row));
        for (size_t column = 0; column < grid.side; column++)
            print_cell(stream, &grid, row, column);
    }
    fputs("\n</table>\n", stream);
    free(grid.cells);
}

static struct phrase reading_text(const struct link_reading *reading)
{
    if (slower_rate(reading) <= 0)
        return phrase("%.300s", reading->message ? json_string_value(reading->message) : "");
    return phrase("%s there, %s back, %.1f us", text_rate(reading->bytes_per_s[0], "B/s").text,
                  text_rate(reading->bytes_per_s[1], "B/s").text, reading->latency_us);
}

static void print_outlier(FILE *stream, const struct rail *rail, const struct link_pair *pair,
                          bool is_first)
{
    if (is_first)
        fputs("<h2>Pairs that stood out</h2>\n<table class=\"list\">\n"
              "<tr><th>Pair<th>NIC<th>Status<th>Among the others<th>Alone\n",
              stream);
    fputs("<tr>", stream);
    html_element(stream, "td",
                 phrase("%s, %s", json_item_text(rail->ends, pair->ends[0]),
                        json_item_text(rail->ends, pair->ends[1]))
                     .text);
    html_element(stream, "td", rail->name);
    html_element(stream, "td", link_pair_status(pair));
    html_element(stream, "td", reading_text(&pair->first).text);
    html_element(stream, "td", reading_text(&pair->retest).text);
}

static void print_outliers(FILE *stream, const struct links_report *report)
{
    size_t listed = 0;
    ARRAY_EACH(rail, report->rails.all)
        ARRAY_EACH(pair, rail->pairs)
            if (pair->fault > FAULT_NONE && listed++ < MOST_PAIRS_LISTED)
                print_outlier(stream, rail, pair, listed == 1);
    fputs(listed ? "</table>\n" : "", stream);
    if (listed > MOST_PAIRS_LISTED)
        fprintf(stream, "<p>%zu more are in the JSON and CSV.</p>\n", listed - MOST_PAIRS_LISTED);
}

/* Takes over the sentences. */
static void print_sentences(FILE *stream, const char *tag, json_t *sentences)
{
    for (size_t i = 0; i < json_array_size(sentences); i++)
        html_element(stream, tag, json_item_text(sentences, i));
    json_decref(sentences);
}

void links_print_html(FILE *stream, const struct links_report *report)
{
    html_open(stream, "fabdiag links", style);
    html_element(
        stream, "p",
        phrase("%.250s; started %s", links_heading(report).text, report->run.started).text);
    fprintf(stream, "<div class=\"verdict%s\">\n", report->suspects.all.count ? " bad" : "");
    print_sentences(stream, "p", links_conclusions(report));
    fputs("</div>\n<ul>\n", stream);
    print_sentences(stream, "li", links_remarks(report));
    fputs("</ul>\n", stream);
    ARRAY_EACH(rail, report->rails.all)
        print_map(stream, rail);
    print_outliers(stream, report);
    html_close(stream);
}
