/* model.h - what a run's events have told so far. They may come from any file, so nothing in them
 * is taken for granted. A zeroed model has heard nothing. */
#ifndef FABDIAG_TUI_MODEL_H
#define FABDIAG_TUI_MODEL_H

#include "fabdiag/protocol/event.h"
#include "fabdiag/util/memory.h"

enum case_stage {
    CASE_PLANNED,
    CASE_RUNNING,
    CASE_STOPPED,
    CASE_ENDED,
};

/* Each JSON value is NULL until its event has come. */
struct model_case {
    enum case_stage stage;
    double started_seconds;
    json_t *plan;
    json_t *start;
    json_t *source;
    json_t *sampled; /* what the last sample that knew of it said */
    json_t *result;
};

enum verdict {
    VERDICT_PASS,
    VERDICT_FAIL,
    VERDICT_SKIP,
    VERDICT_KNOWN,
    VERDICT_COUNT,
};

/* By enum verdict, then NULL. */
extern const char *const verdict_names[];

struct model {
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
    ARRAY(struct model_case) cases;
    ARRAY(int64_t) running; /* the earliest first */
    int64_t last_started;
    size_t ended;
    size_t tallies[VERDICT_COUNT];
    ARRAY(double) throughput; /* in bytes a second, for each of the latest samples */
};

void model_apply(struct model *model, const struct event *event);
/* For a sample that is passed over without being read. */
void model_add_throughput(struct model *model, double bytes_per_s);
void model_clear(struct model *model);

/* NULL if there is no such case. */
const struct model_case *model_case(const struct model *model, int64_t number);
enum verdict model_verdict(const struct model_case *entry); /* VERDICT_COUNT if it has none */
/* What the latest sample says of the case as a whole, or NULL. */
const json_t *model_sampled_now(const struct model *model, int64_t number);
const json_t *model_rows(const struct model *model);
/* One of the latest sample's totals. */
double model_total(const struct model *model, const char *name);

#endif
