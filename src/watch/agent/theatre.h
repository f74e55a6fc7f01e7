/* theatre.h - a watched program as a run of one case, for viewers and a recording. */
#ifndef FABDIAG_WATCH_AGENT_THEATRE_H
#define FABDIAG_WATCH_AGENT_THEATRE_H

#include "fabdiag/watch/agent/watch.h"
#include "meeting.h"

struct theatre;

struct theatre *theatre_create(const struct watch_request *request, const struct meeting *meeting);
/* Ends the run. If the job `goes_on`, another task shows the rest. */
void theatre_free(struct theatre *self, const json_t *roster, bool goes_on, bool has_trouble);

void theatre_watch(struct theatre *self, struct poller *poller);
void theatre_pump(struct theatre *self);
bool theatre_has_viewers(const struct theatre *self);
/* Takes over the sample. The run starts once a process has an endpoint, and so a provider. */
void theatre_show(struct theatre *self, const json_t *roster, json_t *sample);
void theatre_note(struct theatre *self, const json_t *report);

#endif
