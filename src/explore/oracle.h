/* oracle.h - which steps are legal, and which outcomes libfabric's rules allow for each operation.
 * It is fed a plan step by step, and writes the script: the same steps with what they may expect.
 * Where it cannot tell, it allows more outcomes or refuses the step, and so raises no false alarm.
 */
#ifndef FABDIAG_EXPLORE_ORACLE_H
#define FABDIAG_EXPLORE_ORACLE_H

#include "inbox.h"
#include "script.h"

enum {
    /* Every multi-receive buffer has this min-free, and takes no longer message. So one of this
     * size is released by its first message, and one of MULTI_NEVER_FULL bytes never. */
    MULTI_MIN_FREE = 4096,
    MULTI_NEVER_FULL = 512 * 1024,
};

/* The sets are of the names of steps. */
struct oracle {
    const struct limits *limits;
    const struct triggers *avoided;
    struct script *script;
    struct traits traits;
    uint64_t bytes;

    const struct plan_step *steps[MOST_PLAN_STEPS]; /* by name; in the script */
    uint64_t slots[MOST_PLAN_STEPS];                /* its messages or receives, in their inbox */
    uint64_t earlier[MOST_PLAN_STEPS];              /* the operations that were posted before it */
    uint64_t operations;
    uint64_t settled;        /* a wait has seen them end */
    uint64_t may_be_pending; /* a wait has allowed them to stay pending */
    uint64_t cancelled;
    uint64_t abandoned;    /* their own endpoint was lost */
    uint64_t severed;      /* their peer's was */
    uint64_t unheard;      /* they ask for delivery, to a process that has not run since */
    uint64_t may_continue; /* remote accesses that may go on after their completion */
    uint64_t buffers;      /* that exist */
    uint64_t regions;      /* that are open */
    uint64_t claims;       /* peeks that hold a message */

    unsigned states[MOST_PLAN_RANKS]; /* enum rank_state */
    unsigned half_paused;             /* a bit for each rank that reads only one of its queues */
    enum queue_side unread[MOST_PLAN_RANKS]; /* which that rank does not */
    unsigned disabled; /* and for each that a refused access may have disabled */
    struct inbox inboxes[MOST_PLAN_RANKS];
};

/* The oracle borrows all the pointers. False if the options alone are to be avoided. */
bool oracle_start(struct oracle *oracle, const struct plan *plan, const struct limits *limits,
                  const struct triggers *avoided, struct script *script);
/* False, and nothing changes, if the step is illegal, beyond the oracle or to be avoided. */
bool oracle_apply(struct oracle *oracle, const struct plan_step *step);
/* Ends the script with waits for what is left. False if that is to be avoided. */
bool oracle_finish(struct oracle *oracle);
/* All three. It takes the steps that are refused out of the plan. */
bool oracle_write_script(struct plan *plan, const struct limits *limits,
                         const struct triggers *avoided, struct script *script);

/* A set of enum outcome. */
unsigned oracle_outcomes(const struct oracle *oracle, uint32_t name);
/* The rank that the step of that name acts on. */
uint32_t oracle_rank_of(const struct oracle *oracle, uint32_t name);
/* The operations that may still be using the buffer. */
uint64_t oracle_users(const struct oracle *oracle, uint32_t buffer);
uint64_t oracle_regions_of(const struct oracle *oracle, uint32_t buffer);
uint64_t oracle_region_size(const struct oracle *oracle, uint32_t name);
/* Counted from the start of the first page of its buffer. */
uint64_t oracle_region_start(const struct oracle *oracle, uint32_t name);

/* The rest is for the oracle's own files. An apply function gets the step as the script's last
 * line, which it may complete. It need not undo anything before it refuses. */

typedef bool oracle_rule(struct oracle *oracle, struct plan_step *step);
oracle_rule oracle_send, oracle_receive, oracle_peek, oracle_cancel;        /* oracle_messages.c */
oracle_rule oracle_alloc, oracle_remap, oracle_register, oracle_deregister; /* oracle_memory.c */
oracle_rule oracle_access;
oracle_rule oracle_halt, oracle_continue, oracle_lose, oracle_return; /* oracle_faults.c */
oracle_rule oracle_wait;                                              /* oracle_waits.c */

static inline void oracle_note(struct oracle *oracle, bool condition, enum trait trait)
{
    traits_add_if(&oracle->traits, condition, trait);
}

/* NULL unless the field names a step of that set. */
const struct plan_step *oracle_referent(const struct oracle *oracle, const struct plan_step *step,
                                        enum field field, uint64_t set);
/* The rank at the other end of an operation, or ANY_PEER. */
int32_t oracle_peer_of(const struct oracle *oracle, uint32_t name);
bool oracle_is_running(const struct oracle *oracle, uint32_t rank);
/* The messages to that rank which cannot be counted on to progress. */
uint64_t oracle_stalled(const struct oracle *oracle, uint32_t rank);
/* Brings the inboxes up to date. */
bool oracle_foresee(struct oracle *oracle);
/* Checks the memory of an operation, and enters it. */
bool oracle_post(struct oracle *oracle, const struct plan_step *step);
/* Nothing more can be expected of operations of or with that rank. */
void oracle_sever(struct oracle *oracle, uint32_t rank);
/* Adds a wait that the plan does not ask for. */
void oracle_expect(struct oracle *oracle, uint64_t names, unsigned outcomes);
/* Notes what the operation has to get past, now that something is demanded of it. */
void oracle_note_overtaking(struct oracle *oracle, uint32_t name);
/* The operation has been seen to end. */
void oracle_settle(struct oracle *oracle, uint32_t name);
/* The messages to that rank whose bytes are known to have arrived. */
uint64_t oracle_received(const struct oracle *oracle, uint32_t rank);

#endif
