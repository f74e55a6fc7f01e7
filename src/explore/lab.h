/* lab.h - runs the texts of scenarios on the job, many at once, and says how each ended. */
#ifndef FABDIAG_EXPLORE_LAB_H
#define FABDIAG_EXPLORE_LAB_H

#include "fabdiag/run/run.h"

struct specimen;

struct lab {
    struct coordinator *run;
    struct event_sink sink;
    json_t *started;                    /* the run's first event */
    ARRAY(struct specimen *) specimens; /* those that the run may still refer to */
    ARRAY(struct specimen *) pinned;    /* and those that it will until its end */
    size_t first_new;                   /* of the batch in hand */
    json_t *results;
    int64_t next_note_ns;
    bool has_stopped;
};

/* For run_open. */
struct event_sink lab_sink(struct lab *lab);
/* Queues the scenario, and takes over its text. */
void lab_add(struct lab *lab, const char *name, char *text);
/* Runs what is queued, and returns the results in order. The caller owns them. Some may be null,
 * once has_stopped is set. */
json_t *lab_run(struct lab *lab);
void lab_say(struct lab *lab, const char *format, ...) PRINTF_LIKE(2);
/* Whether nothing has been said for a while. */
bool lab_is_note_due(struct lab *lab);
/* After run_close. */
void lab_clear(struct lab *lab);

#endif
