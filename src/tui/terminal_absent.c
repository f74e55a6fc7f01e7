/* Stands in for terminal.c in a build without ncurses, where no view is ever opened. */
#include "fabdiag/tui/tui.h"
#include "terminal.h"

#include <stdlib.h>

bool tui_check_terminal(struct error *error)
{
    return error_set(error, "this fabdiag was built without ncursesw");
}

struct terminal *terminal_open(void)
{
    abort();
}

void terminal_close(struct terminal *terminal)
{
    (void)terminal;
}

int terminal_read_key(struct terminal *terminal)
{
    (void)terminal;
    return KEY_IS_NONE;
}

void terminal_prepare(struct terminal *terminal, struct canvas *canvas)
{
    (void)terminal;
    (void)canvas;
}

void terminal_show(struct terminal *terminal, const struct canvas *canvas)
{
    (void)terminal;
    (void)canvas;
}
