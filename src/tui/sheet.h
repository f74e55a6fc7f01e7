/* sheet.h - lines written one after another, of which a part of the canvas shows some. */
#ifndef FABDIAG_TUI_SHEET_H
#define FABDIAG_TUI_SHEET_H

#include "canvas.h"

struct sheet {
    struct canvas *canvas;
    int top;
    int height;
    int scroll; /* the first line shown */
    int lines;  /* so far */
};

/* For the next line. Outside of what is shown, the pen draws nothing. */
struct pen sheet_pen(struct sheet *sheet);
void sheet_line(struct sheet *sheet, enum style style, const char *text);
/* After a blank line, unless it is the first. */
void sheet_heading(struct sheet *sheet, const char *text);
/* The label, and beside it from the column `indent` on the text, on as many lines as it needs. */
void sheet_paragraph(struct sheet *sheet, int indent, const char *label, enum style style,
                     const char *text);

/* Takes lines off the top or the bottom, as a sheet of their own. */
struct sheet sheet_cut_top(struct sheet *sheet, int height);
struct sheet sheet_cut_bottom(struct sheet *sheet, int height);
/* Scrolls as little as shows that line of so many. */
void sheet_reveal(struct sheet *sheet, int line, int count);

#endif
