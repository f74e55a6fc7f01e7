/* replay.h - plays a recording into a snapshot. */
#ifndef FABDIAG_TUI_REPLAY_H
#define FABDIAG_TUI_REPLAY_H

#include "fabdiag/util/poller.h"
#include "recording.h"
#include "snapshot.h"

struct replay {
    struct recording recording;
    size_t played; /* events */
    double seconds;
    double speed;
    bool is_paused;
    int64_t advanced_ns;
    double damaged_seconds; /* of the last sample that could not be read, or 0 */
};

double replay_length(const struct replay *replay);
bool replay_is_at_end(const struct replay *replay);
/* The time of the first sample that has not been played and is not before `earliest`, or the end.
 */
double replay_next_sample(const struct replay *replay, double earliest);

/* Brings the snapshot to that time, forwards or back. */
void replay_seek(struct replay *replay, struct snapshot *snapshot, double seconds);
void replay_watch(const struct replay *replay, struct poller *poller);
/* By the real time that has passed. */
void replay_advance(struct replay *replay, struct snapshot *snapshot);

#endif
