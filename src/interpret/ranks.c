#include "ranks.h"

#include "fabdiag/model/memory.h"
#include "fabdiag/model/operations.h"
#include "inspection.h"
#include "startup.h"
#include <signal.h>

void ranks_lose_endpoint(struct case_run *run, int rank)
{
    operations_lose_endpoint(run->model, rank);
    inspect_due(run);
}

void ranks_take_reopening(struct case_run *run, int rank, const struct fabric_address *address)
{
    ranks_lose_endpoint(run, rank);
    run->ranks[rank].address = *address;
    startup_announce_address(run, NULL, (uint32_t)rank, ADDRESS_NEW);
}

static bool signal_process(struct branch *branch, int rank, int32_t signal_number)
{
    struct case_run *run = branch->run;
    uint32_t process = run->model->ranks[rank].process;
    run->processes.items[process].awaits_signal = true;
    case_run_tell(run, process, FRAME_SIGNAL, &signal_number, sizeof signal_number);
    while (run->processes.items[process].awaits_signal)
        if (!branch_yield(branch))
            return false;
    return true;
}

bool ranks_set_frozen(struct branch *branch, int rank, bool frozen)
{
    struct case_run *run = branch->run;
    const struct process *process = case_run_process_of(run, rank);
    if (((run->model->ranks[rank].states & RANK_FROZEN) != 0) == frozen)
        return true;
    for (uint32_t other = process->first_rank; other < process->first_rank + process->rank_count;
         other++)
        run->model->ranks[other].states ^= RANK_FROZEN;
    return signal_process(branch, rank, frozen ? SIGSTOP : SIGCONT);
}

struct command ranks_set_paused(struct case_run *run, int rank, struct pause_command paused)
{
    struct model_rank *state = &run->model->ranks[rank];
    state->paused = paused;
    state->states =
        (state->states & ~RANK_PAUSED) | (paused.transmit && paused.receive ? RANK_PAUSED : 0);
    return (struct command){COMMAND_PAUSE, .pause = paused};
}

bool ranks_resume_all(struct branch *branch)
{
    for (uint32_t rank = 0; rank < branch->run->model->rank_count; rank++) {
        struct model_rank *state = &branch->run->model->ranks[rank];
        if (state->states & RANK_KILLED)
            continue;
        if (!ranks_set_frozen(branch, (int)rank, false))
            return false;
        if (state->paused.transmit || state->paused.receive)
            branch_tell(branch, (int)rank, (struct command){.kind = COMMAND_PAUSE});
        state->paused = (struct pause_command){0};
        state->states &= ~RANK_PAUSED;
    }
    return branch_settle(branch);
}

bool ranks_kill(struct branch *branch, int victim)
{
    struct case_run *run = branch->run;
    struct process process = *case_run_process_of(run, victim);
    for (uint32_t rank = process.first_rank; rank < process.first_rank + process.rank_count;
         rank++) {
        run->model->ranks[rank].states = RANK_KILLED;
        ranks_lose_endpoint(run, (int)rank);
    }
    memory_lose_process(run->model, run->model->ranks[process.first_rank].process);
    if (!signal_process(branch, victim, SIGKILL))
        return false;
    for (uint32_t rank = process.first_rank; rank < process.first_rank + process.rank_count; rank++)
        requests_drop(run, rank);
    run->clock.wake_ns = 0; /* other branches may have been waiting for those */
    return true;
}

bool ranks_restart(struct branch *branch, int victim, enum address_choice address)
{
    struct case_run *run = branch->run;
    if (!(run->model->ranks[victim].states & RANK_KILLED) && !ranks_kill(branch, victim))
        return false;
    struct process old = *case_run_process_of(run, victim);
    startup_spawn(run, old.task, old.first_rank);
    if (!startup_open(branch, old.first_rank, old.rank_count, address))
        return false;
    for (uint32_t rank = old.first_rank; rank < old.first_rank + old.rank_count; rank++) {
        startup_introduce_peers(branch, rank);
        startup_announce_address(run, branch, rank, address);
    }
    for (uint32_t rank = old.first_rank; rank < old.first_rank + old.rank_count; rank++)
        run->model->ranks[rank].states = 0;
    return branch_settle(branch);
}
