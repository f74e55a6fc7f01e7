/* snapshot.h - what a run's events have told so far. They may come from any file, so nothing in
 * them is taken for granted. A zeroed snapshot has heard nothing. */
#ifndef FABDIAG_TUI_SNAPSHOT_H
#define FABDIAG_TUI_SNAPSHOT_H

#include "fabdiag/results/event.h"
#include "fabdiag/results/results.h"
#include "fabdiag/util/memory.h"

enum case_stage {
    CASE_PLANNED,
    CASE_RUNNING,
    CASE_STOPPED,
    CASE_ENDED,
};

/* Each JSON value is NULL until its event has come. */
struct snapshot_case {
    enum case_stage stage;
    double started_seconds;
    const char *id, *provider; /* borrowed from the plan */
    enum verdict verdict;
    json_t *plan;
    json_t *start;
    json_t *source;
    json_t *sampled; /* what the last sample that knew of it said */
    json_t *result;
};

struct snapshot {
    json_t *run;
    json_t *ending; /* NULL again if a case is rerun after it */
    json_t *sample;
    json_t *last_source;
    json_t *note;
    json_t *links; /* the report of a `links` run, so far */
    uint64_t sample_count;
    uint64_t note_count;
    double seconds;
    double last_end_seconds;
    bool is_held;
    ARRAY(struct snapshot_case) cases;
    ARRAY(int64_t) running; /* the earliest first */
    int64_t last_started;
    size_t ended;
    size_t tallies[VERDICT_KNOWN + 1];
    ARRAY(double) throughput; /* in bytes a second, for each of the latest samples */
};

void snapshot_apply(struct snapshot *snapshot, const struct event *event);
/* For a sample that is passed over without being read. */
void snapshot_add_throughput(struct snapshot *snapshot, double bytes_per_s);
void snapshot_clear(struct snapshot *snapshot);

/* NULL if there is no such case. */
const struct snapshot_case *snapshot_case(const struct snapshot *snapshot, int64_t number);

/* What the latest sample says of the case as a whole, or NULL. */
const json_t *snapshot_sampled_now(const struct snapshot *snapshot, int64_t number);
const json_t *snapshot_rows(const struct snapshot *snapshot);
/* One of the latest sample's totals. */
double snapshot_total(const struct snapshot *snapshot, const char *name);

#endif
