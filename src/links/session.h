/* session.h - the state of one `links` run. */
#ifndef FABDIAG_LINKS_SESSION_H
#define FABDIAG_LINKS_SESSION_H

#include "fabdiag/links/links.h"
#include "rail.h"

/* A case that has been queued, and the readings that its groups will give. */
struct queued_case {
    struct selected_case selected;
    int64_t number;
    const struct rail *rail;
    size_t first_pair;
    size_t pair_count;
    struct link_reading *alone; /* for a retest, in place of the pairs' first readings */
};

struct links_session {
    struct job *job;
    const struct links_request *request;
    struct event_sink sink;
    struct coordinator *run;
    int64_t start_ns;
    struct scenario_file *scenario;
    struct links_report *report; /* so far */
    json_t *tasks;               /* of each of the report's hosts */
    json_t *offers;              /* and its domains */
    json_t *hardware;            /* and its first answer to INQUIRY_NIC_ERRORS */
    ARRAY(struct queued_case *) cases;
};

/* rounds.c */

/* The sink for the run's events, which takes the readings out of them and passes them on. */
bool rounds_consume(void *session, const struct event *event);
/* False, like the next, if the run has been stopped. */
bool rounds_run(struct links_session *self, struct rail *rail);
bool rounds_measure_alone(void *session, const struct rail *rail, const struct link_pair *pair,
                          struct link_reading *reading);

/* report.c */

/* `nic_errors` has job_inquire's answers, and `stopped` says why the run was; both may be NULL. */
void links_report_finish(const struct links_session *self, json_t *nic_errors, const char *stopped);

#endif
