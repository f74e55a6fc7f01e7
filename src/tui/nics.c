/* NICs and their counters: this node's, or those behind a rank's domain. */
#include "view.h"

#include "fabdiag/util/sockets.h"

enum {
    WIDEST_NAME = 28,
    FIGURE_WIDTH = 7,
};

static const struct {
    const char *title;
    const char *key;
} figures[] = {
    {"bit/s", "bits_per_s"},        {"RX B/s", "rx_bytes_per_s"},   {"TX B/s", "tx_bytes_per_s"},
    {"RX p/s", "rx_packets_per_s"}, {"TX p/s", "tx_packets_per_s"},
};

static double sum_of(json_t *counters)
{
    const char *name = NULL;
    json_t *value = NULL;
    double sum = 0;
    json_object_foreach(counters, name, value)
        sum += json_number_value(value);
    return sum;
}

static void draw_errors(struct sheet *sheet, const json_t *nic)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(json_object_get(nic, "errors"), name, value) {
        double rise = json_get_real(json_object_get(nic, "new_errors"), name);
        if (json_number_value(value) > 0)
            sheet_line(sheet, rise > 0 ? STYLE_BAD : STYLE_WARNING,
                       phrase("   %s %.0f%s", name, json_number_value(value),
                              rise > 0 ? phrase(", of which %.0f while watched", rise).text : "")
                           .text);
    }
}

static void draw_nic(struct sheet *sheet, const json_t *nic, int name_width)
{
    struct pen pen = sheet_pen(sheet);
    json_t *errors = json_object_get(nic, "errors");
    bool has_new_errors = sum_of(json_object_get(nic, "new_errors")) > 0;
    pen_write(&pen, has_new_errors ? STYLE_ALARM : STYLE_PLAIN, has_new_errors ? "!" : " ");
    pen_field(&pen, STYLE_BOLD, -name_width, json_get_text(nic, "name"));
    pen_field(&pen, STYLE_PLAIN, -12, phrase(" %s", json_get_text(nic, "kind")).text);
    pen_field(&pen, text_equal(json_get_text(nic, "state"), "up") ? STYLE_GOOD : STYLE_WARNING, -8,
              json_get_text(nic, "state"));
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        pen_field(&pen, STYLE_PLAIN, FIGURE_WIDTH,
                  figure_of(json_object_get(nic, figures[i].key)).text);
    pen_field(&pen,
              has_new_errors       ? STYLE_BAD
              : sum_of(errors) > 0 ? STYLE_WARNING
                                   : STYLE_PLAIN,
              FIGURE_WIDTH, json_object_size(errors) ? figure_count(sum_of(errors)).text : "-");
    draw_errors(sheet, nic);
}

void nics_draw_table(struct sheet *sheet, const json_t *nics)
{
    int name_width = (int)sizeof "NIC";
    for (size_t i = 0; i < json_array_size(nics); i++)
        name_width =
            LARGER(name_width,
                   canvas_measure(sheet->canvas, json_get_text(json_array_get(nics, i), "name")));
    name_width = SMALLER(name_width, WIDEST_NAME);
    struct pen pen = sheet_pen(sheet);
    pen_write(&pen, STYLE_HEADING,
              phrase(" %-*s %-11s%-8s", name_width, "NIC", "KIND", "STATE").text);
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        pen_field(&pen, STYLE_HEADING, FIGURE_WIDTH, figures[i].title);
    pen_field(&pen, STYLE_HEADING, FIGURE_WIDTH, "ERRORS");
    pen_fill(&pen, STYLE_HEADING);
    for (size_t i = 0; i < json_array_size(nics); i++)
        draw_nic(sheet, json_array_get(nics, i), name_width);
}

void nics_draw(struct view *view, struct sheet *sheet)
{
    if (view->feed)
        sheet_paragraph(sheet, 0, "", STYLE_FAINT,
                        phrase("Those of this node, %s, now. Enter on a rank shows that rank's.",
                               host_name().text)
                            .text);
    nics_draw_table(sheet, view->nics);
    if (!json_array_size(view->nics))
        sheet_line(
            sheet, STYLE_FAINT,
            phrase(" there is none under %s", params_text(view->options->params, PARAM_HOST_SYSFS))
                .text);
}
