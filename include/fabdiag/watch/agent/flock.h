/* flock.h - the watched processes of one task, as their pages show them. */
#ifndef FABDIAG_WATCH_AGENT_FLOCK_H
#define FABDIAG_WATCH_AGENT_FLOCK_H

#include "fabdiag/params/params.h"
#include "fabdiag/protocol/annex.h"
#include "fabdiag/supervise/observer.h"
#include "fabdiag/util/memory.h"

#include <sys/types.h>

enum fate {
    FATE_RUNNING,
    FATE_STOPPED,
    FATE_ENDED,
    FATE_DIED,
    FATE_TERMINATED, /* with the job, so it is described as it was just before */
    FATE_SILENT,     /* its agent does not answer */
};

/* By enum fate, then NULL. */
extern const char *const fate_names[];

struct process {
    pid_t id;
    struct watched_page *watched;
    struct observer observer;
    enum fate fate;
    int signal_number; /* that it died of, where that is known */
    int64_t started_ns;
    int64_t gone_ns;
    uint32_t now_ms;          /* stands still once it has gone */
    uint64_t calls_before[2]; /* at the starts of the last second and of this one */
    uint32_t counted_ms[2];
};

/* A zeroed one is empty. */
struct flock {
    ARRAY(struct process) processes;
    json_t *ranks;  /* as the hub has told: by the key of a process, or by a name */
    json_t *wanted; /* the set of those that it is yet to be asked for */
    json_t *nics;
    int64_t sampled_ns;
    int64_t terminated_ns; /* when the job was told to end, or 0 */
};

void flock_clear(struct flock *flock);
/* Takes the pages that have come to the socket. */
void flock_admit(struct flock *flock, int socket);
/* Sets the pages' clocks, and sees which processes have gone. */
void flock_tick(struct flock *flock);
/* For the one process whose wait status is known. */
void flock_note_end(struct flock *flock, pid_t id, int status);
void flock_note_termination(struct flock *flock);
void flock_signal(const struct flock *flock, int number);
/* For a job that fabdiag has ended: what providers leave of a process that is killed. */
void flock_remove_leftovers(const struct flock *flock);

/* state.c */

struct phrase process_key(const struct process *process);
struct phrase name_key(uint64_t name);
/* What the hub needs to judge progress; or `in_full`, to explain a stall. */
json_t *process_state(const struct process *process, bool in_full);

/* rows.c */

/* For the live view. Processes that have no rank yet are left out. */
json_t *flock_sample(struct flock *flock, const struct params *params);

static inline bool fate_is_gone(enum fate fate)
{
    return fate >= FATE_ENDED && fate <= FATE_TERMINATED;
}

#endif
