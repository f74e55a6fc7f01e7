#include "course.h"

#include "inspection.h"
#include "interpreter.h"
#include "outcome.h"
#include "pinning.h"
#include "posting.h"
#include "ranks.h"
#include "startup.h"
#include "steps.h"
#include "tuning.h"
#include "wait.h"

enum {
    /* Many packets on any fabric, and a rendezvous on most. */
    LARGE_MESSAGE_BYTES = 512 * 1024
};

static void post_message(struct branch *branch, enum operation_kind kind, uint32_t rank,
                         int32_t peer, uint64_t size, struct watchlist *list)
{
    struct post_command post =
        plain_post(kind, peer, SMALLER(size, branch->run->limits.max_msg_size));
    post.tagged = (branch->run->survey.capabilities & CAPABILITY_TAGGED) != 0;
    ARRAY_PUSH(list->batches, posting_start(branch, (int)rank, post, NULL, NULL));
}

static void greet(struct branch *branch, uint32_t from, uint32_t to, struct watchlist *list)
{
    post_message(branch, OPERATION_RECV, to, ANY_PEER, sizeof(uint64_t), list);
    post_message(branch, OPERATION_SEND, from, (int32_t)to, sizeof(uint64_t), list);
}

/* One direction at a time: two ranks that connect to each other at once is a test of its own. */
static bool connect_ranks(struct branch *branch)
{
    struct case_run *run = branch->run;
    bool ok = true;
    for (int upwards = 1; ok && upwards >= 0; upwards--) {
        struct watchlist list = {0};
        for (uint32_t rank = 0; rank < run->model->rank_count; rank++)
            ARRAY_EACH(peer, run->model->ranks[rank].peers)
                if ((*peer > rank) == upwards && *peer != rank)
                    greet(branch, rank, *peer, &list);
        ok = branch_settle(branch) &&
             wait_for_success(branch, &list, params_deadline_ns(run->params, PARAM_DEADLINE_SETUP));
        free(list.batches.items);
    }
    return ok;
}

static bool set_up(struct branch *branch)
{
    struct case_run *run = branch->run;
    if (!startup_all(branch) || (!run->setup.lazy_connect && !connect_ranks(branch)) ||
        !tuning_finish(branch) || !pinning_apply(branch))
        return false;
    run->stage = STAGE_STEPS;
    run->clock.timeout_ns += run->clock.now_ns;
    return branch_synchronise(branch); /* which also tells each rank that set-up is over */
}

/* All stop before any closes, so that no rank sees another's closing as an error. */
static bool close_ranks(struct branch *branch)
{
    struct case_run *run = branch->run;
    const struct command commands[] = {{COMMAND_PAUSE, .pause = {true, true}},
                                       {.kind = COMMAND_FINISH}};
    run->stage = STAGE_CLOSING;
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        for (uint32_t rank = 0; rank < run->model->rank_count; rank++)
            if (!(run->model->ranks[rank].states & RANK_KILLED))
                branch_tell(branch, (int)rank, commands[i]);
        if (!branch_settle(branch))
            return false;
    }
    return true;
}

static bool run_steps(struct branch *branch)
{
    return interpret(branch, &branch->run->point.scenario->steps) &&
           (branch->has_acted ||
            finding_skip(branch->run->finding,
                         "no step ran: 'when' or an empty loop left out every one"));
}

void course_run(struct branch *branch)
{
    if (set_up(branch) && run_steps(branch) && cuts_mend_all(branch) && ranks_resume_all(branch) &&
        wait_for_the_rest(branch) && branch_synchronise(branch) && inspect_all(branch) &&
        close_ranks(branch))
        outcome_pass(branch->run);
}

/* Starts a receive for the next peer of each rank, as far as no rank gets two transfers at once. */
static void expect_large_messages(struct branch *branch, size_t *served, int32_t *targets,
                                  struct watchlist *list)
{
    const struct model *model = branch->run->model;
    bool *is_busy = allocate(model->rank_count, sizeof *is_busy);
    for (uint32_t rank = 0; rank < model->rank_count; rank++) {
        targets[rank] = NONE;
        const uint32_t *peers = model->ranks[rank].peers.items;
        size_t count = model->ranks[rank].peers.count;
        served[rank] += served[rank] < count && peers[served[rank]] == rank;
        if (is_busy[rank] || served[rank] == count)
            continue;
        uint32_t peer = peers[served[rank]];
        if (is_busy[peer])
            continue;
        served[rank]++;
        is_busy[rank] = is_busy[peer] = true;
        targets[rank] = (int32_t)peer;
        post_message(branch, OPERATION_RECV, peer, ANY_PEER, LARGE_MESSAGE_BYTES, list);
    }
    free(is_busy);
}

/* A link may pass greetings and lose full packets. Each message is expected and alone on its two
 * ranks, since providers' defects lie in unexpected messages and in transfers that overlap. */
static bool exchange_large_messages(struct branch *branch)
{
    struct case_run *run = branch->run;
    size_t *served = allocate(run->model->rank_count, sizeof *served);
    int32_t *targets = allocate(run->model->rank_count, sizeof *targets);
    bool ok = true;
    for (bool is_done = false; ok && !is_done;) {
        struct watchlist list = {0};
        expect_large_messages(branch, served, targets, &list);
        is_done = !list.batches.count;
        ok = branch_settle(branch);
        for (uint32_t rank = 0; ok && rank < run->model->rank_count; rank++)
            if (targets[rank] != NONE)
                post_message(branch, OPERATION_SEND, rank, targets[rank], LARGE_MESSAGE_BYTES,
                             &list);
        ok = ok && branch_settle(branch) &&
             wait_for_success(branch, &list, params_deadline_ns(run->params, PARAM_DEADLINE_SETUP));
        free(list.batches.items);
    }
    free(targets);
    free(served);
    return ok;
}

void course_run_control(struct branch *branch)
{
    branch->run->setup.lazy_connect = false;
    if (set_up(branch) && exchange_large_messages(branch))
        outcome_pass(branch->run);
}
