/* view.h - what the person has chosen to look at, and the panels that draw it. */
#ifndef FABDIAG_TUI_VIEW_H
#define FABDIAG_TUI_VIEW_H

#include "fabdiag/tui/tui.h"
#include "feed.h"
#include "figures.h"
#include "sheet.h"

enum screen {
    SCREEN_RANKS,
    SCREEN_WAITS,
    SCREEN_CASES,
    SCREEN_SCENARIO,
    SCREEN_HEAT_MAP,
    SCREEN_LATENCY,
    SCREEN_NICS,
    TAB_COUNT, /* the rest open over one of those */
    SCREEN_RANK = TAB_COUNT,
    SCREEN_CASE,
    SCREEN_RUNS,
    SCREEN_HELP,
    SCREEN_COUNT,
};

/* The view's state for one screen. */
struct pane {
    int scroll;
    int cursor;       /* in a list */
    int length;       /* of the list or text, as last drawn */
    int height;       /* likewise */
    bool was_moved;   /* by hand, so it no longer follows the run */
    bool shows_other; /* of its two measures */
    char filter[64];
};

enum prompt {
    PROMPT_NONE,
    PROMPT_FILTER,
    PROMPT_KILL,
    PROMPT_STOP,
};

struct listed_rank {
    const json_t *row; /* borrowed from the snapshot */
    struct rank_key key;
    const char *sort_text;
    double sort_number;
};

struct view {
    const struct tui_options *options;
    struct feed *feed; /* NULL while it only monitors the NICs */
    struct snapshot snapshot;
    bool is_plain; /* printed, so there is no selection and there are no keys */
    bool quits;
    bool has_opened_links;

    enum screen screen;
    enum screen tab; /* that Esc returns to */
    struct pane panes[SCREEN_COUNT];
    enum prompt prompt;
    struct rank_key victim; /* of PROMPT_KILL */
    struct phrase message;
    int64_t message_ns;
    uint64_t notes_seen;

    ARRAY(struct listed_rank) ranks; /* filtered and sorted */
    ARRAY(int64_t) cases;            /* filtered */
    struct rank_key selected_rank;
    int64_t selected_case;
    int sort_column;
    bool sorts_backwards;
    int first_column; /* of those that do not always show */
    int next_column;  /* the first that did not fit */
    int marked_line;  /* in the scenario, as last drawn */

    json_t *nics;
    json_t *runs;
    int64_t looked_ns; /* at those two */
};

/* view.c */

/* Takes over the feed. */
void view_start(struct view *view, struct feed *feed, const struct tui_options *options);
void view_clear(struct view *view);
/* Takes in the news and brings the lists up to date. Needed before drawing, and after each key. */
void view_refresh(struct view *view);
void view_open(struct view *view, enum screen screen);
void view_say(struct view *view, const char *text);
/* Whether a live run has sent nothing for longer than it should. */
bool view_is_silent(const struct view *view);
/* Whether the run is a program under `watch`. */
bool view_is_of_program(const struct view *view);
/* NULL if there is none. */
const json_t *view_selected_row(const struct view *view);
/* That of the selected rank, or else one that runs, or else the last. */
int64_t view_current_case(const struct view *view);
bool view_filter_admits(const struct pane *pane, const char *text);

/* screens.c */

struct screen_spec {
    const char *title;
    void (*draw)(struct view *view, struct sheet *sheet);
    bool is_list;
};

extern const struct screen_spec screens[SCREEN_COUNT];

/* A watched job has no cases and times no operations, and only it has its waits. Returns how many
 * there are. */
int view_list_tabs(const struct view *view, enum screen tabs[TAB_COUNT]);

/* The whole of the canvas. */
void view_draw(struct view *view, struct canvas *canvas);

/* keys.c */

void view_press(struct view *view, int key);
void key_bar_draw(const struct view *view, struct pen *pen);
void help_draw(struct view *view, struct sheet *sheet);

/* The panels, a file each. */

enum {
    OVERVIEW_HEIGHT = 5
};

void overview_draw(const struct view *view, struct sheet *sheet);
void ranks_draw(struct view *view, struct sheet *sheet);
void rank_draw(struct view *view, struct sheet *sheet);
void cases_draw(struct view *view, struct sheet *sheet);
void case_draw(struct view *view, struct sheet *sheet);
void scenario_draw(struct view *view, struct sheet *sheet);
void heat_map_draw(struct view *view, struct sheet *sheet);
void link_map_draw(struct view *view, struct sheet *sheet);
void latency_draw(struct view *view, struct sheet *sheet);
void waits_draw(struct view *view, struct sheet *sheet);
void nics_draw(struct view *view, struct sheet *sheet);
void runs_draw(struct view *view, struct sheet *sheet);

/* These fill view->ranks and view->cases, and keep the selection on the same one. */
void ranks_arrange(struct view *view);
void cases_arrange(struct view *view);
/* Moves the sorting by so many columns. */
void ranks_sort_by_next(struct view *view, int step);

enum style verdict_style(enum verdict verdict);
void nics_draw_table(struct sheet *sheet, const json_t *nics);

/* trouble.c */

/* "3", or "2:3" for rank 3 of group 2 in a case of several groups. */
struct phrase rank_label(const struct snapshot *snapshot, struct rank_key key);
enum style state_style(enum row_state state);
/* What is wrong with the rank, and with the one that it waits for; "" if nothing. */
struct phrase trouble_text(const struct snapshot *snapshot, const json_t *row);
/* Takes what room it needs, within reason, off the bottom of the sheet. */
void trouble_draw(const struct view *view, struct sheet *sheet);

#endif
