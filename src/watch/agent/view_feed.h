/* view_feed.h - a watched program as a run of one case, for viewers and a recording. */
#ifndef FABDIAG_WATCH_AGENT_VIEW_FEED_H
#define FABDIAG_WATCH_AGENT_VIEW_FEED_H

#include "discovery.h"
#include "fabdiag/watch/agent/watch.h"

struct view_feed;

struct view_feed *view_feed_create(const struct watch_request *request,
                                   const struct discovery *discovery);
/* Ends the run. If the job `goes_on`, another task shows the rest. */
void view_feed_free(struct view_feed *self, const json_t *table, bool goes_on, bool has_trouble);

void view_feed_watch(struct view_feed *self, struct poller *poller);
void view_feed_pump(struct view_feed *self);
bool view_feed_has_viewers(const struct view_feed *self);
/* Takes over the sample. The run starts once a process has an endpoint or has started MPI. */
void view_feed_show(struct view_feed *self, const json_t *table, json_t *sample);
void view_feed_note(struct view_feed *self, const json_t *report);
/* The keys of the ranks that viewers have selected, as an array that the caller owns. */
json_t *view_feed_focus(const struct view_feed *self);

#endif
