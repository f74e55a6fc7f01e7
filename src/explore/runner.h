/* runner.h - runs the texts of scenarios on the job, many at once, and says how each ended. */
#ifndef FABDIAG_EXPLORE_RUNNER_H
#define FABDIAG_EXPLORE_RUNNER_H

#include "fabdiag/run/run.h"

struct queued_case;

struct runner {
    struct coordinator *run;
    struct event_sink sink;
    json_t *started;                    /* the run's first event */
    ARRAY(struct queued_case *) cases;  /* those that the run may still refer to */
    ARRAY(struct queued_case *) pinned; /* and those that it will until its end */
    size_t first_new;                   /* of the round in hand */
    json_t *results;
    int64_t next_note_ns;
    bool has_stopped;
};

/* For run_open. */
struct event_sink runner_sink(struct runner *runner);
/* Queues the scenario, and takes over its text. */
void runner_add(struct runner *runner, const char *name, char *text);
/* Runs what is queued, and returns the results in order. The caller owns them. Some may be null,
 * once has_stopped is set. */
json_t *runner_run(struct runner *runner);
void runner_say(struct runner *runner, const char *format, ...) PRINTF_LIKE(2);
/* Whether nothing has been said for a while. */
bool runner_is_note_due(struct runner *runner);
/* After run_close. */
void runner_clear(struct runner *runner);

#endif
