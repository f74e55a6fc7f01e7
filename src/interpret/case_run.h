/* case_run.h - one case in one group: the state that its steps work on.
 *
 * The steps run in fibers (branch.h), so they read as straight code. Any function of this layer
 * that returns bool returns false once the case has its finding, and the fibers then unwind. */
#ifndef FABDIAG_INTERPRET_CASE_RUN_H
#define FABDIAG_INTERPRET_CASE_RUN_H

#include "case_clock.h"
#include "case_order.h"
#include "cuts.h"
#include "fabdiag/model/model.h"
#include "fabdiag/providers/providers.h"
#include "fabdiag/scenario/survey.h"
#include "notes.h"

/* A worker. A restart adds another. */
struct process {
    uint32_t task;
    uint32_t first_rank;
    uint32_t rank_count;
    uint64_t steps_sent; /* commands, less those that only ask for progress */
    uint64_t operations_ended;
    bool awaits_signal;
    bool is_dismissed;
    bool is_gone;
};

/* What the model has no need to know of a rank. */
struct rank {
    struct fabric_address address;
    struct list requests;
    uint64_t completions_seen;
    unsigned by_hand; /* those of its states that a viewer has imposed */
};

/* What fi_atomicvalid, or its like, has said. */
struct atomic_limit {
    enum operation_kind kind;
    enum atomic_op op;
    enum atomic_type type;
    uint64_t most_elements;
};

struct case_run {
    const struct params *params;
    struct tree *tree;
    struct frame_address address;

    struct case_order order;
    struct provider provider;
    struct endpoint_limits limits; /* of the first rank to open */
    ARRAY(struct atomic_limit) atomic_limits;
    struct scenario_case point;
    struct setup setup;
    struct survey survey;

    ARRAY(struct process) processes;
    struct rank *ranks;
    struct model *model;
    struct finding *finding;
    struct notes notes;
    struct case_clock clock;
    struct cuts cuts;

    enum stage stage;
    const struct position *position; /* of the step that started last */
    struct list branches;
    uint32_t next_ticket;
    uint32_t next_traffic;
    uint64_t random_state;
};

/* The order's JSON is borrowed, and `file` is NULL if the order's scenario did not load. It may
 * have its finding at once. */
struct case_run *case_run_create(const struct params *params, struct tree *tree,
                                 struct frame_address address, struct case_order order,
                                 const struct scenario_file *file);
void case_run_free(struct case_run *run);

/* As the scenario or the parameters set it. */
int64_t case_run_timeout_ns(const struct case_run *run);
void case_run_tell(struct case_run *run, uint32_t process, enum frame_type type, const void *body,
                   size_t size);

static inline struct process *case_run_process_of(const struct case_run *run, int rank)
{
    return &run->processes.items[run->model->ranks[rank].process];
}

#endif
