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

static void greet(struct branch *branch, uint32_t from, uint32_t to, struct watchlist *list)
{
    bool tagged = branch->run->survey.capabilities & CAPABILITY_TAGGED;
    struct post_command post = plain_post(OPERATION_RECV, ANY_PEER, sizeof(uint64_t));
    post.tagged = tagged;
    ARRAY_PUSH(list->batches, posting_start(branch, (int)to, post, NULL, NULL));
    post.kind = OPERATION_SEND;
    post.peer = (int32_t)to;
    ARRAY_PUSH(list->batches, posting_start(branch, (int)from, post, NULL, NULL));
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

void course_run_control(struct branch *branch)
{
    branch->run->setup.lazy_connect = false;
    if (set_up(branch))
        outcome_pass(branch->run);
}
