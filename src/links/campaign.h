/* campaign.h - the state of one `links` run. */
#ifndef FABDIAG_LINKS_CAMPAIGN_H
#define FABDIAG_LINKS_CAMPAIGN_H

#include "rail.h"

/* A case that has been queued, and the readings that its groups will give. */
struct errand {
    struct selected_case selected;
    int64_t number;
    const struct rail *rail;
    size_t first_pair;
    size_t pair_count;
    struct reading *alone; /* for a retest, in place of the pairs' first readings */
};

struct campaign {
    struct job *job;
    const struct links_request *request;
    struct event_sink sink;
    struct coordinator *run;
    json_t *started; /* the data of that event */
    int64_t start_ns;
    struct scenario_file *exercise;
    json_t *ends;     /* the name of each */
    json_t *tasks;    /* and its task */
    json_t *offers;   /* and its domains */
    json_t *hardware; /* and its first answer to INQUIRY_NIC_ERRORS */
    bool is_one_node;
    struct rail_list rails;
    ARRAY(struct errand *) errands;
};

/* rounds.c */

/* The sink for the run's events, which takes the readings out of them and passes them on. */
bool rounds_consume(void *campaign, const struct event *event);
/* False, like the next, if the run has been stopped. */
bool rounds_run(struct campaign *self, struct rail *rail);
bool rounds_measure_alone(void *campaign, const struct rail *rail, const struct pair *pair,
                          struct reading *reading);

/* findings.c */

/* `nic_errors` has job_inquire's answers, and `stopped` says why the run was; both may be NULL. */
json_t *findings_make(const struct campaign *self, const json_t *nic_errors, const char *stopped);

#endif
