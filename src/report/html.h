/* html.h - a page that needs nothing else: no script, and no other file. */
#ifndef FABDIAG_REPORT_HTML_H
#define FABDIAG_REPORT_HTML_H

#include <stdio.h>

/* `style` is CSS of the page's own. */
void html_open(FILE *stream, const char *title, const char *style);
void html_close(FILE *stream);
/* Safe in an element and in a quoted attribute, of XML too. */
void html_text(FILE *stream, const char *text);
/* `tag` may have attributes. */
void html_element(FILE *stream, const char *tag, const char *text);

#endif
