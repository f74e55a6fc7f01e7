/* The table under a straggler's name. */
#include "fabdiag/report/watch.h"

#include "fabdiag/results/performance.h"

enum {
    MOST_AT_EACH_END = 8
};

static void print_row(FILE *stream, const struct performance *rank)
{
    text_print_safely(stream, performance_line(rank).text);
    fputc('\n', stream);
}

void watch_print_performance(FILE *stream, const json_t *report)
{
    struct performances ranks = {0};
    const json_t *entry = NULL;
    for (size_t i = 0; (entry = json_array_get(json_object_get(report, "ranks"), i)); i++)
        if (json_object_get(entry, "performance"))
            ARRAY_PUSH(ranks.all, performance_decode(json_object_get(entry, "performance"),
                                                     (int)json_get_integer(entry, "rank"),
                                                     json_get_text(entry, "host")));
    performances_sort(&ranks);
    size_t count = ranks.all.count;
    if (count)
        print_row(stream, NULL);
    for (size_t i = 0; i < count; i++) {
        if (i < MOST_AT_EACH_END || count - i <= MOST_AT_EACH_END)
            print_row(stream, &ranks.all.items[i]);
        else if (i == MOST_AT_EACH_END)
            fprintf(stream, "  and %zu between these, which --json lists\n",
                    count - 2 * (size_t)MOST_AT_EACH_END);
    }
    free(ranks.all.items);
}
