/* meeting.h - how the tasks of a job find each other without PMI, which belongs to the program.
 * One becomes the hub: it listens, and says where in a private file in the folder of the run files.
 * The others read that and connect. If the hub goes, another takes its place. */
#ifndef FABDIAG_WATCH_AGENT_MEETING_H
#define FABDIAG_WATCH_AGENT_MEETING_H

#include "fabdiag/control/gate.h"
#include "fabdiag/params/params.h"

#include <sys/types.h>

struct meeting {
    const struct params *params;
    uint32_t task;
    uint32_t task_count; /* 0 if the launcher does not tell */
    char *path;          /* NULL if there is nobody to meet, or no way to */
    struct phrase token;
    struct gate *gate; /* the hub's */
};

/* `purpose` keeps apart the meetings of one job. */
void meeting_init(struct meeting *meeting, const struct params *params, const char *purpose,
                  pid_t task_process);
void meeting_clear(struct meeting *meeting);

/* A channel to the hub, or NULL. */
struct channel *meeting_join(struct meeting *meeting);
/* Makes this task the hub. Unless it `succeeds` another, that fails if the file is there, and the
 * error is then empty. */
bool meeting_host(struct meeting *meeting, bool succeeds, struct error *error);
/* Whether another hub has put its file in this one's place. */
bool meeting_is_usurped(const struct meeting *meeting);
/* Removes the file, which would be left if the job were killed. For when all have joined. */
void meeting_withdraw_notice(const struct meeting *meeting);
/* Stops being the hub. */
void meeting_adjourn(struct meeting *meeting);

#endif
