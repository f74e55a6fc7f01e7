/* explore.h - searches a provider for defects with random scenarios, and shrinks what it finds. */
#ifndef FABDIAG_EXPLORE_EXPLORE_H
#define FABDIAG_EXPLORE_EXPLORE_H

#include "fabdiag/results/explore.h"
#include "fabdiag/run/run.h"

enum subject {
    SUBJECT_RENDEZVOUS,
    SUBJECT_CANCEL,
    SUBJECT_TIMEOUT,
    SUBJECT_MR_CACHE,
    SUBJECT_ATOMIC,
    SUBJECT_COUNT,
};

/* By enum subject, then NULL. */
extern const char *const subject_names[];

struct explore_request {
    struct run_request run; /* with one provider, and neither a selection nor known defects */
    const struct params *params;
    const struct known_list *known; /* to steer away from */
    uint64_t seed;
    unsigned focus; /* a bit for each enum subject */
    int64_t duration_ns;
    uint64_t most_scenarios;
    bool stops_at_first; /* finding */
    const char *folder;  /* which exists */
    /* Called once the report is complete, before the run's view is waited for. Not called if the
     * run could not start. */
    void (*conclude)(void *context);
};

/* Whether every trigger of the list names only traits that exist. */
bool explore_check_known(const struct known_list *known, struct error *error);
/* Progress comes as notes, and `conclude` gets the sink's context. The report starts zeroed. */
enum run_end explore_run(struct job *job, const struct explore_request *request,
                         struct event_sink sink, struct explore_report *report,
                         struct error *error);

#endif
