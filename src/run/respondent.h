/* respondent.h - a question that the coordinator puts to one task of every node. */
#ifndef FABDIAG_RUN_RESPONDENT_H
#define FABDIAG_RUN_RESPONDENT_H

#include "fabdiag/run/job.h"
#include "fabdiag/supervise/supervisor.h"

struct respondent {
    bool owes_answer;
    enum inquiry question;
    json_t *nics; /* as last read */
};

void respondent_take(struct respondent *self, const struct frame *frame, struct tree *tree,
                     const struct params *params);
/* A profile and facts have to wait until libfabric has been loaded. */
void respondent_advance(struct respondent *self, struct tree *tree,
                        const struct fork_server *fork_server);
void respondent_clear(struct respondent *self);

/* What sets nodes apart, from job_inquire's profiles; see "differences" in fabdiag-results(5). */
json_t *profiles_compare(const json_t *profiles, const json_t *nodes);

#endif
