/* actions.h - what the keys do. Each is given the key, since several keys share one. */
#ifndef FABDIAG_TUI_ACTIONS_H
#define FABDIAG_TUI_ACTIONS_H

#include "terminal.h"
#include "view.h"

/* navigation.c: these change only what is shown. */
void act_quit(struct view *view, int key);
void act_help(struct view *view, int key);
void act_choose_tab(struct view *view, int key);
void act_move(struct view *view, int key);
void act_open(struct view *view, int key);
void act_go_back(struct view *view, int key);
void act_filter(struct view *view, int key);
void act_sort(struct view *view, int key);
void act_invert(struct view *view, int key);
void act_turn_columns(struct view *view, int key);
void act_switch_measure(struct view *view, int key);
void act_list_runs(struct view *view, int key);
void edit_filter(struct view *view, int key);

/* controls.c: these steer the run, or the replay. */
void act_hold(struct view *view, int key);
void act_step(struct view *view, int key);
void act_on_case(struct view *view, int key);
void act_on_rank(struct view *view, int key);
void answer_question(struct view *view, int key);
void act_pause_replay(struct view *view, int key);
void act_seek(struct view *view, int key);
void act_change_speed(struct view *view, int key);

#endif
