/* All that is known of the selected rank. */
#include "view.h"

enum {
    INDENT = 2,
    FIGURE_WIDTH = 8,
};

static void draw_summary(const struct view *view, struct sheet *sheet, const json_t *row)
{
    const json_t *details = json_array_get(row, ROW_DETAILS);
    struct pen pen = sheet_pen(sheet);
    pen_write(&pen, STYLE_BOLD,
              phrase("Rank %s on %s: ", rank_label(&view->snapshot, row_key(row)).text,
                     row_text(row, ROW_HOST))
                  .text);
    pen_write(&pen, state_style(row_state(row)), row_text(row, ROW_STATE));
    if (row_has(row, ROW_CALL))
        pen_write(&pen, STYLE_PLAIN,
                  phrase(", in %s for %s", row_text(row, ROW_CALL),
                         figure_age((double)row_integer(row, ROW_CALL_MS)).text)
                      .text);
    if (json_get_integer(details, "pid"))
        pen_write(&pen, STYLE_PLAIN,
                  phrase(", process %d", (int)json_get_integer(details, "pid")).text);
    if (state_is_trouble(row_state(row)))
        sheet_paragraph(sheet, INDENT, "!", STYLE_BAD, trouble_text(&view->snapshot, row).text);
}

static void draw_outstanding(struct sheet *sheet, const json_t *row, const json_t *operations)
{
    sheet_heading(sheet, phrase("Outstanding operations: %s",
                                figure_of(json_array_get(row, ROW_PENDING)).text)
                             .text);
    double unlisted = (double)row_integer(row, ROW_PENDING);
    for (size_t i = 0; i < json_array_size(operations); i++) {
        const json_t *entry = json_array_get(operations, i);
        double count = json_get_real(entry, "count");
        sheet_paragraph(sheet, FIGURE_WIDTH + 1,
                        phrase("%7s", figure_age(json_get_real(entry, "age_ms")).text).text,
                        STYLE_PLAIN,
                        phrase("%s%s", count > 1 ? phrase("%.0f x ", count).text : "",
                               json_get_text(entry, "what"))
                            .text);
        unlisted -= count;
    }
    if (unlisted > 0)
        sheet_paragraph(sheet, FIGURE_WIDTH + 1, "", STYLE_FAINT,
                        phrase("and %.0f more", unlisted).text);
}

static void draw_peers(struct sheet *sheet, const json_t *details)
{
    static const struct {
        const char *title;
        const char *key;
    } columns[] = {
        {"PEER", "peer"},
        {"POSTED", "posted"},
        {"PEND", "pending"},
        {"ERR", "errors"},
        {"RETRY", "retries"},
        {"SENT B", "bytes_sent"},
        {"RECV B", "bytes_received"},
        {"DROP", "dropped"},
        {"RESENT", "resent"},
    };
    const json_t *peers = json_object_get(details, "peers");
    double count = json_get_real(details, "peer_count");
    sheet_heading(sheet,
                  count > (double)json_array_size(peers)
                      ? phrase("Peers: the first %zu of %.0f", json_array_size(peers), count).text
                      : phrase("Peers: %.0f", count).text);
    for (size_t line = 0; count > 0 && line <= json_array_size(peers); line++) {
        struct pen pen = sheet_pen(sheet);
        const json_t *peer = line ? json_array_get(peers, line - 1) : NULL;
        for (size_t i = 0; i < COUNT_OF(columns); i++) {
            const json_t *value = json_object_get(peer, columns[i].key);
            pen_field(&pen, line ? STYLE_PLAIN : STYLE_LABEL, FIGURE_WIDTH,
                      !line ? columns[i].title
                      : i   ? figure_of(value).text
                            : phrase("%.0f", json_number_value(value)).text);
        }
    }
}

static void draw_lines(struct sheet *sheet, const char *heading, const json_t *lines,
                       const char *if_none)
{
    sheet_heading(sheet, heading);
    for (size_t i = 0; i < json_array_size(lines); i++)
        sheet_paragraph(sheet, INDENT, "", STYLE_PLAIN, json_item_text(lines, i));
    if (!json_array_size(lines))
        sheet_paragraph(sheet, INDENT, "", STYLE_FAINT, if_none);
}

void rank_draw(struct view *view, struct sheet *sheet)
{
    const json_t *row = view_selected_row(view);
    if (!row) {
        sheet_line(sheet, STYLE_FAINT, " no rank is running");
        return;
    }
    draw_summary(view, sheet, row);
    if (!row_has(row, ROW_DETAILS)) {
        sheet_paragraph(sheet, INDENT, "", STYLE_FAINT,
                        feed_is_live(view->feed)
                            ? "waiting for its details"
                            : "This sample has no details of it; the parameter view.details sets "
                              "how many ranks have them.");
        return;
    }
    const json_t *details = json_array_get(row, ROW_DETAILS);
    const json_t *nics = json_object_get(details, "nics");
    draw_outstanding(sheet, row, json_object_get(details, "outstanding"));
    if (json_object_get(details, "stack"))
        draw_lines(sheet, "Stack", json_object_get(details, "stack"), "being read");
    draw_peers(sheet, details);
    sheet_heading(sheet, phrase("NICs of the domain %s%s", json_get_text(details, "domain"),
                                json_array_size(nics) ? ", for all processes" : ": none")
                             .text);
    if (json_array_size(nics))
        nics_draw_table(sheet, nics);
    draw_lines(sheet, "Last events", json_object_get(details, "events"), "none");
    if (!view_is_of_program(view))
        draw_lines(sheet, "libfabric's log", json_object_get(details, "log"),
                   "nothing; start the run with FI_LOG_LEVEL=warn or info for more");
}
