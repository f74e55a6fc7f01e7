/* Who is a straggler, among ranks that are made up here. */
#include "fabdiag/watch/analysis/stragglers.h"

#include "tap.h"

/* The job has taken as long as its slowest rank. Returns the stragglers, as "2 0 ". */
static struct phrase named(const double *work_s, int count, int64_t waits)
{
    struct performances ranks = {0};
    double elapsed_s = 0;
    for (int rank = 0; rank < count; rank++)
        elapsed_s = LARGER(elapsed_s, work_s[rank]);
    for (int rank = 0; rank < count; rank++)
        ARRAY_PUSH(ranks.all, (struct performance){rank, "n1", elapsed_s, elapsed_s - work_s[rank],
                                                   work_s[rank], work_s[rank], .waits = waits});
    struct stragglers found = stragglers_find(&ranks);
    struct phrase text = {""};
    ARRAY_EACH(straggler, found.all)
        text_append(text.text, sizeof text.text, "%d ", straggler->rank);
    free(found.all.items);
    free(ranks.all.items);
    return text;
}

#define NAMED(waits, ...) \
    named((double[]){__VA_ARGS__}, COUNT_OF(((double[]){__VA_ARGS__})), waits).text

static void test_line(void)
{
    struct performance rank = {3,
                               "n2",
                               10,
                               8,
                               2,
                               .sizes = {[3] = 5, [10] = 4, [18] = 2},
                               .retries = 7,
                               .registrations = 9};
    for (int peer = 0; peer < 6; peer++)
        performance_add_awaited(&rank, (struct awaited_rank){peer, 0.1 * (peer + 1)});
    performance_add_awaited(&rank, (struct awaited_rank){3, 3.6});
    json_t *json = performance_encode(&rank);
    rank = performance_decode(json, 3, "n2");
    tap_text(performance_line(&rank).text,
             "    3 n2             2.00 s   8.00 s  80% 3 (50%) 5 (8%)           11 8/1K/256K      "
             "      7     9",
             "a rank's figures survive their JSON, and make a line");
    json_decref(json);
}

int main(void)
{
    tap_text(NAMED(50, 1, 1, 10, 1), "2 ", "ten times the work");
    tap_text(NAMED(50, 1, 10), "1 ", "one of two");
    tap_text(NAMED(50, 8, 1, 10, 1, 1), "2 0 ", "several, the worst first");
    tap_text(NAMED(50, 1, 1.9, 1.2, 1), "", "a balanced job");
    tap_text(NAMED(50, 0, 10, 10, 10), "", "workers whose manager only waits");
    tap_text(NAMED(50, 10, 10, 0, 0), "", "half of the ranks");
    tap_text(NAMED(2, 10, 10, 0, 0, 0), "", "a pair, while the rest sit in one barrier");
    tap_text(NAMED(50, 0.01, 0.01, 0.1, 0.01), "", "too little to matter");
    test_line();
    return tap_done();
}
