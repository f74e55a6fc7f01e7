/* quoting.h - text from users and providers, written so that it stays text. */
#ifndef FABDIAG_EXPORT_QUOTING_H
#define FABDIAG_EXPORT_QUOTING_H

#include <stdio.h>

enum {
    LINE_COLUMNS = 100,
    INDENT_COLUMNS = 4,
};

/* A C string literal. The caller frees it. */
char *quote_c_string(const char *text);
/* Whole lines of a C comment, wrapped. The first starts with `opening`, and the last ends with
 * `closing`. */
void quote_c_comment(FILE *stream, int indent, const char *opening, const char *text,
                     const char *closing);

/* Within a line of Markdown, or a cell of a table. */
void quote_markdown(FILE *stream, const char *text);
/* A fenced block, and the empty line after it. */
void quote_markdown_block(FILE *stream, const char *language, const char *text);

#endif
