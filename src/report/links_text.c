/* A `links` report for the terminal, and as CSV. */
#include "links_sentences.h"

#include "fabdiag/protocol/link_grid.h"
#include "fabdiag/util/file.h"
#include "fabdiag/util/memory.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    USUAL_WIDTH = 80,
    MOST_ROWS = 64,
};

struct page {
    FILE *stream;
    bool has_colour;
    size_t blanks; /* held back, so that no line ends in them */
};

static void write_cell(void *context, enum link_heat heat, const char *text)
{
    static const char *const colours[HEAT_COUNT] = {NULL,   "32",      "33",      "1;33",
                                                    "1;31", "1;37;41", "1;37;41", "1;37;45"};
    struct page *page = context;
    size_t length = strlen(text);
    while (length && text[length - 1] == ' ')
        length--;
    if (text_equal(text, "\n")) {
        fputc('\n', page->stream);
    } else if (length) {
        bool is_coloured = page->has_colour && colours[heat];
        fprintf(page->stream, "%*s%s", (int)page->blanks, "",
                is_coloured ? phrase("\033[%sm", colours[heat]).text : "");
        text_print_safely(page->stream, phrase("%.*s", (int)length, text).text);
        fputs(is_coloured ? "\033[0m" : "", page->stream);
    }
    page->blanks = (length ? 0 : page->blanks) + strlen(text) - length;
}

/* Takes over the sentences. */
static void print_paragraph(FILE *stream, json_t *sentences)
{
    for (size_t i = 0; i < json_array_size(sentences); i++) {
        text_print_safely(stream, json_item_text(sentences, i));
        fputc('\n', stream);
    }
    json_decref(sentences);
}

void links_print_text(FILE *stream, const json_t *report)
{
    const char *no_colour = getenv("NO_COLOR");
    struct page page = {stream, .has_colour = isatty(fileno(stream)) &&
                                              !text_equal(getenv("TERM"), "dumb") &&
                                              !(no_colour && *no_colour)};
    struct winsize window = {0};
    ioctl(fileno(stream), TIOCGWINSZ, &window);
    size_t width = window.ws_col ? window.ws_col : USUAL_WIDTH;
    print_paragraph(stream, json_pack("[o]", json_text(links_heading(report).text)));
    fputc('\n', stream);
    const json_t *nic = NULL;
    for (size_t i = 0; (nic = json_array_get(json_object_get(report, "nics"), i)); i++) {
        struct link_grid grid = link_grid_make(report, json_get_text(nic, "name"),
                                               SMALLER(link_grid_room(width), MOST_ROWS));
        if (json_get_integer(nic, "pairs"))
            link_grid_write(&grid, (struct grid_pen){write_cell, &page, width});
        free(grid.cells);
    }
    print_paragraph(stream, links_remarks(report));
    fputc('\n', stream);
    print_paragraph(stream, links_conclusions(report));
}

/* A spreadsheet would take text that starts like a formula for one, and some split at ";". */
static void print_field(FILE *stream, const char *text)
{
    struct bytes safe;
    FILE *draft = memory_stream(&safe.data, &safe.size);
    text_print_safely(draft, text);
    fclose(draft);
    char first = text[strspn(text, " ")];
    const char *quote = strpbrk(text, ",;\"") ? "\"" : "";
    fprintf(stream, "%s%s", quote, first && strchr("=+-@", first) ? "'" : "");
    for (const char *at = safe.data; *at; at++)
        fprintf(stream, *at == '"' ? "\"%c" : "%c", *at);
    fputs(quote, stream);
    free(safe.data);
}

static void print_measures(FILE *stream, const json_t *reading, int source)
{
    const json_t *measures = json_object_get(reading, "measures");
    double rate = json_get_real(measures, source ? "backward_bytes_per_s" : "forward_bytes_per_s");
    double latency = json_get_real(measures, "latency_us");
    fprintf(stream, ",%s,%s", rate > 0 ? phrase("%.0f", rate).text : "",
            latency > 0 ? phrase("%.2f", latency).text : "");
}

void links_print_csv(FILE *stream, const json_t *report)
{
    const json_t *pair = NULL;
    fputs("from,to,nic,status,bytes_per_s,latency_us,retest_bytes_per_s,retest_latency_us\n",
          stream);
    for (size_t i = 0; (pair = json_array_get(json_object_get(report, "pairs"), i / 2)); i++) {
        const json_t *hosts = json_object_get(pair, "hosts");
        int source = (int)(i % 2);
        const char *fields[] = {json_item_text(hosts, source), json_item_text(hosts, !source),
                                json_get_text(pair, "nic"), json_get_text(pair, "status")};
        for (size_t field = 0; field < COUNT_OF(fields); field++) {
            fputs(field ? "," : "", stream);
            print_field(stream, fields[field]);
        }
        print_measures(stream, pair, source);
        print_measures(stream, json_object_get(pair, "retest"), source);
        fputc('\n', stream);
    }
}
