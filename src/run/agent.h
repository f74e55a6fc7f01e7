/* agent.h - the inside of a job, for the coordinator: one event loop that never blocks. */
#ifndef FABDIAG_RUN_AGENT_H
#define FABDIAG_RUN_AGENT_H

#include "fabdiag/control/viewers.h"
#include "fabdiag/interpret/mender.h"
#include "fabdiag/run/run.h"
#include "respondent.h"
#include "sampler.h"

struct job {
    struct job_options options;
    struct bootstrap bootstrap;
    json_t *bootstrap_reasons;
    struct tree *tree;
    struct supervisor *supervisor;
    struct leader *leader;
    struct sampler *sampler;
    struct respondent respondent;
    struct mender mender;
    struct poller poller;
    int signals;
    bool signals_ready;
    int signal_number;
    bool is_stopping;

    /* Only on the coordinator. */
    char **hosts; /* by task; NULL until it has joined */
    uint32_t joined_count;
    json_t *nodes;         /* once all have joined */
    json_t *task_settings; /* by host; see task_settings.h */
    json_t *avoided_hosts;
    struct frame_queue replies;
    struct frame_queue outcomes;
    struct frame_queue notes;
    struct viewers *viewers;
    bool is_broken;
    struct error breakage;
    const char *lost_host;
};

/* Sleeps until something happens, then deals with it. False once the job cannot go on. */
bool job_turn(struct job *job);
/* Why job_turn returned false. */
bool job_explain_stop(const struct job *job, struct error *error);

#endif
