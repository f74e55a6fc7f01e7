/* event.h - the one stream of events that a run produces. Every report, the recording and the live
 * view are made from it. fabdiag-recording(5) describes the data. */
#ifndef FABDIAG_RESULTS_EVENT_H
#define FABDIAG_RESULTS_EVENT_H

#include "fabdiag/util/json.h"

enum event_kind {
    EVENT_RUN_STARTED,   /* what is being tested and where, and "total" */
    EVENT_CASES_PLANNED, /* "cases", which get the next numbers */
    EVENT_CASE_STARTED,  /* cases overlap, so these come early */
    EVENT_CASE_STOPPED,  /* its result follows once the earlier cases have theirs */
    EVENT_CASE_ENDED,    /* one of the results' "cases"; always in order */
    EVENT_HOLD,          /* "held" */
    EVENT_NOTE,          /* "text", for people */
    EVENT_LINKS,         /* part of what `links` will report, and at last all of it */
    EVENT_SAMPLE,        /* see sample.h; only while somebody watches */
    /* "summary", "seconds", "defects", and "stopped" if it was cut short. A case that is run again
     * by hand can bring more events, and another of these. */
    EVENT_RUN_ENDED,
    EVENT_KIND_COUNT,
};

enum {
    NO_CASE = -1,
    EVENT_LATEST_SECONDS = 1000 * 1000 * 1000, /* which still fit in nanoseconds */
};

struct event {
    enum event_kind kind;
    json_t *data; /* borrowed; a consumer may keep a reference */
    int64_t case_number;
    double seconds; /* since the run started */
};

struct event_sink {
    /* False means that the output is gone, and the run should stop. */
    bool (*consume)(void *context, const struct event *event);
    void *context;
};

#define RECORDING_FORMAT "fabdiag-recording/1"

/* By enum event_kind, then NULL. */
extern const char *const event_names[];

/* One line of JSON, without its end. The caller frees it. */
char *event_encode(const struct event *event);
/* The event's data is borrowed from `object`. False if that is no event. One of a kind that a later
 * version has added is EVENT_KIND_COUNT. */
bool event_decode(const json_t *object, struct event *event);

#endif
