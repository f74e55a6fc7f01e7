/* Which key does what. The help and the key bar are made from the same table. */
#include "actions.h"

#define F(number) (KEY_IS_F0 + (number))
#define ON(screen) (1U << SCREEN_##screen)
#define ANYWHERE (~0U)
#define ON_A_RANK (ON(RANKS) | ON(RANK))
#define ON_A_CASE (ON(CASES) | ON(CASE) | ON(SCENARIO))

enum mode {
    MODE_OWN = 1,
    MODE_ATTACHED = 2,
    MODE_REPLAY = 4,
    MODE_MONITOR = 8,
    MODES_LIVE = MODE_OWN | MODE_ATTACHED,
    MODES_WITH_RUN = MODES_LIVE | MODE_REPLAY,
    MODES_ALL = MODES_WITH_RUN | MODE_MONITOR,
    /* Either narrows the modes that it is added to. A watched program cannot be steered. */
    ONLY_FOR_CASES = 16,
    ONLY_FOR_PROGRAM = 32,
    MODES_STEERING = MODES_LIVE | ONLY_FOR_CASES,
};

enum {
    NAMES_WIDTH = 18
};

static const struct binding {
    int keys[8];
    unsigned modes;
    void (*act)(struct view *view, int key);
    const char *names;
    const char *help;
    struct {
        unsigned screens;
        const char *key;
        const char *label;
    } bar;
} bindings[] = {
    {{'?', 'h', F(1)}, MODES_ALL, act_help, "? h F1", "this help", {ANYWHERE, "?", "Help"}},
    {{KEY_IS_TAB, KEY_IS_BACK_TAB, '1', '2', '3', '4', '5', '6'},
     MODES_WITH_RUN | ONLY_FOR_CASES,
     act_choose_tab,
     "Tab 1-6",
     "choose a screen",
     {0}},
    {{KEY_IS_TAB, KEY_IS_BACK_TAB, '1', '2', '3', '4'},
     MODES_WITH_RUN | ONLY_FOR_PROGRAM,
     act_choose_tab,
     "Tab 1-4",
     "choose a screen",
     {0}},
    {{KEY_IS_UP, KEY_IS_DOWN, KEY_IS_PAGE_UP, KEY_IS_PAGE_DOWN, KEY_IS_HOME, KEY_IS_END},
     MODES_ALL,
     act_move,
     "Up Down PgUp ...",
     "select or scroll",
     {0}},
    {{KEY_IS_ENTER},
     MODES_ALL,
     act_open,
     "Enter",
     "open the selected rank, case or run",
     {ON(RANKS) | ON(CASES) | ON(RUNS), "Enter", "Open"}},
    {{KEY_IS_ESCAPE, KEY_IS_BACKSPACE},
     MODES_ALL,
     act_go_back,
     "Esc",
     "go back, or clear the filter",
     {ON(RANK) | ON(CASE) | ON(RUNS) | ON(HELP), "Esc", "Back"}},
    {{'/', '\\', F(3), F(4)},
     MODES_WITH_RUN | ONLY_FOR_CASES,
     act_filter,
     "/ \\ F3 F4",
     "filter the ranks, or the cases (try 'fail')",
     {ON(RANKS) | ON(CASES), "/", "Filter"}},
    {{'/', '\\', F(3), F(4)},
     MODES_WITH_RUN | ONLY_FOR_PROGRAM,
     act_filter,
     "/ \\ F3 F4",
     "filter the ranks",
     {ON(RANKS) | ON(CASES), "/", "Filter"}},
    {{'<', '>', F(6)},
     MODES_WITH_RUN,
     act_sort,
     "< > F6",
     "sort the ranks by the previous or next column",
     {ON(RANKS), ">", "Sort"}},
    {{'I'}, MODES_WITH_RUN, act_invert, "I", "invert the order", {0}},
    {{'c'}, MODES_WITH_RUN, act_turn_columns, "c", "show the ranks' other columns", {0}},
    {{KEY_IS_LEFT, KEY_IS_RIGHT}, MODES_LIVE, act_turn_columns, NULL, NULL, {0}},
    {{'t'},
     MODES_WITH_RUN | ONLY_FOR_CASES,
     act_switch_measure,
     "t",
     "heat map: rates or totals; latency: the other kind",
     {ON(HEAT_MAP) | ON(LATENCY), "t", "Switch"}},
    {{'t'},
     MODES_WITH_RUN | ONLY_FOR_PROGRAM,
     act_switch_measure,
     "t",
     "heat map: rates or totals",
     {ON(HEAT_MAP) | ON(LATENCY), "t", "Switch"}},
    {{' '},
     MODES_STEERING,
     act_hold,
     "Space",
     "hold the run before its next steps, or let it go on",
     {~ON(HELP), "Spc", "Hold"}},
    {{'s'},
     MODES_STEERING,
     act_step,
     "s",
     "hold it, then run one step; deadlines stop in between",
     {ON_A_CASE | ON(RANK), "s", "Step"}},
    {{'n'},
     MODES_STEERING,
     act_on_case,
     "n",
     "skip the current or selected case",
     {ON_A_CASE, "n", "Skip"}},
    {{'r'}, MODES_STEERING, act_on_case, "r", "run it again", {ON_A_CASE, "r", "Rerun"}},
    {{'p'},
     MODES_STEERING,
     act_on_rank,
     "p",
     "pause the rank's calls to libfabric, or resume them",
     {ON_A_RANK, "p", "Pause"}},
    {{'f'},
     MODES_STEERING,
     act_on_rank,
     "f",
     "freeze its process with SIGSTOP, or thaw it",
     {ON_A_RANK, "f", "Freeze"}},
    {{'k', F(9)},
     MODES_STEERING,
     act_on_rank,
     "k F9",
     "kill it, or restart one that was killed",
     {ON_A_RANK, "k", "Kill"}},
    {{' '},
     MODE_REPLAY,
     act_pause_replay,
     "Space",
     "pause or play; at the end, start again",
     {~ON(HELP), "Spc", "Pause"}},
    {{'s'}, MODE_REPLAY, act_pause_replay, "s", "pause at the next sample", {0}},
    {{KEY_IS_LEFT, KEY_IS_RIGHT},
     MODE_REPLAY,
     act_seek,
     "Left Right",
     "go back or on by a twentieth, or at least a second",
     {~ON(HELP), "<- ->", "Seek"}},
    {{'g', 'G'}, MODE_REPLAY, act_seek, "g G", "go to the start or the end", {0}},
    {{'[', ']', '-', '+', '='},
     MODE_REPLAY,
     act_change_speed,
     "[ ] - +",
     "halve or double the speed",
     {~ON(HELP), "[]", "Speed"}},
    {{'a'},
     MODE_ATTACHED | MODE_MONITOR,
     act_list_runs,
     "a",
     "list the runs in progress, to attach to one",
     {ON(NICS), "a", "Runs"}},
    {{'q', F(10)},
     MODE_OWN,
     act_quit,
     "q F10",
     "quit, which stops a run that has not finished",
     {ANYWHERE, "q", "Quit"}},
    {{'q', F(10)},
     MODES_ALL & ~MODE_OWN,
     act_quit,
     "q F10",
     "quit; a run goes on",
     {ANYWHERE, "q", "Quit"}},
};

