/* processes.h - the watched processes of one task, as their pages show them. */
#ifndef FABDIAG_WATCH_AGENT_PROCESSES_H
#define FABDIAG_WATCH_AGENT_PROCESSES_H

#include "fabdiag/params/params.h"
#include "fabdiag/protocol/watch_page.h"
#include "fabdiag/supervise/observer.h"
#include "fabdiag/unwind/call_site.h"
#include "fabdiag/watch/analysis/job.h"

#include <sys/types.h>

/* By enum watched_status, then NULL. */
extern const char *const watched_status_names[];

struct process {
    pid_t id;
    struct watch_page *watched;
    struct observer observer;
    struct mapped_files files; /* as they were when it sent its page */
    enum watched_status status;
    int signal_number; /* that it died of, where that is known */
    int64_t started_ns;
    int64_t gone_ns;
    uint32_t now_ms;          /* stands still once it has gone */
    uint64_t calls_before[2]; /* at the starts of the last second and of this one */
    uint32_t counted_ms[2];
};

/* A zeroed one is empty. */
struct watched_processes {
    ARRAY(struct process) all;
    json_t *ranks;  /* from the hub, by a process's key or an endpoint's name */
    json_t *wanted; /* the keys and names to ask the hub about */
    json_t *nics;
    int64_t sampled_ns;
    int64_t terminated_ns; /* when the job was told to end, or 0 */
};

void processes_clear(struct watched_processes *processes);
/* Takes the pages that have come to the socket. */
void processes_admit(struct watched_processes *processes, int socket);
/* Sets the pages' clocks, and sees which processes have gone. */
void processes_tick(struct watched_processes *processes);
/* For the one process whose wait status is known. */
void processes_note_end(struct watched_processes *processes, pid_t id, int status);
void processes_note_termination(struct watched_processes *processes);
/* For the hub: how the task's program has ended, from its wait status. NULL if the pages of its
 * processes already show that. The caller owns it. */
json_t *processes_describe_unseen(const struct watched_processes *processes, pid_t program,
                                  int status);
void processes_signal(const struct watched_processes *processes, int number);
/* After fabdiag has ended the job, removes the files that providers have left behind. */
void processes_remove_leftovers(const struct watched_processes *processes);

/* state.c */

struct phrase process_key(const struct process *process);
struct phrase name_key(uint64_t name);
/* What the hub needs to judge progress; or `in_full`, to explain a stall. */
json_t *process_state(const struct process *process, bool in_full);

/* rows.c */

/* For the live view. Processes that have no rank yet are left out. */
json_t *processes_sample(struct watched_processes *processes, const struct params *params);

#endif
