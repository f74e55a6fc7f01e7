/* job.h - what is known of a watched job at one moment: the input of the analysis.
 * Its strings are borrowed. Endpoints' names are those of protocol/watch_page.h. */
#ifndef FABDIAG_WATCH_ANALYSIS_JOB_H
#define FABDIAG_WATCH_ANALYSIS_JOB_H

#include "fabdiag/protocol/operation.h"
#include "fabdiag/unwind/stack.h"
#include "fabdiag/util/memory.h"
#include "fabdiag/watch/analysis/mpi_call.h"
#include "fabdiag/watch/analysis/tags.h"

enum watched_status {
    PROCESS_RUNNING,
    PROCESS_STOPPED,
    PROCESS_ENDED,
    PROCESS_DIED,
    PROCESS_TERMINATED, /* with the job, so it is described as it was just before */
    PROCESS_SILENT,     /* its agent does not answer */
};

enum activity {
    ACTIVITY_WAITING, /* it polls all the time, or blocks */
    ACTIVITY_POLLING, /* now and then */
    ACTIVITY_QUIET,
    ACTIVITY_STUCK,
    ACTIVITY_NONE, /* see its status */
};

/* What counting proves of a message whose send has not completed. */
enum delivery {
    DELIVERY_UNKNOWN,
    DELIVERY_RECEIVED,
    DELIVERY_UNRECEIVED,
};

struct pending_operation {
    enum operation_kind kind;
    int peer_number; /* or ANY_PEER or UNKNOWN_PEER */
    uint64_t peer_name;
    uint64_t own_name;
    bool is_tagged;
    uint64_t tag;
    uint64_t ignore;
    uint64_t size;
    int64_t age_ms;
    int64_t count;
    bool is_refused;
    bool is_multi;
    /* The analysis fills in the rest. */
    bool has_completed; /* a send that is over for its sender, but has not been received */
    struct watched_rank *owner;
    struct watched_rank *peer; /* NULL for any peer, and for one that is not watched */
    int64_t matches;
    const struct pending_operation *partner; /* the first that it matches */
    enum delivery delivery;
    bool is_held_up; /* both ranks have done their part, so only the fabric is left */
};

struct receipt_count {
    uint32_t slot; /* see watch_page_receipt_slot */
    int64_t count;
};

struct world_collective {
    int64_t number; /* from 0 */
    const char *name;
    int root;           /* negative if it has none */
    const char *source; /* or "" */
};

/* What a rank's stacks show besides its place. */
struct rank_threads {
    struct stack_place sleeping_main; /* outside MPI, while another thread is in it; or zeroed */
    bool is_main_in_call;
    bool is_beside_call;      /* the place is that of a thread other than the one in a call */
    bool works_between_polls; /* its samples are spread over calls and the program's own code */
};

struct watched_rank {
    int number;
    enum watched_status status;
    const char *host;
    const char *call; /* the libfabric call in progress, or "" */
    int64_t call_ms;
    int64_t quiet_ms; /* since its last call */
    int64_t calls_per_s;
    int64_t died_ms;          /* by a clock that all ranks share */
    int64_t idle_ms;          /* since its own last progress */
    struct stack_place place; /* zeroed without a stack */
    struct rank_threads threads;
    const char *send_source; /* the line of its last send that has returned; or "" or NULL */
    const char *finalize_source;
    ARRAY(struct world_collective) collectives; /* the latest that it has entered, in order */
    struct tag_scheme scheme;
    int64_t unlisted;   /* outstanding operations that are not in `pending` */
    int64_t unreported; /* operations that get no completion in a queue */
    ARRAY(struct pending_operation) pending;
    ARRAY(struct pending_operation) sent; /* totals by peer and tag, completed or not */
    ARRAY(struct receipt_count) receipts;
    struct rank_mpi mpi;
    struct rank_messages messages;
    const char *key;   /* for the caller's own use */
    int signal_number; /* that it died of, or 0 */
    enum tag_layout tag_layout;
    bool call_may_block;
    bool has_unreported_receives;
    bool counts_receipts;   /* so `receipts` has every message that it has received */
    bool has_opened_fabric; /* a rank may be known by its MPI calls alone */
    /* The analysis fills in the rest. */
    enum activity activity;
    bool is_awaited;
    bool shares_node;
    bool is_stalled; /* for so long that nothing of its own can still be in flight */
    bool is_blocked; /* no rank that could still act can let it go on */
};

/* A task's program that has ended, and was never seen to open libfabric. */
struct unseen_program {
    int task;
    const char *host;
    bool has_crashed;
    int signal_number; /* 0 if it exited */
    int exit_code;
};

struct watched_job {
    ARRAY(struct watched_rank) ranks;
    ARRAY(struct unseen_program) unseen;
    int64_t unreached_tasks;
};

static inline void watched_job_free(struct watched_job *job)
{
    ARRAY_EACH(rank, job->ranks) {
        free(rank->pending.items);
        free(rank->sent.items);
        free(rank->collectives.items);
        free(rank->messages.peers.items);
        free(rank->messages.mpi_sends.items);
        free(rank->receipts.items);
    }
    free(job->ranks.items);
    free(job->unseen.items);
}

static inline bool process_has_gone(enum watched_status status)
{
    return status >= PROCESS_ENDED && status <= PROCESS_TERMINATED;
}

#endif
