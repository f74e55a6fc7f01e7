#include "fabdiag/results/performance.h"

#include <inttypes.h>
#include <math.h>

#define LINE "%5s %-12s %8s %8s %4s %-18s %8s %-15s %6s %5s"

void performance_add_awaited(struct performance *performance, struct awaited_rank awaited)
{
    struct awaited_rank *list = performance->awaited;
    size_t place = 0;
    while (place < MOST_AWAITED - 1 && list[place].seconds > 0 && list[place].rank != awaited.rank)
        place++;
    awaited.seconds += list[place].rank == awaited.rank ? list[place].seconds : 0;
    if (awaited.seconds <= list[place].seconds)
        return;
    for (; place && list[place - 1].seconds < awaited.seconds; place--)
        list[place] = list[place - 1];
    list[place] = awaited;
}

static double to_microsecond(double seconds)
{
    return round(seconds * 1e6) / 1e6;
}

json_t *performance_encode(const struct performance *performance)
{
    json_t *awaited = json_array();
    json_t *sizes = json_array();
    for (size_t i = 0; i < MOST_AWAITED && performance->awaited[i].seconds > 0; i++)
        json_array_append_new(awaited,
                              json_pack("{sisf}", "rank", performance->awaited[i].rank, "seconds",
                                        to_microsecond(performance->awaited[i].seconds)));
    for (size_t i = 0; i < WATCH_SIZES; i++)
        if (performance->sizes[i])
            json_array_append_new(sizes, json_pack("{sIsI}", "up_to", (json_int_t)1 << i, "count",
                                                   (json_int_t)performance->sizes[i]));
    return json_pack(
        "{sfsfsfsfsIsososIsI}", "elapsed_s", to_microsecond(performance->elapsed_s), "waited_s",
        to_microsecond(performance->waited_s), "worked_s", to_microsecond(performance->worked_s),
        "steady_work_s", to_microsecond(performance->steady_work_s), "waits",
        (json_int_t)performance->waits, "waited_for", awaited, "sizes", sizes, "retries",
        (json_int_t)performance->retries, "registrations", (json_int_t)performance->registrations);
}

/* A recording may hold any number. */
static double read_seconds(const json_t *json, const char *key)
{
    return fmin(fmax(json_get_real(json, key), 0), 1e9);
}

struct performance performance_decode(const json_t *json, int rank, const char *host)
{
    struct performance performance = {.rank = rank,
                                      .host = host,
                                      .elapsed_s = read_seconds(json, "elapsed_s"),
                                      .waited_s = read_seconds(json, "waited_s"),
                                      .worked_s = read_seconds(json, "worked_s"),
                                      .steady_work_s = read_seconds(json, "steady_work_s"),
                                      .waits = json_get_integer(json, "waits"),
                                      .retries = json_get_integer(json, "retries"),
                                      .registrations = json_get_integer(json, "registrations")};
    const json_t *entry = NULL;
    for (size_t i = 0; (entry = json_array_get(json_object_get(json, "waited_for"), i)); i++)
        performance_add_awaited(&performance,
                                (struct awaited_rank){(int)json_get_integer(entry, "rank"),
                                                      read_seconds(entry, "seconds")});
    for (size_t i = 0; (entry = json_array_get(json_object_get(json, "sizes"), i)); i++)
        performance.sizes[__builtin_ctzll((uint64_t)json_get_integer(entry, "up_to") |
                                          UINT64_C(1) << (WATCH_SIZES - 1))] =
            json_get_integer(entry, "count") & INT64_MAX / WATCH_SIZES;
    return performance;
}

static int busiest_first(const void *left, const void *right)
{
    const struct performance *a = left;
    const struct performance *b = right;
    return a->worked_s != b->worked_s ? COMPARE(b->worked_s, a->worked_s)
                                      : COMPARE(a->rank, b->rank);
}

void performances_sort(struct performances *performances)
{
    if (performances->all.count)
        qsort(performances->all.items, performances->all.count, sizeof *performances->all.items,
              busiest_first);
}

static struct phrase size_text(size_t size_class)
{
    static const char *const units[] = {"", "K", "M", "G"};
    return phrase("%d%s", 1 << size_class % 10, units[size_class / 10]);
}

/* The limits of the least, the median and the greatest. */
static struct phrase sizes_text(const int64_t *sizes, int64_t total)
{
    size_t marks[3] = {0};
    int64_t below = 0;
    for (size_t i = 0; i < WATCH_SIZES; below += sizes[i++]) {
        marks[0] = below ? marks[0] : i;
        marks[1] = below > total / 2 ? marks[1] : i;
        marks[2] = below == total ? marks[2] : i;
    }
    return total ? phrase("%s/%s/%s", size_text(marks[0]).text, size_text(marks[1]).text,
                          size_text(marks[2]).text)
                 : phrase("-");
}

/* As shares of all that it has waited. */
static struct phrase awaited_text(const struct performance *performance)
{
    struct phrase text = {""};
    for (size_t i = 0; i < 2; i++) {
        double share = performance->awaited[i].seconds / fmax(performance->waited_s, 1e-6);
        if (share >= 0.05)
            text_append(text.text, sizeof text.text, "%s%d (%.0f%%)", i ? " " : "",
                        performance->awaited[i].rank, fmin(share, 1) * 100);
    }
    return *text.text ? text : phrase("-");
}

struct phrase performance_line(const struct performance *performance)
{
    if (!performance)
        return phrase(LINE, "RANK", "HOST", "WORKED", "WAITED", "", "FOR RANK", "SENT",
                      "MIN/MID/MAX B", "RETRY", "REG");
    int64_t total = 0;
    for (size_t i = 0; i < WATCH_SIZES; i++)
        total += performance->sizes[i];
    double share = fmin(performance->waited_s / fmax(performance->elapsed_s, 1e-6), 1);
    return phrase(LINE, phrase("%d", performance->rank).text, performance->host,
                  phrase("%.2f s", performance->worked_s).text,
                  phrase("%.2f s", performance->waited_s).text, phrase("%.0f%%", share * 100).text,
                  awaited_text(performance).text, phrase("%" PRId64, total).text,
                  sizes_text(performance->sizes, total).text,
                  phrase("%" PRId64, performance->retries).text,
                  phrase("%" PRId64, performance->registrations).text);
}
