/* terminal.h - the keyboard and the screen. Nothing else knows of curses. */
#ifndef FABDIAG_TUI_TERMINAL_H
#define FABDIAG_TUI_TERMINAL_H

#include "canvas.h"

/* A key is a character, or one of these. */
enum key {
    KEY_IS_NONE = 0,
    KEY_IS_TAB = '\t',
    KEY_IS_ENTER = '\n',
    KEY_IS_ESCAPE = 27,
    KEY_IS_BACKSPACE = 127,
    KEY_IS_OTHER = 0x110000, /* after all of Unicode; a resize too */
    KEY_IS_BACK_TAB,
    KEY_IS_UP,
    KEY_IS_DOWN,
    KEY_IS_LEFT,
    KEY_IS_RIGHT,
    KEY_IS_PAGE_UP,
    KEY_IS_PAGE_DOWN,
    KEY_IS_HOME,
    KEY_IS_END,
    KEY_IS_F0, /* plus the number */
};

struct terminal;

/* After tui_check_terminal. Until terminal_close, Ctrl-Z and a crash restore the terminal too. */
struct terminal *terminal_open(void);
void terminal_close(struct terminal *terminal); /* accepts NULL */
/* Never waits. */
int terminal_read_key(struct terminal *terminal);
/* Resets the canvas to the terminal's size. */
void terminal_prepare(struct terminal *terminal, struct canvas *canvas);
void terminal_show(struct terminal *terminal, const struct canvas *canvas);

#endif
