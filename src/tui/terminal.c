#include "terminal.h"

#include "fabdiag/tui/tui.h"
#include "fabdiag/util/memory.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <signal.h>
#include <term.h>
#include <unistd.h>

enum {
    DEFAULT_COLOUR = -1,
    ESCAPE_DELAY_MS = 50,
};

struct terminal {
    SCREEN *screen;
    bool has_colour;
};

static const struct look {
    short foreground;
    short background;
    attr_t with_colour;
    attr_t without;
} looks[STYLE_COUNT] = {
    [STYLE_PLAIN] = {DEFAULT_COLOUR, DEFAULT_COLOUR, A_NORMAL, A_NORMAL},
    [STYLE_BOLD] = {DEFAULT_COLOUR, DEFAULT_COLOUR, A_BOLD, A_BOLD},
    [STYLE_FAINT] = {DEFAULT_COLOUR, DEFAULT_COLOUR, A_DIM, A_NORMAL},
    [STYLE_LABEL] = {COLOR_CYAN, DEFAULT_COLOUR, A_NORMAL, A_NORMAL},
    [STYLE_GOOD] = {COLOR_GREEN, DEFAULT_COLOUR, A_NORMAL, A_NORMAL},
    [STYLE_WARNING] = {COLOR_YELLOW, DEFAULT_COLOUR, A_NORMAL, A_NORMAL},
    [STYLE_BAD] = {COLOR_RED, DEFAULT_COLOUR, A_BOLD, A_BOLD},
    [STYLE_ALARM] = {COLOR_WHITE, COLOR_RED, A_BOLD, A_BOLD | A_REVERSE},
    [STYLE_HEADING] = {COLOR_BLACK, COLOR_GREEN, A_NORMAL, A_UNDERLINE},
    [STYLE_SELECTED] = {COLOR_BLACK, COLOR_CYAN, A_NORMAL, A_REVERSE},
    [STYLE_KEY_BAR] = {COLOR_BLACK, COLOR_CYAN, A_NORMAL, A_REVERSE},
    [STYLE_HEAT] = {COLOR_BLUE, DEFAULT_COLOUR, A_BOLD, A_NORMAL},
    [STYLE_HEAT + 1] = {COLOR_GREEN, DEFAULT_COLOUR, A_NORMAL, A_NORMAL},
    [STYLE_HEAT + 2] = {COLOR_YELLOW, DEFAULT_COLOUR, A_NORMAL, A_NORMAL},
    [STYLE_HEAT + 3] = {COLOR_RED, DEFAULT_COLOUR, A_NORMAL, A_NORMAL},
};

bool tui_check_terminal(struct error *error)
{
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return error_set(error, "standard %s is not a terminal",
                         isatty(STDOUT_FILENO) ? "input" : "output");
    int cause = 0;
    bool is_known = setupterm(NULL, STDOUT_FILENO, &cause) == OK;
    bool can_draw = is_known && cursor_address;
    if (is_known)
        del_curterm(cur_term);
    const char *name = getenv("TERM");
    return can_draw || error_set(error, "a terminal with TERM='%s' %s", name ? name : "",
                                 is_known ? "cannot move its cursor" : "is unknown here");
}

/* endwin is not safe in a handler, but the process is lost anyway and the terminal is not. */
static void restore_and_die(int number)
{
    endwin(); // NOLINT(bugprone-signal-handler)
    raise(number);
}

/* For when memory has run out. */
static void restore(void)
{
    if (stdscr)
        endwin();
}

static void handle_crashes(void (*handler)(int))
{
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGQUIT};
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        sigaction(fatal[i], &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESETHAND},
                  NULL);
}

struct terminal *terminal_open(void)
{
    struct terminal *terminal = NEW(struct terminal);
    const char *no_colour = getenv("NO_COLOR");
    terminal->screen = allocated(newterm(NULL, stdout, stdin));
    handle_crashes(restore_and_die);
    at_quick_exit(restore);
    cbreak();
    noecho();
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    set_escdelay(ESCAPE_DELAY_MS);
    curs_set(0);
    terminal->has_colour = !(no_colour && *no_colour) && has_colors() && start_color() == OK &&
                           use_default_colors() == OK;
    for (int style = 1; terminal->has_colour && style < STYLE_COUNT; style++)
        init_pair((short)style, looks[style].foreground, looks[style].background);
    return terminal;
}

void terminal_close(struct terminal *terminal)
{
    if (!terminal)
        return;
    endwin();
    handle_crashes(SIG_DFL);
    signal(SIGTSTP, SIG_DFL);
    delscreen(terminal->screen);
    free(terminal);
}

static int translate(wint_t code)
{
    static const struct {
        wint_t code;
        int key;
    } keys[] = {
        {KEY_ENTER, KEY_IS_ENTER},     {KEY_BACKSPACE, KEY_IS_BACKSPACE},
        {KEY_BTAB, KEY_IS_BACK_TAB},   {KEY_UP, KEY_IS_UP},
        {KEY_DOWN, KEY_IS_DOWN},       {KEY_LEFT, KEY_IS_LEFT},
        {KEY_RIGHT, KEY_IS_RIGHT},     {KEY_PPAGE, KEY_IS_PAGE_UP},
        {KEY_NPAGE, KEY_IS_PAGE_DOWN}, {KEY_HOME, KEY_IS_HOME},
        {KEY_END, KEY_IS_END},
    };
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i].code == code)
            return keys[i].key;
    return code > KEY_F0 && code <= KEY_F(12) ? KEY_IS_F0 + (int)(code - KEY_F0) : KEY_IS_OTHER;
}

int terminal_read_key(struct terminal *terminal)
{
    wint_t code = 0;
    set_term(terminal->screen);
    int kind = get_wch(&code);
    if (kind == ERR)
        return KEY_IS_NONE;
    if (kind == KEY_CODE_YES)
        return translate(code);
    if (code == ('L' & 0x1f))
        clearok(curscr, TRUE);
    return code == '\b' ? KEY_IS_BACKSPACE : code ? (int)code : KEY_IS_OTHER;
}

void terminal_prepare(struct terminal *terminal, struct canvas *canvas)
{
    set_term(terminal->screen);
    canvas_reset(canvas, COLS, LINES);
}

void terminal_show(struct terminal *terminal, const struct canvas *canvas)
{
    erase();
    for (int row = 0; row < canvas->height; row++) {
        for (int column = 0; column < canvas->width; column++) {
            const struct cell *cell = &canvas->cells[row * canvas->width + column];
            const struct look *look = &looks[cell->style];
            cchar_t character;
            if (cell->glyph && setcchar(&character, (wchar_t[]){cell->glyph, 0},
                                        terminal->has_colour ? look->with_colour : look->without,
                                        terminal->has_colour ? (short)cell->style : 0, NULL) == OK)
                mvadd_wch(row, column, &character);
        }
    }
    refresh();
}
