/* performance.h - where a watched rank's time has gone, and what it has sent. fabdiag-watch(1)
 * describes the JSON, which reports and the live view share. */
#ifndef FABDIAG_RESULTS_PERFORMANCE_H
#define FABDIAG_RESULTS_PERFORMANCE_H

#include "fabdiag/protocol/watch_page.h"
#include "fabdiag/util/memory.h"
#include "fabdiag/util/text.h"

enum {
    MOST_AWAITED = 4
};

struct awaited_rank {
    int rank;
    double seconds;
};

struct performance {
    int rank; /* these two are not in its JSON */
    const char *host;
    double elapsed_s;
    double waited_s;
    double worked_s;                           /* without its waits for a CPU */
    double steady_work_s;                      /* and without what has happened only once or so */
    int64_t waits;                             /* that were long enough to be timed */
    struct awaited_rank awaited[MOST_AWAITED]; /* the longest first; 0 seconds is none */
    int64_t sizes[WATCH_SIZES];
    int64_t retries;
    int64_t registrations;
};

struct performances {
    ARRAY(struct performance) all;
};

/* Adds to the time for that rank, and keeps the longest. */
void performance_add_awaited(struct performance *performance, struct awaited_rank awaited);

json_t *performance_encode(const struct performance *performance);
struct performance performance_decode(const json_t *json, int rank, const char *host);

/* A table, with those that have worked most first. NULL gives the titles. */
void performances_sort(struct performances *performances);
struct phrase performance_line(const struct performance *performance);

#endif
