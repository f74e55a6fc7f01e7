#include "html.h"

#include "fabdiag/util/text.h"

#include <string.h>

void html_text(FILE *stream, const char *text)
{
    for (; *text; text++) {
        /* XML has no way at all to write U+FFFE and U+FFFF. */
        if (text_starts_with(text, "\xef\xbf\xbe") || text_starts_with(text, "\xef\xbf\xbf")) {
            fputc('?', stream);
            text += 2;
        } else if (text[0] == '\xc2' && (unsigned char)text[1] >= 0x80 &&
                   (unsigned char)text[1] < 0xa0) {
            fputc('?', stream); /* a control character too */
            text++;
        } else if (strchr("<>&\"'", *text))
            fprintf(stream, "&#%d;", *text);
        else
            fputc((unsigned char)*text < ' ' && *text != '\n' ? '?' : *text, stream);
    }
}

void html_element(FILE *stream, const char *tag, const char *text)
{
    fprintf(stream, "<%s>", tag);
    html_text(stream, text);
    fprintf(stream, "</%.*s>\n", (int)strcspn(tag, " "), tag);
}

void html_open(FILE *stream, const char *title, const char *style)
{
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width\">\n",
          stream);
    html_element(stream, "title", title);
    fprintf(stream,
            "<style>\n"
            "body { font: 15px/1.5 system-ui, sans-serif; margin: 2em; color: #1c1c1c; background: "
            "#fff }\n"
            "table { border-collapse: collapse; font-variant-numeric: tabular-nums }\n"
            "th, td { padding: 0.15em 0.6em; text-align: left }\n"
            "%s</style>\n",
            style);
    html_element(stream, "h1", title);
}

void html_close(FILE *stream)
{
    fputs("</html>\n", stream);
}
