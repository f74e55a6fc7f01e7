#include "actions.h"

#include <limits.h>
#include <string.h>

void act_quit(struct view *view, int key)
{
    (void)key;
    view->quits = !view->options->is_own || view->snapshot.ending;
    view->prompt = view->quits ? PROMPT_NONE : PROMPT_STOP;
}

void act_help(struct view *view, int key)
{
    (void)key;
    view_open(view, view->screen == SCREEN_HELP ? view->tab : SCREEN_HELP);
}

void act_choose_tab(struct view *view, int key)
{
    enum screen tabs[TAB_COUNT];
    int count = view_list_tabs(view, tabs);
    int place = 0;
    while (place < count && tabs[place] != view->tab)
        place++;
    place = key >= '1' && key <= '9' ? key - '1'
                                     : (place + (key == KEY_IS_TAB ? 1 : count - 1)) % count;
    if (place >= count)
        return;
    /* From a case that was picked by hand, the scenario is that case's. */
    if (view->tab != SCREEN_SCENARIO)
        view->panes[SCREEN_SCENARIO].shows_other =
            view->tab == SCREEN_CASES && view->panes[SCREEN_CASES].was_moved;
    view_open(view, tabs[place]);
}

void act_move(struct view *view, int key)
{
    struct pane *pane = &view->panes[view->screen];
    int page = LARGER(pane->height - 1, 1);
    int distance = key == KEY_IS_UP || key == KEY_IS_DOWN    ? 1
                   : key == KEY_IS_HOME || key == KEY_IS_END ? pane->length
                                                             : page;
    int *place = screens[view->screen].is_list ? &pane->cursor : &pane->scroll;
    *place +=
        key == KEY_IS_UP || key == KEY_IS_PAGE_UP || key == KEY_IS_HOME ? -distance : distance;
    *place = LARGER(SMALLER(*place, pane->length - 1), 0);
    pane->was_moved = true;
    if (view->screen == SCREEN_RANKS && pane->length)
        view->selected_rank = view->ranks.items[pane->cursor].key;
    if (view->screen == SCREEN_CASES && pane->length)
        view->selected_case = view->cases.items[pane->cursor];
}

static void attach(struct view *view, const json_t *run)
{
    const struct tui_options *options = view->options;
    struct error error;
    struct feed *feed = feed_attach(run, &error);
    if (!feed) {
        view_say(view, error.text);
        return;
    }
    view_clear(view);
    view_start(view, feed, options);
}

void act_open(struct view *view, int key)
{
    (void)key;
    struct pane *pane = &view->panes[view->screen];
    const json_t *run = json_array_get(view->runs, pane->cursor);
    if (view->screen == SCREEN_RUNS && run) {
        attach(view, run);
    } else if (view->screen == SCREEN_RANKS && pane->length) {
        pane->was_moved = true;
        feed_send(view->feed, (struct intervention){INTERVENTION_FOCUS, view->selected_rank});
        view_open(view, SCREEN_RANK);
    } else if (view->screen == SCREEN_CASES && pane->length) {
        pane->was_moved = true;
        view_open(view, SCREEN_CASE);
    }
}

void act_go_back(struct view *view, int key)
{
    (void)key;
    struct pane *pane = &view->panes[view->screen];
    if (view->screen >= TAB_COUNT)
        view_open(view, view->tab);
    else if (*pane->filter)
        *pane->filter = '\0';
    else if (view->screen == SCREEN_CASES && pane->was_moved)
        pane->was_moved = false;
    else if (view->feed)
        view_open(view, SCREEN_RANKS);
}

void act_filter(struct view *view, int key)
{
    (void)key;
    view_open(view, view->tab == SCREEN_CASES ? SCREEN_CASES : SCREEN_RANKS);
    view->prompt = PROMPT_FILTER;
}

void edit_filter(struct view *view, int key)
{
    struct pane *pane = &view->panes[view->screen];
    size_t length = strlen(pane->filter);
    if (key == KEY_IS_ESCAPE)
        *pane->filter = '\0';
    if (key == KEY_IS_ESCAPE || key == KEY_IS_ENTER) {
        view->prompt = PROMPT_NONE;
    } else if (key == KEY_IS_BACKSPACE) {
        while (length && (pane->filter[--length] & 0xc0) == 0x80)
            continue;
        pane->filter[length] = '\0';
    } else if (key >= KEY_IS_UP && key <= KEY_IS_PAGE_DOWN && key != KEY_IS_LEFT &&
               key != KEY_IS_RIGHT) {
        act_move(view, key);
    } else if (key >= ' ' && key < KEY_IS_OTHER && length + MB_LEN_MAX < sizeof pane->filter) {
        text_append(pane->filter, sizeof pane->filter, "%lc", (wint_t)key);
    }
}

void act_sort(struct view *view, int key)
{
    view_open(view, SCREEN_RANKS);
    ranks_sort_by_next(view, key == '<' ? -1 : 1);
}

void act_invert(struct view *view, int key)
{
    (void)key;
    view->sorts_backwards = !view->sorts_backwards;
}

void act_turn_columns(struct view *view, int key)
{
    view->first_column = key == KEY_IS_LEFT ? 0 : view->next_column;
}

void act_switch_measure(struct view *view, int key)
{
    (void)key;
    view->panes[view->screen].shows_other ^=
        view->screen == SCREEN_HEAT_MAP || view->screen == SCREEN_LATENCY;
}

void act_list_runs(struct view *view, int key)
{
    (void)key;
    view_open(view, SCREEN_RUNS);
}
