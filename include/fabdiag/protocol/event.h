/* event.h - the one stream of events that a run produces, and that every report is made from.
 * The data is JSON, with the fields that fabdiag-results(5) describes. */
#ifndef FABDIAG_PROTOCOL_EVENT_H
#define FABDIAG_PROTOCOL_EVENT_H

#include "fabdiag/util/json.h"

enum event_kind {
    EVENT_RUN_STARTED,  /* what is being tested and where, and "total" */
    EVENT_CASE_STARTED, /* "id" and "provider"; cases overlap, so these come early */
    EVENT_CASE_ENDED,   /* one of the results' "cases"; always in order */
    EVENT_RUN_ENDED,    /* "summary", "seconds", "defects", and "stopped" if it was cut short */
};

struct event {
    enum event_kind kind;
    json_t *data; /* borrowed; a consumer may keep a reference */
};

struct event_sink {
    /* False means that the output is gone, and the run should stop. */
    bool (*consume)(void *context, const struct event *event);
    void *context;
};

#endif
