/* What every screen has: the overview and the tabs above its panel, a message and the keys below.
 */
#include "view.h"

#include "fabdiag/util/clock.h"

#define MESSAGE_NS (5 * SECOND)

const struct screen_spec screens[SCREEN_COUNT] = {
    [SCREEN_RANKS] = {"Ranks", ranks_draw, true},
    [SCREEN_WAITS] = {"Waits", waits_draw, false},
    [SCREEN_CASES] = {"Cases", cases_draw, true},
    [SCREEN_SCENARIO] = {"Scenario", scenario_draw, false},
    [SCREEN_HEAT_MAP] = {"Heat map", heat_map_draw, false},
    [SCREEN_LATENCY] = {"Latency", latency_draw, false},
    [SCREEN_NICS] = {"NICs", nics_draw, false},
    [SCREEN_RANK] = {"Rank", rank_draw, false},
    [SCREEN_CASE] = {"Case", case_draw, false},
    [SCREEN_RUNS] = {"Runs", runs_draw, true},
    [SCREEN_HELP] = {"Help", help_draw, false},
};

int view_list_tabs(const struct view *view, enum screen tabs[TAB_COUNT])
{
    int count = 0;
    for (enum screen tab = 0; tab < TAB_COUNT; tab++)
        if (view_is_of_program(view)
                ? tab != SCREEN_CASES && tab != SCREEN_SCENARIO && tab != SCREEN_LATENCY
                : tab != SCREEN_WAITS)
            tabs[count++] = tab;
    return count;
}

static void draw_tabs(const struct view *view, struct pen *pen)
{
    enum screen tabs[TAB_COUNT];
    int count = view->feed ? view_list_tabs(view, tabs) : 0;
    for (int i = 0; i < count; i++) {
        pen_write(pen, tabs[i] == view->screen ? STYLE_SELECTED : STYLE_LABEL,
                  phrase(" %d %s ", i + 1, screens[tabs[i]].title).text);
    }
    if (view->screen >= TAB_COUNT)
        pen_write(pen, STYLE_SELECTED, phrase(" %s ", screens[view->screen].title).text);
}

static void draw_position(const struct view *view, struct pen *pen)
{
    const struct pane *pane = &view->panes[view->screen];
    if (pane->length > pane->height)
        pen_write_last(
            pen, STYLE_FAINT,
            phrase("%d/%d",
                   screens[view->screen].is_list ? pane->cursor + 1 : pane->scroll + pane->height,
                   pane->length)
                .text);
}

static void draw_message(const struct view *view, struct sheet *sheet)
{
    const char *filter = view->panes[view->screen].filter;
    struct phrase text = {""};
    enum style style = STYLE_WARNING;
    if (view->prompt == PROMPT_FILTER) {
        text = phrase("Filter: %s_", filter);
    } else if (view->prompt == PROMPT_KILL) {
        text = phrase("Kill rank %s? y or Enter does it, any other key does not",
                      rank_label(&view->snapshot, view->victim).text);
        style = STYLE_ALARM;
    } else if (view->prompt == PROMPT_STOP) {
        text = phrase("Stop the run? q, y or Enter does it, any other key does not");
        style = STYLE_ALARM;
    } else if (*view->message.text && clock_now_ns() - view->message_ns < MESSAGE_NS) {
        text = view->message;
    } else if (*filter) {
        text = phrase("Filter: %s  (Esc clears it)", filter);
    }
    if (!*text.text)
        return;
    struct sheet dry_run = {.canvas = sheet->canvas};
    sheet_paragraph(&dry_run, 0, "", style, text.text);
    struct sheet lines = sheet_cut_bottom(sheet, dry_run.lines);
    sheet_paragraph(&lines, 0, "", style, text.text);
}

static void draw_panel(struct view *view, struct sheet room)
{
    const struct screen_spec *spec = &screens[view->screen];
    struct pane *pane = &view->panes[view->screen];
    if (!spec->is_list) {
        /* Once without a window, to learn how far it can scroll. */
        struct sheet dry_run = room;
        dry_run.scroll = INT32_MAX;
        spec->draw(view, &dry_run);
        pane->scroll = LARGER(SMALLER(pane->scroll, dry_run.lines - dry_run.height), 0);
    }
    room.scroll = pane->scroll;
    spec->draw(view, &room);
    pane->scroll = room.scroll;
    pane->height = room.height;
    pane->length = spec->is_list ? pane->length : room.lines;
}

void view_draw(struct view *view, struct canvas *canvas)
{
    struct sheet room = {canvas, .height = canvas->height};
    struct sheet keys = sheet_cut_bottom(&room, 1);
    struct sheet overview = sheet_cut_top(&room, view->feed ? OVERVIEW_HEIGHT : 1);
    struct sheet tabs = sheet_cut_top(&room, 1);
    overview_draw(view, &overview);
    draw_message(view, &room);
    draw_panel(view, room);
    struct pen pen = sheet_pen(&tabs);
    draw_position(view, &pen);
    draw_tabs(view, &pen);
    pen = sheet_pen(&keys);
    key_bar_draw(view, &pen);
}
