#include "actions.h"

#define SLOWEST (1.0 / 16)
#define FASTEST 1024.0

enum {
    SEEK_STEPS = 20 /* in a whole recording, but none shorter than a second */
};

static bool can_steer(struct view *view)
{
    if (!feed_is_live(view->feed))
        view_say(view, "the run has gone");
    else if (view_is_silent(view))
        view_say(view, "the run does not answer, so it cannot be steered");
    return feed_is_live(view->feed) && !view_is_silent(view);
}

static void ask(struct view *view, enum intervention_kind kind, struct rank_key target)
{
    if (can_steer(view))
        feed_send(view->feed, (struct intervention){kind, target});
}

void act_hold(struct view *view, int key)
{
    (void)key;
    ask(view, view->snapshot.is_held ? INTERVENTION_RELEASE : INTERVENTION_HOLD,
        (struct rank_key){0});
}

void act_step(struct view *view, int key)
{
    (void)key;
    ask(view, INTERVENTION_STEP, (struct rank_key){.case_number = view_current_case(view)});
}

void act_on_case(struct view *view, int key)
{
    bool is_picked = view->screen == SCREEN_CASES || view->screen == SCREEN_CASE ||
                     (view->screen == SCREEN_SCENARIO && view->panes[SCREEN_SCENARIO].shows_other);
    int64_t number = is_picked ? view->selected_case : view_current_case(view);
    const struct snapshot_case *entry = snapshot_case(&view->snapshot, number);
    if (!entry || (is_picked && !view->cases.count) || !can_steer(view))
        return;
    view_say(view, phrase("%s %s", key == 'n' ? "skipping" : "rerunning", entry->id).text);
    ask(view, key == 'n' ? INTERVENTION_SKIP : INTERVENTION_RERUN,
        (struct rank_key){.case_number = number});
}

void act_on_rank(struct view *view, int key)
{
    const json_t *row = view_selected_row(view);
    if (!row || (view->screen != SCREEN_RANKS && view->screen != SCREEN_RANK)) {
        view_say(view, "select a rank first, on screen 1");
        return;
    }
    enum row_state state = row_state(row);
    view->panes[SCREEN_RANKS].was_moved = true;
    if (key == 'p') {
        ask(view, state == STATE_PAUSED ? INTERVENTION_RESUME : INTERVENTION_PAUSE, row_key(row));
    } else if (key == 'f') {
        ask(view, state == STATE_FROZEN ? INTERVENTION_THAW : INTERVENTION_FREEZE, row_key(row));
    } else if (state == STATE_KILLED) {
        ask(view, INTERVENTION_RESTART, row_key(row));
    } else if (can_steer(view)) {
        view->prompt = PROMPT_KILL;
        view->victim = row_key(row);
    }
}

void answer_question(struct view *view, int key)
{
    bool agrees = key == 'y' || key == 'Y' || key == KEY_IS_ENTER;
    if (key == KEY_IS_OTHER)
        return;
    if (view->prompt == PROMPT_STOP)
        view->quits = agrees || key == 'q';
    else if (agrees)
        ask(view, INTERVENTION_KILL, view->victim);
    view->prompt = PROMPT_NONE;
}

void act_pause_replay(struct view *view, int key)
{
    struct replay *replay = view->feed->replay;
    bool starts_again = key == ' ' && replay_is_at_end(replay);
    replay->is_paused = !starts_again && (key == 's' || !replay->is_paused);
    replay_seek(replay, &view->snapshot,
                starts_again ? 0
                : key == 's' ? replay_next_sample(replay, 0)
                             : replay->seconds);
}

void act_seek(struct view *view, int key)
{
    struct replay *replay = view->feed->replay;
    double length = replay_length(replay);
    double step = key == 'g' || key == 'G' ? length : LARGER(length / SEEK_STEPS, 1);
    replay_seek(replay, &view->snapshot,
                replay->seconds + (key == KEY_IS_LEFT || key == 'g' ? -step : step));
}

void act_change_speed(struct view *view, int key)
{
    struct replay *replay = view->feed->replay;
    replay->speed = key == '[' || key == '-' ? LARGER(replay->speed / 2, SLOWEST)
                                             : SMALLER(replay->speed * 2, FASTEST);
    view_say(view, phrase("speed x%g", replay->speed).text);
}
