#include "canvas.h"

#include "fabdiag/util/memory.h"

#include <langinfo.h>
#include <string.h>

/* One character of a text, as it is shown. */
struct character {
    size_t bytes;
    int columns;
    wchar_t glyph;
    bool is_control;
};

void canvas_reset(struct canvas *canvas, int width, int height)
{
    struct cell *cells = allocate((size_t)width * height, sizeof *cells);
    for (int i = 0; i < width * height; i++)
        cells[i].glyph = L' ';
    free(canvas->cells);
    *canvas = (struct canvas){width, height, text_equal(nl_langinfo(CODESET), "UTF-8"), cells};
}

void canvas_free(struct canvas *canvas)
{
    free(canvas->cells);
}

void canvas_print(const struct canvas *canvas, FILE *stream)
{
    int blank_rows = 0;
    for (int row = 0; row < canvas->height; row++) {
        const struct cell *cells = &canvas->cells[row * canvas->width];
        int length = canvas->width;
        while (length && cells[length - 1].glyph == L' ')
            length--;
        for (; length && blank_rows; blank_rows--)
            fputc('\n', stream);
        for (int column = 0; column < length; column++)
            if (cells[column].glyph)
                fprintf(stream, "%lc", (wint_t)cells[column].glyph);
        if (length)
            fputc('\n', stream);
        blank_rows += !length;
    }
}

static struct character read_character(const struct canvas *canvas, const char *text)
{
    wchar_t glyph = *text == '\t' ? L' ' : (unsigned char)*text;
    size_t bytes = 1;
    if (glyph >= 0x80) {
        while ((text[bytes] & 0xc0) == 0x80)
            bytes++;
        if (!canvas->has_unicode || mbrtowc(&glyph, text, bytes, &(mbstate_t){0}) != bytes)
            glyph = L'?';
    }
    if (glyph < 0x20 || (glyph >= 0x7f && glyph < 0xa0))
        return (struct character){bytes, sizeof "\\x00" - 1, glyph, true};
    int columns = glyph < 0x80 ? 1 : wcwidth(glyph);
    return (struct character){bytes, abs(columns), columns < 0 ? L'?' : glyph, false};
}

int canvas_measure(const struct canvas *canvas, const char *text)
{
    int columns = 0;
    for (struct character next; *text; text += next.bytes) {
        next = read_character(canvas, text);
        columns += next.columns;
    }
    return columns;
}

size_t canvas_fit(const struct canvas *canvas, const char *text, int width)
{
    size_t bytes = 0;
    for (struct character next; text[bytes]; bytes += next.bytes) {
        next = read_character(canvas, text + bytes);
        width -= next.columns;
        if (width < 0)
            break;
    }
    return bytes;
}

struct pen canvas_pen(struct canvas *canvas, int row, int column)
{
    return (struct pen){canvas, row, column, canvas->width};
}

static void put(struct pen *pen, enum style style, wchar_t glyph)
{
    struct canvas *canvas = pen->canvas;
    if (pen->row >= 0 && pen->row < canvas->height && pen->column >= 0 && pen->column < pen->limit)
        canvas->cells[pen->row * canvas->width + pen->column] = (struct cell){glyph, style};
    pen->column++;
}

void pen_write(struct pen *pen, enum style style, const char *text)
{
    for (struct character next; *text; text += next.bytes) {
        next = read_character(pen->canvas, text);
        if (pen->column + next.columns > pen->limit)
            return;
        if (next.is_control)
            pen_write(pen, style, phrase("\\x%02x", (unsigned)next.glyph).text);
        for (int i = 0; !next.is_control && i < next.columns; i++)
            put(pen, style, i ? 0 : next.glyph);
    }
}

void pen_repeat(struct pen *pen, enum style style, int count, wchar_t glyph, char plain)
{
    for (; count > 0 && pen->column < pen->limit; count--)
        put(pen, style, pen->canvas->has_unicode ? glyph : (wchar_t)plain);
}

void pen_fill(struct pen *pen, enum style style)
{
    pen_repeat(pen, style, pen->limit - pen->column, L' ', ' ');
}

void pen_field(struct pen *pen, enum style style, int width, const char *text)
{
    struct pen inside = *pen;
    inside.limit = SMALLER(pen->limit, pen->column + abs(width));
    int spare = inside.limit - inside.column - canvas_measure(pen->canvas, text);
    pen_repeat(&inside, style, width > 0 ? spare : 0, L' ', ' ');
    inside.limit -= spare < 0;
    pen_write(&inside, style, text);
    inside.limit += spare < 0;
    pen_repeat(&inside, style, spare < 0, L'~', '~');
    pen_fill(&inside, style);
    pen->column = LARGER(pen->column, inside.limit);
}

void pen_write_last(struct pen *pen, enum style style, const char *text)
{
    struct pen last = *pen;
    last.column = LARGER(pen->column, pen->limit - canvas_measure(pen->canvas, text));
    pen->limit = last.column - (*text != '\0');
    pen_write(&last, style, text);
}
