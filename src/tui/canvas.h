/* canvas.h - a screenful of characters in memory. Panels draw on one, and it is then copied to the
 * terminal or printed. Whatever is drawn stays text: control characters are spelt out, and what
 * falls outside is dropped. */
#ifndef FABDIAG_TUI_CANVAS_H
#define FABDIAG_TUI_CANVAS_H

#include "fabdiag/util/text.h"

#include <wchar.h>

enum style {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_FAINT,
    STYLE_LABEL,
    STYLE_GOOD,
    STYLE_WARNING,
    STYLE_BAD,
    STYLE_ALARM,
    STYLE_HEADING,
    STYLE_SELECTED,
    STYLE_KEY_BAR,
    STYLE_HEAT, /* and the HEAT_LEVELS - 1 after it */
    STYLE_COUNT = STYLE_HEAT + 4,
};

enum {
    HEAT_LEVELS = STYLE_COUNT - STYLE_HEAT
};

struct cell {
    wchar_t glyph; /* 0 in the second column of a wide one */
    enum style style;
};

/* A zeroed one has no cells. */
struct canvas {
    int width;
    int height;
    bool has_unicode;
    struct cell *cells;
};

/* Makes it blank and of this size. LC_CTYPE decides whether it holds more than ASCII. */
void canvas_reset(struct canvas *canvas, int width, int height);
void canvas_free(struct canvas *canvas);
/* Without styles, and without blanks at the ends of lines or blank lines at the end. */
void canvas_print(const struct canvas *canvas, FILE *stream);

int canvas_measure(const struct canvas *canvas, const char *text);
/* How many bytes of the text fit into so many columns. */
size_t canvas_fit(const struct canvas *canvas, const char *text, int width);

/* Writes along one row, up to the column before `limit`. */
struct pen {
    struct canvas *canvas;
    int row;
    int column;
    int limit;
};

struct pen canvas_pen(struct canvas *canvas, int row, int column);
void pen_write(struct pen *pen, enum style style, const char *text);
/* Exactly so many columns, aligned to the right or, if `width` is negative, to the left. Text that
 * is too long ends in '~'. */
void pen_field(struct pen *pen, enum style style, int width, const char *text);
/* Repeats the first glyph, or without Unicode the second. */
void pen_repeat(struct pen *pen, enum style style, int count, wchar_t glyph, char plain);
/* Writes at the right end, and lowers the limit to leave a gap before it. */
void pen_write_last(struct pen *pen, enum style style, const char *text);
/* Blanks up to the limit. */
void pen_fill(struct pen *pen, enum style style);

#endif
