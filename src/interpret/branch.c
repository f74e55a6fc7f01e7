#include "branch.h"

#include "fabdiag/util/fiber.h"

enum {
    /* The second round lets each rank see what the others did in the first. */
    SYNC_ROUNDS = 2
};

static void enter(void *argument)
{
    struct branch *branch = argument;
    branch->function(branch);
}

struct branch *branch_create(struct case_run *run, void (*function)(struct branch *branch),
                             void *argument)
{
    struct branch *branch = NEW(struct branch);
    *branch = (struct branch){
        .run = run, fiber_create(enter, branch), function, argument, .position = run->position};
    list_append(&run->branches, &branch->link);
    return branch;
}

bool branch_resume(struct branch *branch)
{
    return fiber_resume(branch->fiber);
}

void branch_free(struct branch *branch)
{
    if (!branch)
        return;
    list_remove(&branch->run->branches, &branch->link);
    fiber_free(branch->fiber);
    free(branch);
}

bool branch_yield(struct branch *branch)
{
    if (!branch->run->finding->verdict)
        fiber_yield(branch->fiber);
    return !branch->run->finding->verdict;
}

bool branch_yield_until(struct branch *branch, int64_t deadline_ns)
{
    struct case_run *run = branch->run;
    int64_t left = SMALLER(deadline_ns - run->clock.now_ns, SECOND);
    if (!case_clock_is_stopped(&run->clock))
        run->clock.wake_ns =
            SMALLER(run->clock.wake_ns, run->clock.last_real_ns + LARGER(left, 50 * MICROSECOND));
    return branch_yield(branch);
}

bool branch_sleep(struct branch *branch, int64_t time_ns)
{
    int64_t deadline = branch->run->clock.now_ns + SMALLER(time_ns, INT64_MAX / 4);
    while (branch->run->clock.now_ns < deadline)
        if (!branch_yield_until(branch, deadline))
            return false;
    return true;
}

static struct command with_jitter(struct branch *branch, struct command command)
{
    command.jitter_ns = branch->jitter_ns;
    branch->jitter_ns = 0;
    return command;
}

void branch_tell(struct branch *branch, int rank, struct command command)
{
    branch->outstanding_rank = rank;
    requests_send_for(branch->run, rank, with_jitter(branch, command),
                      (struct recipient){branch->position, .outstanding = &branch->outstanding});
}

void branch_request(struct branch *branch, int rank, struct command command, struct reply *reply)
{
    *reply = (struct reply){0};
    requests_send_for(branch->run, rank, with_jitter(branch, command),
                      (struct recipient){branch->position, .reply = reply});
}

bool branch_settle(struct branch *branch)
{
    while (branch->outstanding)
        if (!branch_yield(branch))
            return false;
    return !branch->run->finding->verdict;
}

bool branch_order(struct branch *branch, int rank, struct command command)
{
    branch_tell(branch, rank, command);
    return branch_settle(branch);
}

bool branch_await(struct branch *branch, const struct reply *reply)
{
    while (!reply->has_arrived)
        if (!branch_yield(branch))
            return false;
    return !branch->run->finding->verdict;
}

bool branch_ask(struct branch *branch, int rank, struct command command, struct reply *reply)
{
    branch_request(branch, rank, command, reply);
    return branch_await(branch, reply);
}

bool branch_synchronise(struct branch *branch)
{
    struct case_run *run = branch->run;
    for (int round = 0; round < SYNC_ROUNDS; round++) {
        for (uint32_t rank = 0; rank < run->model->rank_count; rank++)
            if (!(run->model->ranks[rank].states & RANK_INACTIVE))
                branch_tell(branch, (int)rank, (struct command){.kind = COMMAND_SYNC});
        if (!branch_settle(branch))
            return false;
    }
    return true;
}
