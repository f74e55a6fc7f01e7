/* coordinator.h - the state of a run, which run.c opens and closes, coordinator.c drives and
 * view_control.c lets viewers change. */
#ifndef FABDIAG_RUN_COORDINATOR_H
#define FABDIAG_RUN_COORDINATOR_H

#include "preparation.h"
#include "shown_request.h"

#include "fabdiag/results/results.h"

/* A case on a provider. */
struct entry {
    uint32_t number;
    const struct selected_case *selected; /* NULL once it has been forgotten */
    json_t *provider;
    json_t *groups; /* NULL leaves them to the placement */
    struct preparation preparation;
    struct dispatch dispatch;
    json_t *results; /* of the rounds that have ended */
    bool is_prepared;
    bool is_running;
    bool is_done;
    bool was_repeated;
    const char *disturbance; /* what was done to it by hand before it started, or NULL */
    double load;             /* its share of what the busiest node can bear */
};

struct view_control {
    bool is_held;
    bool may_start_one; /* although held */
    bool is_polling;
    bool discards_sample;
    int64_t last_poll_ns; /* 0 while nobody watches */
    int64_t next_poll_ns;
};

struct coordinator {
    struct preparer preparer;
    struct job *job;
    const struct run_request *request;
    struct shown_request shown;
    json_t *profiles;
    struct event_sink sink;
    int64_t start_ns;
    ARRAY(struct entry *) entries; /* by number */
    ARRAY(struct entry *) queue;   /* in the order in which they start and are reported */
    size_t started;
    size_t reported;
    size_t running;
    double load;
    double memory_bytes;
    struct view_control view_control;
    const struct scenario_file *last_source; /* that an event has carried */
    struct verdict_counts summary;
    json_t *defects;
    enum run_end end;
    bool is_over;
    struct error *error;
};

struct entry *coordinator_queue(struct coordinator *self, const struct selected_case *selected,
                                json_t *provider);
/* Tells the consumers of the cases from that number on. */
void coordinator_announce(struct coordinator *self, size_t first);
/* Queues the case once more, to start next. */
struct entry *coordinator_repeat(struct coordinator *self, struct entry *original);

/* view_control.c */

/* Lets `top` find the run, and holds it if it is to start held. */
void view_control_start(struct coordinator *self);
/* Does what viewers have asked for, and passes on the leaders' notes. True if there was anything.
 */
bool view_control_obey(struct coordinator *self);
/* Before each turn of the job: emits the sample that has come, and asks for the next when it is
 * due. */
void view_control_sample(struct coordinator *self);
/* Emits a sample of this moment, if anybody watches. */
void view_control_sample_now(struct coordinator *self);

#endif