static bool applies(const struct view *view, const struct binding *binding)
{
    enum mode mode = !view->feed             ? MODE_MONITOR
                     : view->feed->replay    ? MODE_REPLAY
                     : view->options->is_own ? MODE_OWN
                                             : MODE_ATTACHED;
    return binding->modes & mode &&
           !(binding->modes & (view_is_of_program(view) ? ONLY_FOR_CASES : ONLY_FOR_PROGRAM));
}

static const struct binding *find_binding(const struct view *view, int key)
{
    for (const struct binding *binding = bindings; binding < bindings + COUNT_OF(bindings);
         binding++)
        for (size_t i = 0; applies(view, binding) && i < COUNT_OF(binding->keys); i++)
            if (binding->keys[i] == key)
                return binding;
    return NULL;
}

void view_press(struct view *view, int key)
{
    const struct binding *binding = find_binding(view, key);
    if (key != KEY_IS_OTHER)
        view_say(view, "");
    if (view->prompt == PROMPT_FILTER)
        edit_filter(view, key);
    else if (view->prompt)
        answer_question(view, key);
    else if (binding)
        binding->act(view, key);
}

/* A key that undoes what it did says so. */
static const char *label_of(const struct view *view, const struct binding *binding)
{
    enum row_state state = row_state(view_selected_row(view));
    int key = binding->keys[0];
    if (binding->act == act_pause_replay)
        return view->feed->replay->is_paused || replay_is_at_end(view->feed->replay)
                   ? "Play"
                   : binding->bar.label;
    return key == ' ' && view->snapshot.is_held  ? "Go"
           : key == 'p' && state == STATE_PAUSED ? "Resume"
           : key == 'f' && state == STATE_FROZEN ? "Thaw"
           : key == 'k' && state == STATE_KILLED ? "Restart"
                                                 : binding->bar.label;
}

static void draw_key(struct pen *pen, const char *key, const char *label)
{
    pen_write(pen, STYLE_BOLD, key);
    pen_write(pen, STYLE_KEY_BAR, phrase(" %s ", label).text);
}

void key_bar_draw(const struct view *view, struct pen *pen)
{
    if (view->prompt == PROMPT_FILTER) {
        draw_key(pen, "Enter", "Done");
        draw_key(pen, "Esc", "Clear");
    }
    for (const struct binding *binding = bindings;
         !view->prompt && binding < bindings + COUNT_OF(bindings); binding++)
        if (applies(view, binding) && binding->bar.screens & 1U << view->screen)
            draw_key(pen, binding->bar.key, label_of(view, binding));
    pen_fill(pen, STYLE_KEY_BAR);
}

void help_draw(struct view *view, struct sheet *sheet)
{
    static const char *const states[][2] = {
        {"running", "has completed operations since the last sample"},
        {"waiting, idle", "has completed none, with some pending or with none"},
        {"stalled", "has waited for a peer for longer than the parameter view.stall"},
        {"stuck", "has been inside one libfabric call for that long"},
        {"silent", "its node does not answer"},
    };
    for (const struct binding *binding = bindings; binding < bindings + COUNT_OF(bindings);
         binding++)
        if (applies(view, binding) && binding->help)
            sheet_paragraph(sheet, NAMES_WIDTH, binding->names, STYLE_PLAIN, binding->help);
    if (view->feed)
        sheet_heading(sheet, "A rank that is");
    for (size_t i = 0; view->feed && i < COUNT_OF(states); i++)
        sheet_paragraph(sheet, NAMES_WIDTH, states[i][0], STYLE_PLAIN, states[i][1]);
    sheet_heading(sheet, "fabdiag(1) explains every column.");
}
