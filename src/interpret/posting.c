#include "posting.h"

#include "fabdiag/model/operations.h"

enum {
    /* What an operation costs apart from its size, for the sake of deadlines. */
    OPERATION_WEIGHT_BYTES = 16 * 1024
};

struct batch *posting_start(struct branch *branch, int rank, struct post_command post,
                            const char *id, struct region *region)
{
    struct case_run *run = branch->run;
    struct batch *batch = operations_post(run->model, rank, post, id, branch->position, region);
    case_clock_allow(&run->clock, params_transfer_ns(run->params, post.count * post.memory.size));
    if (post.count)
        branch_tell(branch, rank, (struct command){COMMAND_POST, .post = batch->post});
    return batch;
}

int64_t posting_allowance_ns(const struct case_run *run)
{
    const struct operation_log *log = &run->model->log;
    return params_transfer_ns(run->params,
                              log->pending_bytes + log->pending_count * OPERATION_WEIGHT_BYTES);
}
