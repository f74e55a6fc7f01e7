/* worker_handle.h - one worker process in the care of this agent, from its start to its dismissal.
 * It relays between the process and its leader, and turns a crash or a hang into a FRAME_FAULT. */
#ifndef FABDIAG_SUPERVISE_WORKER_HANDLE_H
#define FABDIAG_SUPERVISE_WORKER_HANDLE_H

#include "fabdiag/control/tree.h"
#include "fabdiag/supervise/fork_server.h"
#include "fabdiag/supervise/observer.h"
#include "watchdog.h"

struct worker_handle {
    struct list_link link;
    struct tree *tree;
    struct fork_server *fork_server;
    struct frame_address leader;
    uint32_t number; /* by which the fork server knows it */
    pid_t id;
    int first_rank;
    int rank_count;
    int64_t watchdog_ns;
    int64_t created_ns;

    struct channel *channel;
    struct page *pages;
    struct watchdog *watchdogs;
    struct observer *observers;
    struct output log;
    struct output backtrace;
    int64_t cpu_wait_ns;
    uint64_t operations_ended;

    bool is_frozen;
    bool is_being_killed;
    bool was_killed;   /* by a step or by hand, not by the dismissal */
    bool has_had_step; /* so its set-up is over */
    bool is_replaced;  /* by a restart */
    bool has_crashed;
    bool has_exited;
    bool has_faulted;
    json_t *fault;       /* a hang, while its backtrace is on the way */
    json_t *last_state;  /* set by the dismissal */
    int64_t deadline_ns; /* for either */
};

/* `request` is the body of a FRAME_SPAWN. */
struct worker_handle *worker_handle_create(struct tree *tree, struct fork_server *fork_server,
                                           struct frame_address leader, uint32_t number,
                                           const json_t *request);
/* Removes what the process left in /dev/shm, so it must be dead by now. */
void worker_handle_free(struct worker_handle *worker);

void worker_handle_obey(struct worker_handle *worker, const struct frame *frame);
void worker_handle_take_packet(struct worker_handle *worker, struct fork_server_packet packet);
void worker_handle_watch(struct worker_handle *worker, struct poller *poller);
/* False once it has been dismissed and has said so; it is then to be freed. */
bool worker_handle_pump(struct worker_handle *worker);
/* The clock of its pages. */
uint32_t worker_handle_age_ms(const struct worker_handle *worker);
/* Runs the watchdog, for which this much time has passed, and sends the status. */
void worker_handle_tick(struct worker_handle *worker, int64_t interval_ns);

#endif
