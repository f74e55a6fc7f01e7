/* viewers.h - the viewers of a run. Each gets every event from the start, at its own pace, and of
 * the samples only the latest. So one that does not read costs a little memory and no time. */
#ifndef FABDIAG_CONTROL_VIEWERS_H
#define FABDIAG_CONTROL_VIEWERS_H

#include "fabdiag/params/job_options.h"
#include "fabdiag/protocol/intervention.h"
#include "fabdiag/results/event.h"
#include "fabdiag/util/poller.h"

struct viewers;

/* Adds the job's own viewer, if it has one. */
struct viewers *viewers_create(const struct job_options *options);
/* Gives the viewers a moment to take the last events, and removes the run file. Accepts NULL. */
void viewers_free(struct viewers *viewers);

/* Opens the port for `top` and writes the run file. It names that command and process. */
bool viewers_invite(struct viewers *viewers, bool across_nodes, const char *command, pid_t process,
                    struct error *error);

void viewers_tell(struct viewers *viewers, const struct event *event);
/* Viewers that come later get only its verdict. */
void viewers_forget_case(struct viewers *viewers, int64_t case_number);
void viewers_watch(struct viewers *viewers, struct poller *poller);
void viewers_pump(struct viewers *viewers);

bool viewers_is_present(const struct viewers *viewers);
bool viewers_has_own_viewer(const struct viewers *viewers);
/* The keys of the ranks that viewers are looking at. */
json_t *viewers_focus(const struct viewers *viewers);
/* What a viewer has asked for; false if nothing waits. */
bool viewers_next_request(struct viewers *viewers, struct intervention *intervention);

#endif
