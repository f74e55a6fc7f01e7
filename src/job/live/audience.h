/* audience.h - the viewers of a run. Each gets every event from the start, at its own pace, and of
 * the samples only the latest. So one that does not read costs a little memory and no time. */
#ifndef FABDIAG_JOB_LIVE_AUDIENCE_H
#define FABDIAG_JOB_LIVE_AUDIENCE_H

#include "fabdiag/job/job.h"
#include "fabdiag/protocol/event.h"
#include "fabdiag/protocol/intervention.h"
#include "fabdiag/util/poller.h"

struct audience;

/* Seats the job's own viewer, if it has one. */
struct audience *audience_create(const struct job_options *options);
/* Gives the viewers a moment to take the last events, and removes the run file. Accepts NULL. */
void audience_free(struct audience *audience);

/* Opens the port for `top` and writes the run file. It names that command and process. */
bool audience_invite(struct audience *audience, bool across_nodes, const char *command,
                     pid_t process, struct error *error);

void audience_tell(struct audience *audience, const struct event *event);
/* Viewers that come later get only its verdict. */
void audience_forget_case(struct audience *audience, int64_t case_number);
void audience_watch(struct audience *audience, struct poller *poller);
void audience_pump(struct audience *audience);

bool audience_is_present(const struct audience *audience);
bool audience_has_own_viewer(const struct audience *audience);
/* The keys of the ranks that viewers are looking at. */
json_t *audience_focus(const struct audience *audience);
/* What a viewer has asked for; false if nothing waits. */
bool audience_next_request(struct audience *audience, struct intervention *intervention);

#endif
