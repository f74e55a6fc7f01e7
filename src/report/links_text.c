/* A `links` report for the terminal, and as CSV. */
#include "links_sentences.h"

#include "fabdiag/results/link_grid.h"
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

void links_print_text(FILE *stream, const struct links_report *report)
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
    ARRAY_EACH(rail, report->rails.all) {
        struct link_grid grid = link_grid_of_rail(rail, SMALLER(link_grid_room(width), MOST_ROWS));
        if (rail->pairs.count)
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

static void print_measures(FILE *stream, const struct link_reading *reading, int source)
{
    double rate = reading->bytes_per_s[source];
    double latency = reading->latency_us;
    fprintf(stream, ",%s,%s", rate > 0 ? phrase("%.0f", rate).text : "",
            latency > 0 ? phrase("%.2f", latency).text : "");
}

static void print_row(FILE *stream, const struct rail *rail, const struct link_pair *pair,
                      int source)
{
    const char *fields[] = {json_item_text(rail->ends, pair->ends[source]),
                            json_item_text(rail->ends, pair->ends[!source]), rail->name,
                            link_pair_status(pair)};
    for (size_t field = 0; field < COUNT_OF(fields); field++) {
        fputs(field ? "," : "", stream);
        print_field(stream, fields[field]);
    }
    print_measures(stream, &pair->first, source);
    print_measures(stream, &pair->retest, source);
    fputc('\n', stream);
}

void links_print_csv(FILE *stream, const struct links_report *report)
{
    fputs("from,to,nic,status,bytes_per_s,latency_us,retest_bytes_per_s,retest_latency_us\n",
          stream);
    ARRAY_EACH(rail, report->rails.all)
        for (size_t i = 0; i < 2 * rail->pairs.count; i++)
            print_row(stream, rail, &rail->pairs.items[i / 2], (int)(i % 2));
}

char *links_render(links_form *form, const struct links_report *report)
{
    struct bytes text = {0};
    FILE *stream = memory_stream(&text.data, &text.size);
    form(stream, report);
    fclose(stream);
    return text.data;
}
