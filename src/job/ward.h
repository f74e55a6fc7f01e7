/* ward.h - one worker process in the care of this agent, from its start to its dismissal.
 * It relays between the process and its leader, and turns a crash or a hang into a FRAME_FAULT. */
#ifndef FABDIAG_JOB_WARD_H
#define FABDIAG_JOB_WARD_H

#include "live/observer.h"
#include "nursery.h"
#include "tree.h"
#include "watchdog.h"

struct ward {
    struct list_link link;
    struct tree *tree;
    struct nursery *nursery;
    struct frame_address leader;
    uint32_t number; /* by which the nursery knows it */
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
struct ward *ward_create(struct tree *tree, struct nursery *nursery, struct frame_address leader,
                         uint32_t number, const json_t *request);
/* Removes what the process left in /dev/shm, so it must be dead by now. */
void ward_free(struct ward *ward);

void ward_obey(struct ward *ward, const struct frame *frame);
void ward_take_packet(struct ward *ward, struct nursery_packet packet);
void ward_watch(struct ward *ward, struct poller *poller);
/* False once it has been dismissed and has said so; it is then to be freed. */
bool ward_pump(struct ward *ward);
/* The clock of its pages. */
uint32_t ward_age_ms(const struct ward *ward);
/* Runs the watchdog, for which this much time has passed, and sends the status. */
void ward_tick(struct ward *ward, int64_t interval_ns);

#endif
