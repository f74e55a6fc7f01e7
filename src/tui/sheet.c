#include "sheet.h"

#include "fabdiag/util/memory.h"

#include <string.h>

struct pen sheet_pen(struct sheet *sheet)
{
    int row = sheet->lines++ - sheet->scroll;
    return canvas_pen(sheet->canvas, row >= 0 && row < sheet->height ? sheet->top + row : -1, 0);
}

void sheet_line(struct sheet *sheet, enum style style, const char *text)
{
    struct pen pen = sheet_pen(sheet);
    pen_field(&pen, style, -pen.limit, text);
}

void sheet_heading(struct sheet *sheet, const char *text)
{
    sheet->lines += sheet->lines > 0;
    sheet_line(sheet, STYLE_BOLD, text);
}

/* At a space where there is one, and never nothing. */
static size_t find_break(const struct canvas *canvas, const char *text, int width)
{
    size_t length = LARGER(canvas_fit(canvas, text, width), 1);
    const char *space = text[length] ? memrchr(text + 1, ' ', length) : NULL;
    return space ? (size_t)(space - text) : length;
}

void sheet_paragraph(struct sheet *sheet, int indent, const char *label, enum style style,
                     const char *text)
{
    do {
        struct pen pen = sheet_pen(sheet);
        size_t length = *text ? find_break(sheet->canvas, text, pen.limit - indent) : 0;
        char *line = allocated(strndup(text, length));
        pen_field(&pen, STYLE_LABEL, -indent, label);
        pen_write(&pen, style, line);
        free(line);
        label = "";
        text += length + (text[length] == ' ');
    } while (*text);
}

static struct sheet cut(struct sheet *sheet, int height)
{
    height = LARGER(SMALLER(height, sheet->height), 0);
    sheet->height -= height;
    return (struct sheet){sheet->canvas, sheet->top, .height = height};
}

struct sheet sheet_cut_top(struct sheet *sheet, int height)
{
    struct sheet part = cut(sheet, height);
    sheet->top += part.height;
    return part;
}

struct sheet sheet_cut_bottom(struct sheet *sheet, int height)
{
    struct sheet part = cut(sheet, height);
    part.top += sheet->height;
    return part;
}

void sheet_reveal(struct sheet *sheet, int line, int count)
{
    int scroll = SMALLER(LARGER(sheet->scroll, line - sheet->height + 1), line);
    sheet->scroll = LARGER(SMALLER(scroll, count - sheet->height), 0);
}
