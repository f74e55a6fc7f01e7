/* discovery.h - how the tasks of a job find each other without PMI, which belongs to the program.
 * One becomes the hub: it listens, and says where in a private file in the folder of the run files.
 * The others read that and connect. If the hub goes, another takes its place. */
#ifndef FABDIAG_WATCH_AGENT_DISCOVERY_H
#define FABDIAG_WATCH_AGENT_DISCOVERY_H

#include "fabdiag/control/acceptor.h"
#include "fabdiag/params/params.h"

#include <sys/types.h>

struct discovery {
    const struct params *params;
    uint32_t task;
    uint32_t task_count; /* 0 if the launcher does not tell */
    char *path;          /* NULL if this is the only task, or there is no folder or job name */
    struct phrase token;
    struct acceptor *acceptor; /* the hub's */
};

/* `purpose` tells apart the hubs of different commands in one job. */
void discovery_init(struct discovery *discovery, const struct params *params, const char *purpose,
                    pid_t task_process);
void discovery_clear(struct discovery *discovery);

/* A channel to the hub, or NULL. */
struct channel *discovery_join(struct discovery *discovery);
/* Makes this task the hub. Unless it `replaces` another, it fails with an empty error if the file
 * exists. */
bool discovery_announce(struct discovery *discovery, bool replaces, struct error *error);
/* Whether another hub has put its file in this one's place. */
bool discovery_is_replaced(const struct discovery *discovery);
/* Removes the file, which would be left if the job were killed. For when all have joined. */
void discovery_remove_file(const struct discovery *discovery);
/* Stops being the hub. */
void discovery_close(struct discovery *discovery);

#endif
