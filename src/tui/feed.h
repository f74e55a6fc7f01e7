/* feed.h - the inside of a feed. It has either a channel or a replay. */
#ifndef FABDIAG_TUI_FEED_INSIDE_H
#define FABDIAG_TUI_FEED_INSIDE_H

#include "fabdiag/protocol/frame.h"
#include "fabdiag/protocol/intervention.h"
#include "fabdiag/tui/feed.h"
#include "replay.h"

struct feed {
    struct channel *channel;
    int64_t heard_ns;
    struct replay *replay;
};

/* These accept NULL. */
void feed_watch(struct feed *feed, struct poller *poller);
/* Applies what has come, or what is due. */
void feed_pump(struct feed *feed, struct snapshot *snapshot);
/* Whether there is a run to hear an intervention. */
bool feed_is_live(const struct feed *feed);
void feed_send(struct feed *feed, struct intervention intervention);

#endif
